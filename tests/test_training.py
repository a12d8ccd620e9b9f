"""Training for real, on a tiny encoder made here. These need the `train` extra."""

import csv
import itertools
import json
import math
import random
import shutil

import numpy as np
import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

import gistfit  # noqa: E402
from gistfit.engines.compress.passage import COMMA, SPACE, Passage  # noqa: E402
from gistfit.engines.compress.scoring import LinkScorer  # noqa: E402
from gistfit.models.folder import ModelFolder, shipped  # noqa: E402
from gistfit.text.source import Source  # noqa: E402
from gistfit.text.words import words_of  # noqa: E402
from gistfit.training.compress.labels import find_chain, overlap_rewards  # noqa: E402
from gistfit.training.compress.partition import log_partition  # noqa: E402
from gistfit.training.loop import Schedule, Trainer, rate_factor  # noqa: E402
from gistfit.training.nacc.run import PUBLISHED_SCHEDULE  # noqa: E402

ANIMALS, VERBS = ["fox", "owl", "cat", "dog", "hen"], ["found", "sold", "lost", "made"]
THINGS, PLACES = ["keys", "maps", "hats", "cups"], ["park", "shop", "farm", "mill"]
UNSEEN = "Early on monday the owl sold some hats near the old mill, people said."
QUICK = [
    "--rate",
    3e-3,
    "--head-rate",
    1e-2,
    "--warmup-steps",
    5,
    "--batch-tokens",
    300,
    "--threads",
    1,
]


def stories(verb=str):
    rows = [
        {
            "text": f"Early on monday the {a} {v} some {t} near the old {p}, people said.",
            "summary": f"{a} {verb(v)} {t}",
        }
        for a, v, t, p in itertools.product(ANIMALS, VERBS, THINGS, PLACES)
    ]
    return random.Random(0).sample([row for row in rows if row["text"] != UNSEEN], 200)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(shipped("compress") / "tokenizer.json")
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64
    )
    transformers.BertModel(config).save_pretrained(folder)
    return folder


def test_compress_learns_from_a_csv_and_goes_on_from_its_graph(command, base, tmp_path):
    data, credits, model = tmp_path / "pairs.csv", tmp_path / "credits.md", tmp_path / "model"
    with data.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["text", "summary"])
        writer.writeheader()
        writer.writerows(stories())
    credits.write_text("Stories by us, CC0.")
    flags = ["--base", base, "--credits", credits, "--validation", data, "--steps", 40, *QUICK]
    status, _, err = command("train", "compress", data, "-o", model, *flags)
    assert status == 0
    assert "training 100%" in err
    assert gistfit.summarize(UNSEEN, 16, model=model).text == "Owl sold hats"
    assert "Stories by us, CC0." in (model / "README.md").read_text()
    assert ModelFolder(model).history[0]["validation"] > 95

    (model / "checkpoint.pt").unlink()
    flags = ["--init", model, "--steps", 1, "--rate", 1e-9, "--head-rate", 1e-9]
    assert command("train", "compress", data, "-o", tmp_path / "next", *flags)[0] == 0
    assert gistfit.summarize(UNSEEN, 16, model=tmp_path / "next").text == "Owl sold hats"
    assert len(ModelFolder(tmp_path / "next").history) == 2


def test_nacc_learns_to_copy_and_to_write_new_words(command, base, jsonl, tmp_path):
    data = jsonl(stories(lambda verb: "has"))
    flags = ["--base", base, "--epochs", 12, "--validation", data, "--max", 14, *QUICK]
    assert command("train", "nacc", data, "-o", tmp_path / "model", *flags)[0] == 0
    result = gistfit.summarize(UNSEEN.replace("hats", "Hats"), 14, model=tmp_path / "model")
    assert (result.text, result.how, result.engine) == ("Owl has Hats", "rewritten", "nacc")

    (tmp_path / "model" / "checkpoint.pt").unlink()
    flags = ["--init", tmp_path / "model", "--steps", 1, "--rate", 1e-9, "--head-rate", 1e-9]
    assert command("train", "nacc", data, "-o", tmp_path / "next", *flags)[0] == 0
    assert gistfit.summarize(UNSEEN, 12, model=tmp_path / "next").text == "Owl has hats"


def test_the_published_network_learns_from_scratch(command, jsonl, tmp_path):
    flags = ["--published", "--steps", 25, "--warmup-steps", 5, "--head-rate", 2e-4]
    flags += ["--batch-tokens", 130, "--threads", 1]
    data = jsonl([{"text": UNSEEN, "summary": "owl sold hats"}] * 7)
    assert command("train", "nacc", data, "-o", tmp_path / "model", *flags)[0] == 0
    assert gistfit.summarize(UNSEEN, 14, model=tmp_path / "model").text == "Owl sold hats"
    assert "trained from scratch" in (tmp_path / "model" / "README.md").read_text()
    shutil.rmtree(tmp_path / "model")


def test_nacc_learns_from_bare_texts(command, base, tmp_path):
    texts = tmp_path / "texts.txt"
    texts.write_text("\n".join(row["text"] for row in stories()[:60]))
    flags = ["--unsupervised", "--search-characters", 25, "--base", base, "--epochs", 15, *QUICK]
    assert command("train", "nacc", texts, "-o", tmp_path / "model", *flags)[0] == 0
    [found] = (tmp_path / "model").glob("targets-*.jsonl")
    targets = [json.loads(line)["summary"] for line in found.read_text().splitlines()]
    assert len(targets) == 60
    assert all(0 < len(target) <= 25 for target in targets)
    result = gistfit.summarize(UNSEEN, 25, model=tmp_path / "model")
    assert result.engine == "nacc"
    assert {"owl", "sold", "hats", "mill"} & set(result.text.lower().split())


class Line:
    """The least that a trainer can train."""

    body, sizes = "1.weight", [1] * 10

    def __init__(self, fail_at=None):
        torch.manual_seed(0)
        self.network = torch.nn.Sequential(torch.nn.Dropout(0.5), torch.nn.Linear(4, 1))
        self.fail_at = fail_at

    def loss(self, batch, step):
        if step == self.fail_at:
            raise KeyboardInterrupt
        return (self.network(torch.ones(4) * sum(batch)) - 1).square().mean()

    def validate(self):
        return None


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    schedule = Schedule(epochs=4, batch_tokens=3)
    whole, resumed = Line(), Line()
    (tmp_path / "other").mkdir()
    Trainer(whole, schedule, tmp_path / "other", "data").run()
    with pytest.raises(KeyboardInterrupt):
        Trainer(Line(fail_at=7), schedule, tmp_path, "data").run()
    trainer = Trainer(resumed, schedule, tmp_path, "data")
    assert trainer.progress.steps == 6
    assert trainer.run().examples == 40
    assert torch.equal(resumed.network[1].weight, whole.network[1].weight)
    with pytest.raises(gistfit.OptionError, match="a run with other data"):
        Trainer(Line(), schedule, tmp_path, "other data")


def test_a_time_limit_ends_an_endless_run(tmp_path):
    progress = Trainer(Line(), Schedule(epochs=math.inf, minutes=0.002), tmp_path, "data").run()
    assert progress.seconds >= 0.12
    assert (tmp_path / "checkpoint.pt").exists()


def test_the_published_rate():
    factors = [rate_factor(PUBLISHED_SCHEDULE, step, 0) for step in (5000, 10_000, 40_000)]
    assert factors == [0.5, 1, 0.5]


@pytest.mark.parametrize("room", [2, 5, 8, 30])
def test_log_z_and_its_gradient_match_brute_force(room):
    costs = np.array([0, 2, 3, 9, 2, 0])
    scores = 3 * torch.randn(6, 6, 2, dtype=torch.float64, generator=torch.manual_seed(room))
    scores.requires_grad_()
    chains = []
    for picks in itertools.product((None, 0, 1), repeat=4):
        nodes = [node for node, joint in enumerate(picks, 1) if joint is not None]
        joints = [joint for joint in picks if joint is not None]
        if nodes and joints[0] == 0 and costs[nodes].sum() + sum(joints) <= room:
            chains.append(scores[[0, *nodes], [*nodes, 5], [*joints, 0]].sum())
    expected, found = torch.stack(chains).logsumexp(0), log_partition(scores, costs, room)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(z, scores) for z in (found, expected)))
    assert log_partition(scores, costs, 1) is None


def test_a_summary_becomes_the_chain_with_fewest_jumps_or_else_rewards():
    source = Source("The cat saw the dog, then the dog ran.")
    passage = Passage.of(source, source.sentences)
    assert find_chain(passage, words_of("The dog ran")) == [(7, SPACE), (8, SPACE), (9, SPACE)]
    assert find_chain(passage, words_of("Cat saw, ran")) == [(2, SPACE), (3, SPACE), (9, COMMA)]
    assert find_chain(passage, words_of("Dogs saw cats")) is None
    rewards = overlap_rewards(passage, words_of("Cats saw birds"))
    assert rewards[2, 3] > rewards[1, 3] > 0 > rewards[3, 4]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["compress", "--published"], "--published is only for nacc"),
        (["nacc", "--favour-lead"], "--favour-lead is only for --unsupervised"),
        (["nacc", "--minutes", "0"], "must be a number above 0"),
        (["nacc", "--init", shipped("compress")], "holds a compress model, not nacc"),
        (["nacc", "--base", "."], "as a BERT-like encoder"),
        (["nacc", "-o", shipped("nacc")], "already holds a gistfit.json"),
    ],
)
def test_a_bad_job_gets_one_line(command, jsonl, tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    status, _, err = command("train", flags[0], jsonl(stories()), "-o", "model", *flags[1:])
    assert (status, err.count("\n")) == (2, 1)
    assert cause in err


def test_rejected_summaries_lose_and_a_parse_is_learnt(command, base, jsonl, tmp_path):
    def row(story):
        text, (animal, verb, things) = story["text"], story["summary"].split()
        head = text.index(verb)
        arcs = [[text.index(f" {animal} ") + 1, head, "nsubj"], [head, head, "ROOT"]]
        arcs.append([text.index(things), head, "dobj"])
        # The two summaries pull equally, so only the rejection can decide between them.
        summaries = [f"{animal} {verb} {things}", f"the {animal} {verb}"]
        return {"text": text, "summaries": summaries, "rejected": summaries[1:], "arcs": arcs}

    data, model = jsonl([row(story) for story in stories()]), tmp_path / "model"
    status, _, err = command("train", "compress", data, "-o", model, "--base", base, *QUICK)
    assert status == 0, err
    result = gistfit.summarize(UNSEEN, 13, model=model)
    assert (result.text.lower(), result.confidence) == ("owl sold hats", None)
    source = Source(UNSEEN)
    passage = Passage.of(source, source.sentences)
    _, parse = LinkScorer(ModelFolder(model)).read(passage)
    node = {word.text: number for number, word in enumerate(passage.words, 1)}
    assert parse.heads[[node["owl"], node["hats"]]].argmax(1).tolist() == [node["sold"]] * 2
