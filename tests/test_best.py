"""The best engine: `compress`, with the critic choosing among its chains and new lines."""

import json
import shutil
from types import SimpleNamespace

import pytest
from samples import EVERYDAY, FERRY, LIBRARY, REPORT

pytest.importorskip("onnx")
pytest.importorskip("safetensors")

import gistfit
from gistfit.engines.base import Candidate
from gistfit.engines.best import engine as best
from gistfit.engines.loading import load_engine
from gistfit.limits.budget import Budget
from gistfit.models.folder import shipped
from gistfit.options import Options
from gistfit.text.source import Source

GOOD, BROKEN = "Ferry to Holm Island is cancelled", "The ferry to Holm is because of winds"


@pytest.fixture(scope="module")
def engine():
    return load_engine(Options(engine="best"), compress=None)


@pytest.fixture
def summarizer(engine, monkeypatch):
    """It shares the module's language model, and asks it about every text."""
    monkeypatch.setattr(best.BestEngine, "judge", engine.judge)
    monkeypatch.setattr(best, "SURE", 2)
    return gistfit.Summarizer(engine="best")


@pytest.fixture
def no_judge(monkeypatch):
    monkeypatch.setattr(best.BestEngine, "judge", property(lambda _: pytest.fail("it loaded")))


def order(engine, *chains, how="compressed"):
    """What `best` makes of these chains, had `compress` proposed them."""
    reading = SimpleNamespace(propose=lambda budget, style: iter(chains))
    given = best.BestEngine(SimpleNamespace(read=lambda *_: reading), lambda: engine.judge)
    proposals = given.read(Source(FERRY), Budget(40), Options()).propose(Budget(40), "headline")
    return [each.text for each in proposals if each.how == how]


def chain(text, score, confidence=0.3):
    return Candidate(text, ((0, len(FERRY)),), confidence=confidence, score=score)


def test_the_order_is_by_both_scores(engine):
    assert order(engine, chain(BROKEN, 0.5), chain(GOOD, 0))[0] == GOOD
    assert order(engine, chain(BROKEN, 999), chain(GOOD, 0))[0] == BROKEN


def test_it_writes_anew_only_where_no_chain_is_good_enough(engine):
    written = order(engine, chain(BROKEN, 0), how="rewritten")
    assert "cancel" in written[0].lower()
    assert (
        order(engine, chain("Ferry to Holm Island cancelled on Friday", 0), how="rewritten") == []
    )


def test_an_unfaithful_chain_takes_no_place_among_those_judged(engine):
    unfaithful = [chain(f"Ferry to Paris {n}", 9) for n in range(best.CHAINS)]
    assert order(engine, *unfaithful, chain(BROKEN, 0.5), chain(GOOD, 0))[0] == GOOD


@pytest.mark.usefixtures("no_judge")
def test_a_sure_chain_stands_without_the_language_model(engine):
    assert order(engine, chain(BROKEN, 0.5, best.SURE), chain(GOOD, 0))[0] == BROKEN


@pytest.mark.usefixtures("no_judge")
@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("Die Stadt investiert ca. 600 Mio. Euro in neue Schulen. Der Bau beginnt am 3. Mai.", 60),
        ("強風のため金曜日のフェリーは欠航します。払い戻しは月末まで受け付けます。", 25),
        (REPORT, 600),
        (FERRY, 1),
    ],
    ids=["German", "Japanese", "whole sentences", "no room"],
)
def test_what_the_language_model_cannot_judge_is_as_compress_has_it(text, limit):
    ours, theirs = (gistfit.summarize(text, limit, engine=each) for each in ("best", "compress"))
    assert (ours.text, ours.spans, ours.warnings) == (theirs.text, theirs.spans, theirs.warnings)


def test_it_keeps_phrases_affixes_and_units(summarizer):
    result = summarizer.summarize(FERRY, 11, unit="words", keep="high winds", prefix="Alert: ")
    assert (result.engine, result.how, result.warnings) == ("best", "compressed", ())
    assert result.text.startswith("Alert: ")
    assert "high winds" in result.text.lower()
    assert len(result.text.split()) <= 11
    assert all(FERRY[a:b].lower() in result.text.lower() for a, b in result.spans)


def test_a_long_text_is_judged_by_the_sentences_that_its_chains_use(engine, summarizer):
    source = Source(" ".join([EVERYDAY[4], FERRY, REPORT]))
    starts = (source.text.index(word) for word in ("Council tax", "Holm"))
    chains = [Candidate("", ((start, start + 4),)) for start in starts]
    expected = f"{FERRY} Council tax will rise by 3% in April to pay for social care."
    assert best._sentences_used(source, chains) == expected
    assert 0 < summarizer.summarize("\n".join([REPORT] * 9), 40).length <= 40


def test_it_takes_a_folder_for_either_part(summarizer):
    for part in ("compress", "rewrite"):
        assert summarizer.summarize(FERRY, 30, model=shipped(part)).engine == "best"
    with pytest.raises(gistfit.ModelError, match="not a compress or rewrite one"):
        summarizer.summarize(FERRY, 30, model=shipped("nacc"))


@pytest.mark.parametrize(
    "faulty",
    [
        "The library will replace in March.",
        "The library will its heating in March.",
        "Will replace its heating in March.",
        "The library will replace its heating books.",
        "The library will close for two weeks in March books.",
    ],
)
def test_the_critic_prefers_a_sound_line(engine, faulty):
    lines = ["The library will replace its heating in March.", faulty]
    readout = engine.judge.read(LIBRARY).readout(lines, 55, "sentence")
    sound, other = engine.judge.critic.verdicts(readout)
    assert sound.log_chance > max(-0.7, other.log_chance + 0.5)
    assert sound.merit > other.merit


def test_a_model_without_a_critic_judges_by_likelihood(tmp_path):
    folder = shutil.copytree(shipped("rewrite"), tmp_path / "model")
    manifest = json.loads((folder / "gistfit.json").read_text())
    del manifest["files"]["critic.safetensors"]
    (folder / "gistfit.json").write_text(json.dumps(manifest))
    plain = load_engine(Options(engine="best", model=folder), compress=None)
    assert plain.judge.critic is None
    assert order(plain, chain(BROKEN, 0.5), chain(GOOD, 0))[0] == GOOD
