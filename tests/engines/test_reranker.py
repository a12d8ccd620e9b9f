"""The shipped reranker: a confidence on every summary, and a lower one on faulty lines."""

import itertools

import numpy as np
import pytest
from samples import EVERYDAY, FERRY, LIBRARY, REPORT

import gistfit
from gistfit.engines.compress.engine import CompressEngine
from gistfit.engines.compress.passage import MAX_WORDS
from gistfit.engines.compress.reranker import SmallReranking
from gistfit.engines.compress.rivals import RIVALS
from gistfit.engines.compress.verdicts import Calibration, Verdict, ask_features
from gistfit.limits.budget import Budget
from gistfit.options import Options
from gistfit.runtime.folder import ModelFolder, shipped
from gistfit.text.source import Source
from gistfit.text.words import words_of
from gistfit.training.chains.labels import find_chain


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
    passage = engine.read(Source(LIBRARY), Budget(50), Options()).passage
    reranking = SmallReranking(engine.reranker, passage, engine.scorer.read(passage))
    lines = broken, "The library will replace its heating in March."
    chains = [tuple(find_chain(passage, words_of(line))) for line in lines]
    verdicts = Verdict.each_of(reranking.verdicts(chains, 50, "sentence"))
    low, high = np.log([engine.reranker.calibration.confidence(each) for each in verdicts])
    assert low < high - 0.3


def test_the_reranker_overrules_the_chain_scores_at_some_limits(engine):
    reading, overruled = engine.read(Source(LIBRARY), Budget(120), Options()), 0
    for budget in map(Budget, range(30, 120, 3)):
        rivals = [rival.candidate.text for rival in reading.rivals(budget, "sentence")][:RIVALS]
        chosen = next(reading.propose(budget, "sentence")).text
        assert chosen in rivals
        overruled += chosen != rivals[0]
    assert overruled


def test_reading_fewer_chains_seldom_changes_the_choice(engine, monkeypatch):
    read, summary = [], SmallReranking._summary
    monkeypatch.setattr(
        SmallReranking, "_summary", lambda *given: read.append(1) or summary(*given)
    )
    same, reads = [], []
    for text, budget in itertools.product(EVERYDAY, map(Budget, (40, 55, 70))):
        reading = engine.read(Source(text), budget, Options())
        rivals = list(reading.rivals(budget, "sentence"))[:RIVALS]
        of_all = reading.reranked(rivals, budget, "sentence")[0].candidate
        read.clear()
        same.append(next(reading.propose(budget, "sentence")) == of_all)
        reads.append(len(read) / len(rivals))
    assert np.mean(same) >= 0.95
    assert np.mean(reads) < 0.8


def test_every_chain_is_still_offered_once_if_the_first_ones_are_refused(engine):
    reading = engine.read(Source(LIBRARY), Budget(70), Options())
    offered = [candidate.text for candidate in reading.propose(Budget(70), "sentence")]
    rivals = [rival.candidate.text for rival in reading.rivals(Budget(70), "sentence")]
    assert len(offered) > 2 * RIVALS
    assert sorted(offered) == sorted(rivals)


def test_each_rung_of_a_long_texts_ladder_is_that_limits_summary():
    assert len(REPORT.split()) > MAX_WORDS
    rungs = gistfit.ladder(REPORT, 280)[::9]
    assert len(rungs) > 3
    assert rungs == [gistfit.summarize(REPORT, rung.limit) for rung in rungs]


def test_the_reranker_reads_a_kept_phrase_word_by_word(engine):
    reading = engine.read(Source(FERRY), Budget(70), Options(keep="Holm Island is cancelled"))
    rivals = list(reading.rivals(Budget(70), "sentence"))
    assert rivals
    for rival in rivals:
        read = [reading.passage.words[link.node - 1].text.lower() for link in rival.chain]
        assert read == [word.text.lower() for word in words_of(rival.candidate.text)]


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


def test_a_calibration_moves_the_product_of_the_three_chances():
    even, sure = Verdict.each_of(np.array([[0, 0, 0, 3], [50, 50, 50, 5]], np.float32))
    assert Calibration().confidence(even) == pytest.approx(1 / 8)
    assert Calibration().confidence(sure) == pytest.approx(1, abs=1e-5)
    assert Calibration(shift=np.log(7)).confidence(even) == pytest.approx(0.5)


def test_each_measure_of_an_ask_is_shared_between_two_knots():
    features = ask_features(
        limit=[12, 400], chain_cost=[12, 160], text_cost=[40, 400], style=[0, 1]
    )
    assert [np.flatnonzero(row > 0.01).tolist() for row in features] == [
        [0, 15, 17, 18, 22],
        [8, 10, 11, 21, 23],
    ]
    np.testing.assert_allclose(features.sum(axis=1), 4, atol=1e-5)
