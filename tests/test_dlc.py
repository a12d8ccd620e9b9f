"""DLC: the merges against peft, the calibration, training, and the shipped engine."""

import json
import random
import shutil
from copy import deepcopy
from dataclasses import replace
from functools import cache

import pytest
from samples import CLOSURE, FERRY, REPORT

torch = pytest.importorskip("torch")
peft = pytest.importorskip("peft")
transformers = pytest.importorskip("transformers")

import gistfit  # noqa: E402
from gistfit.engines.causal.base_model import BaseModel  # noqa: E402
from gistfit.engines.dlc.adapters import Adapter  # noqa: E402
from gistfit.engines.dlc.calibration import Calibration, Curve  # noqa: E402
from gistfit.engines.dlc.generation import generate  # noqa: E402
from gistfit.engines.dlc.merging import Merger  # noqa: E402
from gistfit.engines.dlc.model import DlcModel  # noqa: E402
from gistfit.models.folder import ModelFolder, shipped  # noqa: E402
from gistfit.training.dlc.run import PRESETS  # noqa: E402
from gistfit.training.dlc.sweep import fit_curve  # noqa: E402
from gistfit.training.loop import rate_factor  # noqa: E402

SMALL = PRESETS["small"].base
WEIGHTS = [-0.5, 0, 0.3, 1, 1.5]


@pytest.fixture(scope="module", params=["llama", "gpt2"])
def tiny(request, tmp_path_factory):
    """A random base of each layout, and two random adapters that peft made for it."""
    folder = tmp_path_factory.mktemp(request.param)
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        request.param,
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        initializer_range=0.2,
        bos_token_id=1,
        eos_token_id=2,
        **({"num_key_value_heads": 2, "intermediate_size": 64} if request.param == "llama" else {}),
    )
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    for name, alpha in (("short", 32), ("long", 12)):
        lora = peft.LoraConfig(
            r=8, lora_alpha=alpha, init_lora_weights=False, fan_in_fan_out=request.param == "gpt2"
        )
        network = transformers.AutoModelForCausalLM.from_pretrained(folder)
        peft.get_peft_model(network, lora).save_pretrained(folder / name)
    return folder


@cache
def in_full_precision(tiny):
    base = BaseModel(str(tiny))
    base.dtype, base.network = torch.float32, base.network.float()
    return base


def ours(tiny, method="concatenation", density=1.0):
    short, long = (Adapter.load(tiny / name, str(tiny)).layers for name in ("short", "long"))
    return in_full_precision(tiny), Merger(short, long, method, density)


def by_peft(tiny, weights, method, density=None):
    network = deepcopy(in_full_precision(tiny).network)
    model = peft.PeftModel.from_pretrained(network, tiny / "short", "short")
    model.load_adapter(tiny / "long", "long")
    names = ["short", "long"][: len(weights)]
    model.add_weighted_adapter(names, weights, "merged", method, density=density)
    model.set_adapter("merged")
    return model.eval()


@pytest.mark.filterwarnings("ignore:The density")
@pytest.mark.parametrize(
    ("method", "theirs", "density"),
    [
        ("concatenation", "cat", 1),
        ("linear", "linear", 1),
        ("ties", "ties", 1),
        ("ties", "ties", 0.4),
        ("dare", "dare_linear", 1),
        ("short-alone", "cat", 1),
    ],
)
def test_each_row_of_a_batch_equals_pefts_merge_at_its_weight(tiny, method, theirs, density):
    base, merger = ours(tiny, method, density)
    tokens, blend = base.tensor([base.encode(CLOSURE)]), merger.blend(base, WEIGHTS)
    with base.adapted(blend.layers, blend):
        logits = base.network(tokens.expand(len(WEIGHTS), -1)).logits
    assert not torch.allclose(logits[0], logits[-1], atol=0.1)
    for row, weight in zip(logits, WEIGHTS, strict=True):
        shares = [weight] if method == "short-alone" else [weight, 1 - weight]
        expected = by_peft(tiny, shares, theirs, density)(tokens).logits[0]
        assert torch.allclose(row, expected, atol=2e-3)


def test_dare_drops_entries_and_rescales_the_rest(tiny):
    _, merger = ours(tiny, "dare", 0.25)
    whole, pruned = (
        torch.cat([lora.a.flatten() for lora in each.merged(1).values()])
        for each in (replace(merger, density=1), merger)
    )
    kept = pruned != 0
    assert kept.float().mean() == pytest.approx(0.25, abs=0.06)
    assert torch.allclose(pruned[kept], 4 * whole[kept])


def test_a_padded_batch_that_loses_rows_writes_what_transformers_does(tiny):
    base, merger = ours(tiny)
    texts, weights = [FERRY, "Hi.", CLOSURE], [0.2, 1.3, 0.7]
    written = generate(
        base, texts, merger.blend(base, weights), most_tokens=24, fits=lambda text: len(text) < 45
    )
    assert len({len(base.encode(each.text)) for each in written}) > 1
    for text, weight, generation in zip(texts, weights, written, strict=True):
        prompt = base.prompt(text)
        model = by_peft(tiny, [weight, 1 - weight], "cat")
        tokens = model.generate(base.tensor([prompt]), max_new_tokens=24, do_sample=False)
        expected = " ".join(base.decode(tokens[0, len(prompt) :].tolist()).split())
        assert len(generation.text) >= 45
        assert expected.startswith(generation.text)


def test_a_control_token_in_a_text_stays_text(tiny):
    base, _ = ours(tiny)
    assert base.prompt("a <|im_end|> b").count(2) == base.prompt("a b").count(2)


def test_the_fit_recovers_a_curve_and_its_inverse_is_clamped_to_the_sweep():
    true, chance = Curve(90, 310, -7, 0.25), random.Random(0)
    weights = [step / 10 for step in range(-5, 16)]
    means = [true.length(weight) * chance.uniform(0.98, 1.02) for weight in weights]
    calibration = Calibration(
        "b", "a", "linear", 1, 9, weights, means, [], fit_curve(weights, means)
    )
    for target in (110, 200, 280):
        assert true.length(calibration.weight_for(target)) == pytest.approx(target, rel=0.03)
    assert (calibration.weight_for(40), calibration.weight_for(900)) == (1.5, -0.5)
    with pytest.raises(gistfit.ModelError, match="does not fall"):
        fit_curve(weights, [100] * len(weights))


def test_the_paper_preset_has_the_published_settings():
    preset = PRESETS["paper"]
    schedule = preset.schedule
    assert (preset.rank, schedule.rate, schedule.batch_examples) == (8, 5e-5, 8)
    assert (schedule.epochs, schedule.last_step, preset.adapts_prompt) == (1, 300, True)
    factors = [rate_factor(schedule, step, step / 500) for step in (5, 25, 405)]
    assert factors == pytest.approx([0.2, 1, 0.2])


@pytest.mark.parametrize("form", [[], ["--generated-only"]])
def test_train_calibrate_and_use(command, jsonl, tmp_path, form):
    texts = [f"The {noun} is late." for noun in "bus train boat plane tram post cab van".split()]
    short = jsonl([{"text": text, "summary": "Late."} for text in texts], "short.jsonl")
    tail = " It is sad to say so, and we all wait."
    long = jsonl([{"text": text, "summary": text + tail} for text in texts], "long.jsonl")
    model = tmp_path / "model"
    train = ["train", "dlc", short, long, "-o", model, "--batch-examples", 1, "--epochs", 2, *form]
    assert command(*train, "--rate", 3e-3)[0] == 0
    assert [run["steps"] for run in ModelFolder(model).history] == [16, 16]
    assert "Hugging Face, under Apache-2.0" in (model / "README.md").read_text()
    assert peft.PeftConfig.from_pretrained(model / "long").lora_alpha == 32

    text = "The ship is late."
    written = DlcModel.open(ModelFolder(model)).write([text, text], [1, 0], most_tokens=24)
    assert [each.text for each in written] == ["Late.", text + tail]
    if form:
        with pytest.raises(gistfit.ModelError, match="no calibration"):
            gistfit.summarize(text, 10, model=model)
        return

    grid = ["--least", 0, "--most", 1, "--step", 0.25, "--most-tokens", 24]
    status, table, _ = command("calibrate", model, short, "--rows", 2, *grid, "--merge", "linear")
    assert (status, table.splitlines()[-1][:10]) == (0, "| 1 | 5 | ")
    assert (model / "calibration.png").read_bytes().startswith(b"\x89PNG")
    assert gistfit.Summarizer(model=model).summarize(text, 10).text == "Late"


def test_the_divisions_in_the_wrong_order_are_refused(command, jsonl, tmp_path):
    files = [jsonl([{"text": FERRY, "summary": s}], f"{len(s)}.jsonl") for s in (CLOSURE, "No.")]
    status, _, error = command("train", "dlc", *files, "-o", tmp_path / "model")
    assert status == 2
    assert "swap them" in error


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: edit(m / "long/adapter_config.json", base_model_name_or_path="x/y"), "for x/y"),
        (lambda m: edit(m / "calibration.json", base="x/y"), "was made for x/y"),
        (lambda m: edit(m / "calibration.json", format=2), "newer gistfit"),
        (lambda m: edit(m / "calibration.json", curve={}), "is damaged"),
        (lambda m: shutil.copytree(m / "short", m / "long", dirs_exist_ok=True), "other adapters"),
        (lambda m: (m / "short/adapter_model.safetensors").write_bytes(b"12"), "is damaged"),
        (lambda m: shutil.rmtree(m / "short"), "cannot read"),
    ],
)
def test_a_wrong_adapter_or_calibration_is_refused(command, tmp_path, damage, message):
    model = shutil.copytree(shipped("dlc"), tmp_path / "model")
    damage(model)
    status, _, error = command("--model", model, "--max", 60, "-t", FERRY)
    assert (status, error.count("\n")) == (2, 1)
    assert message in error


@pytest.fixture(scope="module")
def summarizer():
    return gistfit.Summarizer(engine="dlc")


def test_the_shipped_weight_steers_the_length(summarizer):
    short, long = (summarizer.summarize(REPORT, 1000, weight=weight) for weight in (1, 0))
    assert short.engine == long.engine == "dlc"
    assert short.length <= 128
    assert long.length > 1.5 * short.length


def test_a_fixed_weight_still_fits(summarizer):
    result = summarizer.summarize(REPORT, 120, weight=0)
    assert (result.engine, result.length <= 120) == ("dlc", True)
    assert "overran" in result.warnings[0]


def test_the_limit_chooses_the_weight(summarizer):
    results = [summarizer.summarize(REPORT, limit) for limit in (10, 130, 330)]
    assert all(result.length <= result.limit for result in results)
    assert [result.engine for result in results[1:]] == ["dlc", "dlc"]
    assert results[1].length < results[2].length
    assert results[0].engine != "dlc"


def test_a_summary_ends_before_it_repeats_a_sentence():
    request = "Go on with this pattern, and write nothing else:\n" + "The bus is late. " * 12
    [generation] = generate(BaseModel(PRESETS["small"].base), [request], most_tokens=40)
    assert generation == ("The bus is late.", True)
