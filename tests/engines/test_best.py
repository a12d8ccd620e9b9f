"""The best engine: the large reranker's graph and weights, and its choice among chains."""

import json
import math
import shutil
import weakref
from itertools import islice

import numpy as np
import pytest
from samples import COAT, EVERYDAY, FERRY, LIBRARY, REPORT

from gistfit.engines.compress.engine import CompressEngine
from gistfit.meaning.check import find_faults

pytest.importorskip("onnx")
pytest.importorskip("safetensors")


import gistfit
from gistfit.engines.base import Candidate
from gistfit.engines.best import engine as best
from gistfit.engines.best import pieces
from gistfit.engines.compress.engine import CompressReading
from gistfit.engines.compress.knapsack import Link
from gistfit.engines.compress.passage import JOINTS, SPACE, Passage
from gistfit.engines.compress.reranker import CHAIN_READER, VERDICT_HEAD
from gistfit.engines.compress.rivals import Rival
from gistfit.engines.loading import load_engine
from gistfit.limits.budget import Budget
from gistfit.options import Options
from gistfit.runtime.folder import MANIFEST, ModelFolder, shipped, write_folder
from gistfit.runtime.hub.session import open_session
from gistfit.runtime.hub.weights import TOKENIZER
from gistfit.runtime.reranking.adapter import ADAPTER, adapter_files, adapter_settings, read_adapter
from gistfit.runtime.reranking.modernbert import ModernBertGraph, modernbert_weights
from gistfit.text.source import Source

GOOD, BROKEN = "Ferry to Holm Island is cancelled", "The ferry to Holm is because of winds"
# What the trained network gives in float32 torch. The report is longer than a local layer sees.
IN_TORCH = {
    (FERRY, 40, "headline"): {
        GOOD: [4.59, 3.03, 4.16, 4.25],
        BROKEN: [-6.2, -0.23, 0.81, 1.31],
        "Ferry cancelled: rebook for free": [3.45, 1.61, 3.29, 3.68],
    },
    (REPORT, 100, "sentence"): {
        "The town council approved a budget of £48 million. Council tax will rise by 3% in April": [
            4.66, 3.41, 3.14, 4.31
        ],
        "The library will move from weekly to fortnightly": [2.01, -2.96, 0.78, 1.62],
        "A new cycle bridge will cross the river; two primary schools will merge": [
            2.68, 3.95, -1.33, 2.69
        ],
    },
}  # fmt: skip


@pytest.fixture(scope="module")
def large():
    return load_engine(Options(engine="best"), compress=None).large_reranker


@pytest.fixture
def always_asks(monkeypatch):
    monkeypatch.setattr(best, "SURE", math.inf)
    monkeypatch.setattr(best, "FAR_BEHIND", math.inf)


@pytest.fixture
def asked(large, always_asks, monkeypatch):
    """The chains of each request to the large reranker, which every engine then shares."""
    requests, verdicts = [], large.verdicts

    def recorded(passage, chains, *ask):
        requests.append(chains)
        return verdicts(passage, chains, *ask)

    monkeypatch.setattr(large, "verdicts", recorded)
    monkeypatch.setattr(best.BestEngine, "large_reranker", large)
    return requests


@pytest.fixture(scope="module")
def summarizer():
    return gistfit.Summarizer(engine="best")


@pytest.fixture(scope="module")
def without_reranker(tmp_path_factory):
    """A compress folder with no small reranker."""
    folder = shutil.copytree(
        shipped("compress"), tmp_path_factory.mktemp("without_reranker") / "model"
    )
    manifest = json.loads((folder / MANIFEST).read_text())
    for name in (CHAIN_READER, VERDICT_HEAD):
        del manifest["files"][name]
    (folder / MANIFEST).write_text(json.dumps(manifest))
    return folder


def passage_of(text):
    source = Source(text)
    return Passage.of(source, source.sentences)


def chain_of(text, line):
    words = [word.text.lower() for word in passage_of(text).words]
    chain, node, joint = [], 0, SPACE
    for written in line.lower().split():
        word = written.rstrip(",.:;")
        node = words.index(word, node) + 1
        chain.append(Link(node, joint))
        joint = JOINTS.index(written[len(word) :] + " ")
    return tuple(chain)


def verdicts(large, text, limit, style, lines):
    return large.verdicts(passage_of(text), [chain_of(text, line) for line in lines], limit, style)


def rival(line, score, confidence=None, is_short=False):
    candidate = Candidate(line, ((0, len(FERRY)),), confidence=confidence, score=score)
    return Rival(candidate, chain_of(FERRY, line), score, is_short)


@pytest.fixture
def choice(without_reranker, asked, monkeypatch):
    """What `best` chooses among these rivals, had `compress` found them."""
    engine = load_engine(Options(engine="best", model=without_reranker), compress=None)

    def choose(*rivals):
        monkeypatch.setattr(CompressReading, "rivals", lambda *_: iter(rivals))
        reading = engine.read(Source(FERRY), Budget(40), Options())
        return next(reading.propose(Budget(40), "headline"))

    return choose


@pytest.mark.parametrize("ask", IN_TORCH, ids=["short", "long"])
def test_the_verdicts_are_near_torchs(large, ask):
    errors = np.abs(verdicts(large, *ask, IN_TORCH[ask]) - list(IN_TORCH[ask].values()))
    assert errors.mean() < 0.15
    assert errors.max() < 0.6


def test_the_graph_for_cuda_gives_those_verdicts_on_a_cpu(large, monkeypatch):
    weights = modernbert_weights(ModelFolder(shipped("best")))
    widened = ModernBertGraph(weights, in_integers=False)
    session = open_session(weights, lambda in_integers: widened, "cpu")
    monkeypatch.setattr(large, "session", session)
    for ask, expected in IN_TORCH.items():
        assert np.abs(verdicts(large, *ask, expected) - list(expected.values())).mean() < 0.06


def test_a_chain_gets_the_same_verdict_whatever_the_others_hold(large):
    one, other = (
        verdicts(large, FERRY, 40, "headline", [first, GOOD])
        for first in ("Ferry is cancelled", "Ticket holders can")
    )
    assert np.array_equal(one[1], other[1])
    assert not np.allclose(one[0], other[0], atol=1)


@pytest.mark.parametrize("ask", IN_TORCH, ids=["short", "long"])
def test_a_passage_is_read_once_and_later_chains_get_the_same_verdicts(large, ask, monkeypatch):
    text, *limit = ask
    first, *later = (chain_of(text, line) for line in IN_TORCH[ask])
    afresh, passage = large.verdicts(passage_of(text), later, *limit), passage_of(text)
    run, reads_text = large.session.run, []

    def recorded(wanted, inputs):
        reads_text.append(len(inputs["embeddings"]) > len(inputs["filled"]))
        return run(wanted, inputs)

    monkeypatch.setattr(large.session, "run", recorded)
    large.verdicts(passage, [first], *limit)
    for _ in range(2):
        assert np.array_equal(large.verdicts(passage, later, *limit), afresh)
    assert reads_text == [True, False, False]


def test_nothing_of_a_passage_is_kept_once_its_caller_lets_go(large, monkeypatch):
    passage, run, outputs = passage_of(FERRY), large.session.run, []

    def recorded(*given):
        found = run(*given)
        outputs.extend(map(weakref.ref, found))
        return found

    monkeypatch.setattr(large.session, "run", recorded)
    large.verdicts(passage, [chain_of(FERRY, GOOD)], 40, "headline")
    source = weakref.ref(passage.source)
    del passage
    assert source() is None
    assert {output() is None for output in outputs} == {True}


def test_a_marker_in_a_text_stays_text():
    weights = modernbert_weights(ModelFolder(shipped("best")))
    tokenizer = pieces.read_tokenizer(weights.folder / TOKENIZER)
    ids = pieces.text_pieces(passage_of("Use x[SEP]y or a[PAD]b, not c[CLS]d."), tokenizer).ids
    assert (ids[0], ids[-1]) == (pieces.START, pieces.END)
    assert not {pieces.START, pieces.END, pieces.PAD} & set(ids[1:-1])


def test_the_order_is_by_both_scores(choice):
    assert choice(rival(BROKEN, 20), rival(GOOD, 0)).text == GOOD
    assert choice(rival(BROKEN, 400), rival(GOOD, 0)).text == BROKEN


def test_the_confidence_is_the_large_rerankers(choice):
    assert choice(rival(BROKEN, 0)).confidence < 0.1
    assert choice(rival(GOOD, 0)).confidence > 0.8


def test_a_chain_that_reaches_the_minimum_comes_first(choice):
    assert choice(rival(BROKEN, 0), rival(GOOD, 0, is_short=True)).text == BROKEN


def test_every_chain_that_it_may_read_passes_the_check():
    engine, read = CompressEngine(ModelFolder(shipped("compress"))), 0
    for source in map(Source, EVERYDAY):
        rivals = engine.read(source, Budget(70), Options()).rivals(Budget(70), "sentence")
        for text, spans, *_ in (each.candidate for each in islice(rivals, best.CHAINS)):
            assert not find_faults(source, text, spans)
            read += 1
    assert read == best.CHAINS * len(EVERYDAY)


def test_only_chains_that_might_win_are_contenders():
    near, far = (rival(BROKEN, -best.FAR_BEHIND + gap, 0.5) for gap in (0.1, -0.1))
    first = rival(GOOD, 0, 0.5)
    assert best.contenders([first, near, far]) == [first, near]
    assert best.contenders([first, far]) == []
    assert best.contenders([rival(GOOD, 0, best.SURE), near]) == []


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
def test_what_has_no_chains_is_as_compress_has_it(summarizer, monkeypatch, text, limit):
    unloadable = property(lambda _: pytest.fail("it loaded"))
    monkeypatch.setattr(best.BestEngine, "large_reranker", unloadable)
    ours, theirs = (summarizer.summarize(text, limit, engine=e) for e in ("best", "compress"))
    assert (ours.text, ours.spans, ours.warnings) == (theirs.text, theirs.spans, theirs.warnings)


def test_it_keeps_phrases_affixes_and_units(summarizer, asked):
    result = summarizer.summarize(FERRY, 11, unit="words", keep="high winds", prefix="Alert: ")
    assert (result.engine, result.how, result.warnings) == ("best", "compressed", ())
    assert result.text.startswith("Alert: ")
    assert "high winds" in result.text.lower()
    assert len(result.text.split()) <= 11
    assert all(FERRY[a:b].lower() in result.text.lower() for a, b in result.spans)
    assert len(asked) == 1


def test_a_long_text_is_read_by_its_shortlist(summarizer, asked):
    result = summarizer.summarize(
        "\n".join([EVERYDAY[4], *[REPORT] * 9]), destination="ad-headline"
    )
    assert (result.engine, result.how) == ("best", "compressed")
    assert 0 < result.length <= 30
    assert asked


@pytest.mark.usefixtures("asked")
def test_a_result_does_not_depend_on_its_neighbours(summarizer):
    texts = [LIBRARY, FERRY, EVERYDAY[4]]
    alone = [summarizer.summarize(text, 30) for text in texts]
    assert list(summarizer.many(texts[::-1], 30, threads=2)) == alone[::-1]


@pytest.mark.usefixtures("asked")
def test_it_takes_a_folder_for_either_part(summarizer, without_reranker):
    assert summarizer.summarize(FERRY, 30, model=without_reranker).confidence > 0.5
    assert gistfit.summarize(FERRY, 30, model=shipped("best")) == summarizer.summarize(FERRY, 30)
    with pytest.raises(gistfit.ModelError, match="a rewrite model, not a compress or best one"):
        summarizer.summarize(FERRY, 30, model=shipped("rewrite"))


@pytest.mark.usefixtures("large", "always_asks")
def test_a_folders_calibration_is_used_and_keeps_the_cached_weights(tmp_path, caplog):
    folder = ModelFolder(shipped("best"))
    settings = folder.settings | {"calibration": [1.0, -9.0]}
    write_folder(tmp_path, "best", settings, [], {ADAPTER: folder.read(ADAPTER)}, "")
    assert gistfit.Summarizer(model=tmp_path).summarize(EVERYDAY[4], 30).confidence < 0.1
    assert "quantising" not in caplog.text


def test_loading_names_a_damaged_folder(tmp_path):
    write_folder(tmp_path, "best", {}, [], {ADAPTER: b"not arrays"}, "")
    with pytest.raises(gistfit.ModelError, match=f"{tmp_path.name} is damaged"):
        gistfit.Summarizer(model=tmp_path).load()


def test_stored_arrays_come_back_nearly_as_they_were(tmp_path):
    chance = np.random.default_rng(0)
    arrays = {
        "down.0": chance.standard_t(3, (32, 1024)) * chance.uniform(0.001, 0.1, (32, 1)),
        "up.0": np.zeros((3072, 32)),
        "ask.bias": chance.normal(size=1024).astype(np.float32),
    }
    write_folder(tmp_path, "best", adapter_settings(arrays), [], adapter_files(arrays), "")
    found = read_adapter(ModelFolder(tmp_path))
    assert ModelFolder(tmp_path).settings["rank"] == 32
    assert found.keys() == arrays.keys()
    assert np.array_equal(found["ask.bias"], arrays["ask.bias"])
    assert np.array_equal(found["up.0"], arrays["up.0"])
    error = np.linalg.norm(found["down.0"] - arrays["down.0"])
    assert error < 0.02 * np.linalg.norm(arrays["down.0"])


def test_the_large_reranker_reads_each_variant(asked):
    options = {"engine": "best", "about": "Drover Coat"}
    first = gistfit.summarize(COAT, 40, **options)
    asked.clear()
    results = gistfit.variants(COAT, 40, 3, **options)
    assert results[0] == first
    assert len({result.text for result in results}) == 3
    assert len(asked) >= 3
    assert not any("Cairngorm" in result.text for result in results)


def test_a_post_is_trimmed_by_compress_and_only_its_last_cuts_are_judged(asked, summarizer):
    post = f"{FERRY}\n\n{LIBRARY}\n\n#holm"
    result = summarizer.summarize(post, len(post) - 20, destination="mastodon")
    lines, whole = result.text.split("\n\n"), post.split("\n\n")
    assert (result.engine, len(lines), lines[-1]) == ("best", 3, "#holm")
    assert result.length <= len(post) - 20
    assert len(asked) == sum(line != source for line, source in zip(lines, whole, strict=True)) > 0
