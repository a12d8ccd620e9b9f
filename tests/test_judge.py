"""The shipped judge: a confidence on every summary, and a lower one on broken lines."""

import pytest
from samples import EVERYDAY, LIBRARY

import gistfit
from gistfit.engines.compress.engine import CompressEngine
from gistfit.limits.budget import Budget
from gistfit.models.folder import ModelFolder, shipped
from gistfit.options import Options
from gistfit.text.source import Source
from gistfit.text.words import words_of
from gistfit.training.compress.labels import find_chain


@pytest.fixture(scope="module")
def engine():
    return CompressEngine(ModelFolder(shipped("compress")))


@pytest.mark.parametrize(
    "broken",
    [
        "The library will replace in March.",
        "The library will its heating in March.",
        "Will replace its heating in March.",
        "The library will replace its heating books.",
    ],
)
def test_a_broken_line_is_judged_below_a_sound_one(engine, broken):
    [search] = engine.read(Source(LIBRARY), Budget(50), Options()).searches

    def log_chance(line):
        found = search.priced(find_chain(search.passage, words_of(line)), "sentence")
        own = engine.judge.own_logits(search.description(found.chain, "sentence"), "sentence")
        return engine.judge.log_chance(own, search.standing(found, 50, 50, "sentence"), "sentence")

    assert log_chance(broken) < log_chance("The library will replace its heating in March.") - 0.3


@pytest.mark.parametrize("options", [{}, {"keep": "side entrance"}, {"unit": "words"}])
def test_a_compressed_result_has_a_confidence(options):
    result = gistfit.summarize(LIBRARY, 12 if "unit" in options else 70, **options)
    assert 0 < result.confidence < 1


def test_there_is_no_confidence_where_no_model_judged():
    assert gistfit.summarize(LIBRARY, 500).confidence is None


def test_a_tight_limit_is_less_sure_than_a_roomy_one():
    def total(limit):
        results = (gistfit.summarize(text, limit, style="sentence") for text in EVERYDAY)
        return sum(result.confidence or (result.how != "cut") for result in results)

    assert total(16) < total(80)
