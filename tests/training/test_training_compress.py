"""Training `compress` and `best` for real, on tiny bases. These need the `train` extra."""

import csv
import json
import shutil

import numpy as np
import pytest
from tiny_models import (
    QUICK,
    UNSEEN,
    marked_stories,
    stories,
    tiny_bert,
    tiny_modernbert,
    torch,
    transformers,
)

import gistfit
from gistfit.cli.main import main
from gistfit.engines.best.reranker import LargeReranker
from gistfit.engines.compress import verdicts
from gistfit.engines.compress.engine import CompressEngine
from gistfit.engines.compress.passage import COMMA, SPACE
from gistfit.engines.compress.reranker import SmallReranking
from gistfit.files.pairs import Columns, Mark, Pair, read_labelled
from gistfit.runtime.folder import ModelFolder, shipped
from gistfit.text.words import words_of
from gistfit.training.best.modernbert import ModernBert
from gistfit.training.chains.batches import collate
from gistfit.training.chains.confidence import Checked, hold_back
from gistfit.training.chains.examples import make_examples, passage_of
from gistfit.training.chains.labels import find_chain, overlap_rewards
from gistfit.training.chains.reading import worth
from gistfit.training.compress.mentors import load_mentor
from gistfit.training.compress.storing import load_student
from gistfit.training.export import export_graph

CPU = torch.device("cpu")
STILL = ["--steps", 1, "--rate", 1e-9, "--head-rate", 1e-9, "--threads", 1]
FERRY = "The ferry to Holm Island will not sail on Friday. Ticket holders can rebook for free."


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny_bert(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="module")
def teacher_base(tmp_path_factory):
    return tiny_modernbert(tmp_path_factory.mktemp("teacher-base"))


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def train_on_marks(engine, base, folder):
    data, model = write_csv(folder / "marks.csv", list(marked_stories())), folder / "model"
    flags = ["--base", base, "--steps", 40, *QUICK, "--head-rate", 2e-3, "--batch-tokens", 200]
    assert main(list(map(str, ["train", engine, data, "-o", model, *flags]))) == 0
    return model


@pytest.fixture(scope="module")
def student(base, tmp_path_factory):
    return train_on_marks("compress", base, tmp_path_factory.mktemp("student"))


@pytest.fixture(scope="module")
def teacher(teacher_base, tmp_path_factory):
    return train_on_marks("best", teacher_base, tmp_path_factory.mktemp("teacher"))


def verdicts_of(folder, *texts):
    """A model's verdicts in torch, for each text with its lines, read in one batch."""
    mentor = load_mentor(ModelFolder(folder), CPU)
    pairs = [Pair(text, marks=tuple(Mark(each, 30) for each in lines)) for text, *lines in texts]
    batch = collate(make_examples(pairs, [mentor.speller], shipped("compress")), CPU)
    reading = mentor.read(batch, batch.pieces[0])
    return reading.rerank_lines(batch.lines).numpy(), mentor.calibration


def test_compress_learns_from_pairs_and_goes_on_from_its_graph(command, base, tmp_path):
    data, credits = write_csv(tmp_path / "pairs.csv", stories()), tmp_path / "credits.md"
    model = tmp_path / "model"
    credits.write_text("Stories by us, CC0.")
    flags = ["--base", base, "--credits", credits, "--validation", data, "--steps", 30, *QUICK]
    status, _, err = command("train", "compress", data, "-o", model, *flags, "--batch-tokens", 100)
    assert status == 0
    assert "training 100%" in err
    assert gistfit.summarize(UNSEEN, 16, model=model).text == "Owl sold hats"
    assert "Stories by us, CC0." in (model / "README.md").read_text()
    assert ModelFolder(model).history[0]["validation"] > 95

    (model / "checkpoint.pt").unlink()
    few = write_csv(tmp_path / "few.csv", stories()[:5])
    assert (
        command("train", "compress", few, "-o", tmp_path / "next", "--init", model, *STILL)[0] == 0
    )
    assert gistfit.summarize(UNSEEN, 16, model=tmp_path / "next").text == "Owl sold hats"
    assert len(ModelFolder(tmp_path / "next").history) == 2


def test_rejections_and_rewrites_teach_and_an_unchecked_reranker_is_left_out(
    command, base, jsonl, tmp_path
):
    def row(story):
        animal, verb, things = story["summary"].split()
        # The two summaries pull equally, so only the rejection can decide between them.
        summaries = [f"{animal} {verb} {things}", f"der {animal} {verb}"]
        text = f"Am frühen Montag hat der {animal} {verb} einige {things} bei der alten Mühle."
        return {
            "text": text,
            "summaries": [*summaries, "Die Mühle war alt am Montag."],
            "rejected": summaries[1:],
        }

    data, model = jsonl([row(story) for story in stories()]), tmp_path / "model"
    status, _, err = command("train", "compress", data, "-o", model, "--base", base, *QUICK)
    assert status == 0, err
    text = row({"summary": "owl sold hats"})["text"]
    result = gistfit.summarize(text, 13, model=model)
    assert (result.text.lower(), result.confidence) == ("owl sold hats", None)
    assert "gives no confidence" in (model / "README.md").read_text()
    sentence = gistfit.summarize(text, 28, model=model, style="sentence").text
    assert {"Montag", "Mühle"} <= {word.text for word in words_of(sentence)}


@pytest.mark.parametrize("model", ["student", "teacher"])
def test_marks_give_a_calibrated_confidence(model, request):
    folder = request.getfixturevalue(model)
    [found], calibration = verdicts_of(
        folder, [UNSEEN, "owl sold hats", "owl sold some", "owl said"]
    )
    sound, *faulty = confidences(calibration, found)
    assert sound > 0.8
    assert max(faulty) < 0.3
    assert "on 140 held-back marks" in (folder / "README.md").read_text()


def test_a_trained_student_reports_its_confidence(student):
    result = gistfit.summarize(UNSEEN, 16, model=student)
    assert result.text == "Owl sold hats"
    assert result.confidence > 0.8


@pytest.mark.parametrize("model", ["student", "teacher"])
def test_a_verdict_depends_on_neither_its_batch_nor_its_rivals(model, request):
    folder = request.getfixturevalue(model)
    alone, _ = verdicts_of(folder, [UNSEEN, "owl sold, people said."])
    together, _ = verdicts_of(
        folder, [FERRY, "Holm Island"], [UNSEEN, "the owl sold hats", "owl sold, people said."]
    )
    np.testing.assert_allclose(together[1, 1], alone[0, 0], atol=1e-4)


def test_training_and_the_engine_read_a_chain_alike():
    lines = ["Ferry will not sail", "ferry to Holm: free", "Island will sail on"]
    [in_torch], _ = verdicts_of(shipped("compress"), [FERRY, *lines])
    engine, passage = CompressEngine(ModelFolder(shipped("compress"))), passage_of(FERRY)
    reranking = SmallReranking(engine.reranker, passage, engine.scorer.read(passage))
    chains = [tuple(find_chain(passage, words_of(line))) for line in lines]
    # The engine rounds its activations to int8.
    np.testing.assert_allclose(in_torch, reranking.verdicts(chains, 30, "headline"), atol=0.5)
    in_numbers = [verdict.worth for verdict in verdicts.Verdict.each_of(in_torch)]
    np.testing.assert_allclose(worth(torch.tensor(in_torch)), in_numbers, atol=1e-5)


def test_best_opens_a_trained_teacher_and_reads_a_chain_alike(teacher, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", tmp_path)
    lines, passage = ["owl sold hats.", "monday: the owl sold some."], passage_of(UNSEEN)
    [in_torch], _ = verdicts_of(teacher, [UNSEEN, *lines])
    chains = [tuple(find_chain(passage, words_of(line))) for line in lines]
    found = LargeReranker(ModelFolder(teacher)).verdicts(passage, chains, 30, "sentence")
    np.testing.assert_allclose(in_torch, found, atol=0.1)
    result = gistfit.summarize(UNSEEN, 16, engine="best", model=teacher)
    assert (result.engine, result.how) == ("best", "compressed")


def test_the_teachers_layers_match_transformers(teacher_base):
    ids = torch.randint(1000, (2, 40), generator=torch.manual_seed(0))
    base, places = ModernBert(str(teacher_base), CPU), torch.arange(40).expand(2, -1)
    found = base.run(base.embed(ids), places, torch.zeros_like(ids), []).states
    expected = transformers.AutoModel.from_pretrained(teacher_base)(ids).last_hidden_state
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


def test_bare_texts_are_distilled_from_the_teacher(command, base, teacher, tmp_path):
    texts, model = tmp_path / "texts.txt", tmp_path / "model"
    texts.write_text("\n".join(row["text"] for row in stories()))
    flags = ["--base", base, "--teacher", teacher, "--imitation-steps", 5, "--steps", 40, *QUICK]
    flags += ["--head-rate", 2e-3, "--batch-tokens", 150, "--replays", 1]
    assert command("train", "compress", texts, "-o", model, *flags)[0] == 0
    result = gistfit.summarize(UNSEEN, 16, model=model)
    assert result.text == "Owl sold hats"
    assert result.confidence > 0.5


@pytest.mark.parametrize("has_checkpoint", [False, True])
def test_a_format_1_folder_keeps_its_links_and_gains_a_confidence(
    command, base, student, jsonl, tmp_path, has_checkpoint
):
    old, weights = tmp_path / "old", load_student(ModelFolder(student))[0].state_dict()
    as_format_1(student, old, has_checkpoint)
    migrated, has_reranker = load_student(ModelFolder(old))
    assert not has_reranker
    for name, weight in migrated.state_dict().items():
        if name.startswith(("text_reader.encoder", "text_reader.traits", "text_reader.links")):
            torch.testing.assert_close(weight, weights[name] * ("dropped" not in name))
    if not has_checkpoint:
        flags = ["--init", old, "--steps", 20, *QUICK, "--head-rate", 1e-3, "--batch-tokens", 100]
        data, new = jsonl(marked_stories()), tmp_path / "new"
        assert command("train", "compress", data, "-o", new, *flags)[0] == 0
        result = gistfit.summarize(UNSEEN, 16, model=new)
        assert (result.text, ModelFolder(new).format) == ("Owl sold hats", 2)
        assert result.confidence > 0.5


def confidences(calibration, found):
    return np.array([calibration.confidence(each) for each in verdicts.Verdict.each_of(found)])


def as_format_1(source, path, has_checkpoint):
    """Store a student's encoder and links as version 0.1 named them, with a parse head."""
    reader = load_student(ModelFolder(source))[0].text_reader
    network = torch.nn.Sequential()
    network.forward = lambda states: network.leaving(states)
    parts = dict(reader.links.named_children(), encoder=reader.encoder, traits=reader.traits)
    parts |= {"parser": torch.nn.Linear(4, 4), "severed": torch.nn.Linear(48, 96, bias=False)}
    for name in parts.keys() - {"dropped"}:
        network.add_module(name, parts[name])
    shutil.copytree(source, path, ignore=shutil.ignore_patterns("checkpoint.pt"))
    if has_checkpoint:
        state = {"format": 1, "network": network.state_dict(), "best": None}
        torch.save(state, path / "checkpoint.pt")
    else:
        graph = export_graph(network, {"states": torch.ones(3, 2, 64)}, {"states": [0]})
        ModelFolder(path).add("model.onnx", graph)
    manifest = json.loads((path / "gistfit.json").read_text())
    for name in ("link_head.onnx", "chain_reader.onnx", "verdict_head.onnx"):
        del manifest["files"][name]
    settings = {"base": manifest["settings"]["base"], "layers": 1, "parses": True}
    (path / "gistfit.json").write_text(json.dumps(manifest | {"format": 1, "settings": settings}))


def test_calibration_finds_the_true_line_and_is_flat_for_a_reranker_that_knows_nothing():
    chance = np.random.default_rng(0)
    found = chance.normal(2, 2, (5000, 4)).astype(np.float32)
    truth = confidences(verdicts.Calibration(0.6, -0.5), found)
    checked = Checked(found, (chance.random(5000) < truth).astype(np.float32))
    assert checked.calibration() == pytest.approx((0.6, -0.5), abs=0.08)
    logits, is_sound = checked.logits, checked.are_sound == 1
    assert checked.auc() == pytest.approx((logits[is_sound, None] > logits[~is_sound]).mean(), 1e-4)
    blind = Checked(found, chance.permutation(checked.are_sound))
    assert confidences(blind.calibration(), found) == pytest.approx(is_sound.mean(), abs=0.1)


def test_no_held_back_text_is_trained_on(jsonl):
    pairs = 2 * read_labelled(jsonl(marked_stories()), Columns())
    training, held = hold_back(pairs, [])
    assert (len(training), len(held)) == (360, 20)
    assert not {pair.text for pair in training} & {pair.text for pair in held}
    assert hold_back(pairs, held) == (pairs, held)


def test_marks_are_gathered_by_text(tmp_path):
    path = tmp_path / "marks.csv"
    rows = ['A b;;A;2;"G, t";9', "C d;C;;;;", "A b;;b;;;", "E f;;;;;"]
    path.write_text("\n".join(["Text;Summary;Marked;Grade;Faults;Max", *rows]), "utf-8-sig")
    marks = (Mark("A", 9, 2, "gt"), Mark("b"))
    assert read_labelled(path, Columns()) == [Pair("A b", marks=marks), Pair("C d", ("C",))]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"marked": "a", "grade": 6}, 'line 1: "grade" must be from 1 to 5'),
        ({"marked": "a", "grade": "nan"}, '"grade" must be from 1 to 5'),
        ({"marked": "a", "faults": "grammar"}, "takes the letters g, t and p"),
        ({"marked": ["a", "b"], "faults": ""}, "a row of its own"),
        ({"title": "a"}, "its columns are: text, title"),
    ],
)
def test_a_bad_mark_is_named(jsonl, row, cause):
    with pytest.raises(gistfit.InputError, match=cause):
        read_labelled(jsonl([{"text": "a b", **row}]), Columns())


def test_a_summary_becomes_the_chain_with_fewest_jumps_or_else_rewards():
    passage = passage_of("The cat saw the dog, then the dog ran.")
    assert find_chain(passage, words_of("The dog ran")) == [(7, SPACE), (8, SPACE), (9, SPACE)]
    assert find_chain(passage, words_of("Cat saw, ran")) == [(2, SPACE), (3, SPACE), (9, COMMA)]
    assert find_chain(passage, words_of("Dogs saw cats")) is None
    rewards = overlap_rewards(passage, words_of("Cats saw birds"))
    assert rewards[2, 3] > rewards[1, 3] > 0 > rewards[3, 4]
