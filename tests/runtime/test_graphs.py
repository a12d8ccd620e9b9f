"""The encoders' graphs: fused and in int8 for a CPU, and widened for CUDA."""

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest
from samples import EVERYDAY, FERRY, REPORT

import gistfit
from gistfit.engines.compress.constraints import forbidden_links
from gistfit.engines.compress.knapsack import Link
from gistfit.engines.compress.passage import SPACE, Passage, describe
from gistfit.engines.compress.reranker import CHAIN_READER, chain_steps
from gistfit.engines.compress.scoring import LINK_HEAD, LinkScorer
from gistfit.runtime.encoder import encode_together
from gistfit.runtime.folder import GRAPH, MANIFEST, ModelFolder, shipped, write_folder
from gistfit.runtime.gathering import Gatherer
from gistfit.runtime.graphs import LENGTHS, Graph, PieceTable
from gistfit.text.source import Source

onnx = pytest.importorskip("onnx")

from gistfit.runtime.float_graph import in_floats  # noqa: E402

INTEGER_OPERATORS = {"QAttention", "DynamicQuantizeMatMul", "DynamicQuantizeLinear"}
NOTICES = [f"Day {day}: {FERRY}" for day in range(1, 9)]


def passage_of(text):
    source = Source(text)
    return Passage.of(source, source.sentences)


def operators(graph):
    return {node.op_type for node in onnx.load_from_string(graph).graph.node}


@pytest.fixture(scope="module")
def pieces():
    return PieceTable.load(ModelFolder(shipped("compress")))


@pytest.fixture(scope="module")
def new_network(tmp_path_factory):
    """One random layer, just wide enough to be quantised."""
    transformers = pytest.importorskip("transformers")
    from gistfit.training.chains.student import Student
    from gistfit.training.encoder import Encoder

    base, tokenizer = tmp_path_factory.mktemp("base"), shipped("compress") / "tokenizer.json"
    transformers.set_seed(0)
    transformers.PreTrainedTokenizerFast(tokenizer_file=str(tokenizer)).save_pretrained(base)
    sizes = {"hidden_size": 384, "intermediate_size": 320, "num_attention_heads": 6}
    config = transformers.BertConfig(num_hidden_layers=1, **sizes)
    config.initializer_range = 0.05  # So that attention is far from even.
    transformers.BertModel(config).save_pretrained(base)
    return lambda: Student(Encoder(str(base))).eval()


def test_an_export_restores_its_network_and_matches_it(new_network, pieces, tmp_path):
    import torch

    from gistfit.training.compress.storing import load_student, student_files

    original = new_network()
    for name, weight in original.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(weight, std=0.2)
    files, encoder = student_files(original), original.text_reader.encoder
    graph = files[GRAPH]
    assert operators(graph) & operators(files[CHAIN_READER]) >= INTEGER_OPERATORS
    settings = {"base": "", "layers": 1, "architecture": encoder.architecture}
    write_folder(tmp_path, "compress", settings, [], files, "")
    restored, has_reranker = load_student(ModelFolder(tmp_path))
    assert has_reranker
    torch.testing.assert_close(restored.state_dict(), original.state_dict(), atol=0.003, rtol=0)

    widened = {name: in_floats(files[name]) for name in (GRAPH, LINK_HEAD, CHAIN_READER)}
    (tmp_path / "widened").mkdir()
    write_folder(tmp_path / "widened", "compress", settings, [], files | widened, "")
    for text in ("Stop.", FERRY, f"{FERRY} " * 6):
        passage = passage_of(text)
        features = describe(passage, pieces.tokenizer)
        ids, traits, anchors, marks, kinds = (torch.tensor(each).long()[None] for each in features)
        steps = chain_steps([Link(1, SPACE)] * len(passage.words), features.kinds)[None, None]
        with torch.no_grad():
            reader = restored.eval().text_reader
            words = reader.words(restored.pieces(ids), traits, anchors)
            scores, vectors = reader.links(words, marks, kinds)[0], reader.word_vectors(words)
            summary = restored.chain_reader(vectors, torch.tensor(steps), torch.tensor([[1]]))
        for path, tolerance in ((tmp_path / "widened", 1e-3), (tmp_path, 0.15)):
            scorer = LinkScorer(ModelFolder(path))
            wanted = np.where(forbidden_links(passage), -np.inf, scores[:, :, 1])
            np.testing.assert_allclose(scorer.scores(passage, "sentence"), wanted, atol=tolerance)
            # Two of the four vectors are running sums, whose rounding adds up as they do.
            found = scorer.read(passage).word_vectors
            np.testing.assert_allclose(found, vectors, atol=tolerance, rtol=tolerance / 5)
            chain_reader = Graph(ModelFolder(path).read(CHAIN_READER))
            read = chain_reader.run(vectors=found, steps=steps, styles=np.array([[1]]))
            np.testing.assert_allclose(read, summary, atol=tolerance)


def test_a_folder_of_format_1_scores_its_links_in_one_graph(new_network, pieces, tmp_path):
    import torch

    from gistfit.training.export import export_graph

    reader, passage = new_network().text_reader, passage_of(FERRY)

    def every_pair(vectors, traits, anchors, marks, kinds):
        words = reader.words(vectors[None], traits[None], anchors[None])
        return reader.links(words, marks[None], kinds[None])[0]

    reader.forward, features = every_pair, describe(passage, pieces.tokenizer)._asdict()
    inputs = {"vectors": torch.tensor(pieces.vectors(features.pop("ids")))}
    inputs |= {name: torch.tensor(each).long() for name, each in features.items()}
    graph = export_graph(reader, inputs, {name: [] for name in inputs})
    write_folder(tmp_path, "compress", {}, [], {GRAPH: graph, **pieces.files()}, "")
    manifest = json.loads((tmp_path / MANIFEST).read_text())
    (tmp_path / MANIFEST).write_text(json.dumps(manifest | {"format": 1}))

    wanted = np.where(forbidden_links(passage), -np.inf, every_pair(**inputs).detach()[:, :, 0])
    found = LinkScorer(ModelFolder(tmp_path)).scores(passage, "headline")
    np.testing.assert_allclose(found, wanted, atol=0.15)


@pytest.fixture(scope="module")
def encoder_for_cuda():
    return Graph(in_floats(ModelFolder(shipped("compress")).read(GRAPH), LENGTHS))


def encoder_inputs(text, pieces):
    features = describe(passage_of(text), pieces.tokenizer)
    return pieces.vectors(features.ids), features.traits


def test_a_batch_gives_each_text_exactly_what_it_gets_alone(encoder_for_cuda, pieces):
    texts = [encoder_inputs(text, pieces) for text in ("Stop.", *EVERYDAY, *[FERRY] * 9, REPORT)]
    unpadded = Graph(in_floats(ModelFolder(shipped("compress")).read(GRAPH)))
    together = encode_together(encoder_for_cuda, texts)
    for number in (0, 1, 2, len(texts) - 2, len(texts) - 1):
        (vectors, traits), states = texts[number], together[number]
        np.testing.assert_array_equal(states, encode_together(encoder_for_cuda, [texts[number]])[0])
        wanted = unpadded.run(vectors=vectors[None], traits=traits[None])[0]
        np.testing.assert_allclose(states, wanted, atol=1e-3)


@pytest.fixture
def batch_sizes(encoder_for_cuda, monkeypatch):
    """Give new engines the graph for CUDA, on the CPU. Returns the texts in each of its runs."""
    sizes, outputs = [], encoder_for_cuda.outputs

    def counted(**inputs):
        sizes.append(int((inputs[LENGTHS] > 1).sum()))
        return outputs(**inputs)

    monkeypatch.setattr(encoder_for_cuda, "outputs", counted)
    monkeypatch.setattr("gistfit.runtime.encoder.Graph", lambda *_, **__: encoder_for_cuda)
    return sizes


def test_threads_share_batches_and_get_their_own_results(batch_sizes):
    summarizer = gistfit.Summarizer()
    together = list(summarizer.many(NOTICES, 60, threads=8))
    assert sum(batch_sizes) == len(NOTICES) > len(batch_sizes)
    assert together == [summarizer.summarize(text, 60) for text in NOTICES]


@pytest.mark.parametrize(("device", "is_batched"), [("auto", True), ("cpu", False)])
def test_one_worker_of_batch_fills_batches_for_cuda(
    batch_sizes, listed_cuda, command, jsonl, tmp_path, device, is_batched
):
    table, output = jsonl([{"text": text} for text in NOTICES]), tmp_path / "out.jsonl"
    flags = "--max", 60, "--threads", 1, "--device", device
    assert command("batch", table, "-o", output, *flags)[0] == 0
    assert (max(batch_sizes) > 1) == is_batched
    summarizer, rows = gistfit.Summarizer(), map(json.loads, output.read_text().splitlines())
    assert [row["summary"] for row in rows] == [summarizer.summarize(t, 60).text for t in NOTICES]


def test_a_failed_batch_fails_each_of_its_calls_and_no_later_one():
    def inverses(numbers):
        time.sleep(0.05)
        return [1 / number for number in numbers]

    gatherer = Gatherer(inverses)
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(gatherer.run, 0) for _ in range(4)]
    assert [type(call.exception()) for call in calls] == [ZeroDivisionError] * 4
    assert gatherer.run(2) == 0.5


def test_ctrl_c_in_a_batch_stops_only_the_thread_that_runs_it():
    interrupted = []

    def doubles(numbers):
        while len(numbers) == 1 and not interrupted and len(gatherer._waiting) < 3:
            time.sleep(0.001)
        if len(numbers) == 3:
            interrupted.append(numbers)
            raise KeyboardInterrupt
        return [2 * number for number in numbers]

    gatherer = Gatherer(doubles)
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(gatherer.run, number) for number in range(4)]
    stopped = [call.exception() for call in calls if call.exception()]
    assert [type(error) for error in stopped] == [KeyboardInterrupt]
    assert all(call.exception() or call.result() == 2 * n for n, call in enumerate(calls))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_folder_whose_name_is_not_utf_8_opens(tmp_path):
    folder = tmp_path / os.fsdecode(b"mod\xe8le")
    folder.symlink_to(shipped("compress"))
    assert gistfit.summarize(FERRY, 60, model=folder).text == gistfit.summarize(FERRY, 60).text


def test_a_folder_with_an_accent_opens_in_a_latin_1_locale(tmp_path, monkeypatch, process):
    making = ["localedef", "-i", "en_US", "-f", "ISO-8859-1", tmp_path / "latin"]
    if not shutil.which("localedef") or subprocess.run(making, check=False).returncode:
        pytest.skip("this system cannot make such a locale")
    folder = shutil.copytree(shipped("compress"), tmp_path / os.fsdecode(b"mod\xe8le"))
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "latin")
    done = process("--max=60", "--model", folder, "-t", FERRY)
    assert done.stdout.decode().strip() == gistfit.summarize(FERRY, 60).text


def test_the_graph_for_cuda_has_no_integer_operator():
    graph = ModelFolder(shipped("nacc")).read(GRAPH)
    assert operators(graph) >= INTEGER_OPERATORS
    assert not operators(in_floats(graph)) & INTEGER_OPERATORS


@pytest.fixture
def listed_cuda(monkeypatch):
    """As onnxruntime-gpu is on a machine with no GPU."""
    listed = onnxruntime.get_available_providers()
    if "CUDAExecutionProvider" in listed:
        pytest.skip("this build has CUDA")
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider", *listed]
    )


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_cuda_that_cannot_start_is_passed_over(listed_cuda, capsys):
    on_cpu = gistfit.summarize(FERRY, 60, engine="nacc", device="cpu")
    assert gistfit.Summarizer(engine="nacc").summarize(FERRY, 60) == on_cpu
    assert not capsys.readouterr().out


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.parametrize("engine", ["compress", "best", "nacc", "dlc", "rewrite"])
def test_a_cuda_that_cannot_start_is_an_error_if_it_was_asked_for(listed_cuda, capsys, engine):
    with pytest.raises(gistfit.OptionError, match="needs a GPU"):
        gistfit.Summarizer(engine=engine, device="cuda").summarize(FERRY, 60)
    assert not capsys.readouterr().out
