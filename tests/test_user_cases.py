"""Faults that users of other summarizers report, run against the shipped model."""

import re
import subprocess
import sys

import pytest
from samples import CLOSURE, FERRY, REPORT, routine_log

import gistfit
from gistfit.text.defects import visible_defects


def terms(text):
    return set(re.findall(r"\w+", text.lower()))


def loaded_after(code):
    probe = f"import sys, gistfit\n{code}\nprint(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True)
    return set(done.stdout.split())


def test_a_summary_is_a_finished_thought():
    result = gistfit.summarize(FERRY, 60)
    assert (result.how, result.engine, result.warnings) == ("compressed", "compress", ())
    assert {"ferry", "holm", "island", "cancelled"} <= terms(result.text)
    assert 40 <= len(result.text) <= 60
    assert not visible_defects(result.text)


@pytest.mark.parametrize(
    "text",
    [
        "Otorhinolaryngologists recommend immunohistochemistry whenever nasopharyngeal "
        "abnormalities persist.",
        "We go to the zoo at six if it is dry and we do not if it is wet.",
    ],
)
def test_the_limit_is_in_characters_not_tokens(text):
    assert 15 <= len(gistfit.summarize(text, 50).text) <= 50


@pytest.mark.parametrize("engine", ["compress", "nacc"])
def test_no_limit_is_overrun(engine):
    for limit in range(10, 137):
        assert 0 < len(gistfit.summarize(FERRY, limit, engine=engine).text) <= limit


def test_more_room_brings_more_facts():
    facts = {"budget", "tax", "library", "cycle", "bin", "schools", "parking", "solar"}
    results = [gistfit.summarize(REPORT, limit) for limit in (100, 300, 600)]
    counts = [len(facts & terms(result.text)) for result in results]
    assert 1 <= counts[0] < counts[1] < counts[2]
    for result in results:
        sentences = result.text.split(". ")
        assert len(set(sentences)) == len(sentences)
        assert result.length >= 0.6 * result.limit


def test_a_minimum_is_met_or_its_miss_is_reported():
    assert gistfit.summarize(FERRY, 60, min=57).length >= 57
    missed = gistfit.summarize("Lunch moved.", 60, min=30)
    assert missed.text == "Lunch moved."
    assert missed.warnings == ("the result has 12 chars, under the minimum of 30",)


def test_small_limits():
    assert gistfit.summarize(FERRY, 15).text == "Ferry cancelled"
    assert gistfit.summarize(FERRY, 4).text != "Holm"
    nothing = gistfit.summarize(FERRY, 3)
    assert (nothing.text, nothing.how) == ("", "empty")
    assert nothing.warnings == ("nothing fits in 3 chars",)


def test_a_refused_limit_or_a_text_that_fits_loads_no_model():
    loaded = loaded_after(
        "assert gistfit.summarize('Lunch moved to 1 pm.', 160).how == 'unchanged'\n"
        f"for limit in (0, -1):\n try: gistfit.summarize({FERRY!r}, limit)\n"
        " except gistfit.OptionError: pass\n else: raise SystemExit(1)"
    )
    assert "gistfit.pipeline.steps" in loaded
    assert not {"onnxruntime", "numpy", "tokenizers"} & loaded


def test_a_batch_whose_rows_all_fit_loads_no_model(jsonl, tmp_path, monkeypatch):
    monkeypatch.setenv("GISTFIT_LANGUAGES", "0")
    table = jsonl([{"text": "Lunch moved to 1 pm."}, {"text": "The lift works again."}])
    arguments = ["batch", str(table), "-o", str(tmp_path / "out.jsonl"), "--max=60"]
    loaded = loaded_after(f"from gistfit.cli.main import main; assert main({arguments}) == 0")
    assert "gistfit.batch.running.workers" in loaded
    assert not {"onnxruntime", "numpy", "tokenizers"} & loaded


def test_plain_prose_loads_no_form_and_no_table():
    loaded = loaded_after(f"from gistfit.cli.main import main; main(['--max=60', '-t{FERRY}'])")
    assert "gistfit.pipeline.forms.choosing" in loaded
    unneeded = {"gistfit.pipeline.forms.outline", "gistfit.files.tables.opening"}
    assert not {*unneeded, "loky", "py3langid", "regex", "tomllib", "yaml"} & loaded


def test_both_engines_run_without_torch_or_a_network():
    loaded = loaded_after(
        "def refuse(event, _):\n if event.startswith('socket.'): raise SystemExit(event)\n"
        "sys.addaudithook(refuse)\n"
        f"for engine in ('compress', 'nacc'): gistfit.summarize({FERRY!r}, 60, engine=engine)"
    )
    assert "onnxruntime" in loaded
    assert not {"torch", "transformers", "huggingface_hub"} & loaded


@pytest.mark.parametrize("text", ["", " \n", "\f- 1 -\f- 2 -" * 40, "-=" * 200])
def test_no_content_gives_an_empty_result(text):
    result = gistfit.summarize(text, 100)
    assert (result.text, result.how, result.warnings) == ("", "empty", ("the text has no content",))


def test_real_text_never_gives_an_empty_result():
    short = gistfit.summarize("Pump failed. Tank is dry. Crew is out. Fix by noon.", 30)
    assert short.text.startswith("Pump failed")
    unpunctuated = re.sub(r"[.,]", "", REPORT.lower())[:700]
    result = gistfit.summarize(unpunctuated, 80)
    assert result.how == "compressed"
    assert 30 <= result.length <= 80


@pytest.mark.parametrize("place", [0, 200, 400])
def test_all_of_a_long_text_is_considered(place):
    lines = routine_log()
    lines.insert(place, CLOSURE)
    assert "plant will close" in gistfit.summarize("\n".join(lines), 80).text.lower()


def test_nacc_says_what_it_left_unread():
    [warning] = [w for w in gistfit.summarize(REPORT, 60, engine="nacc").warnings if "read" in w]
    assert re.fullmatch(r"nacc read only the first \d\d words", warning)


@pytest.mark.parametrize("engine", ["compress", "nacc"])
def test_very_long_input_ends_within_the_limit(engine):
    assert 0 < gistfit.summarize((REPORT + "\n") * 110, 30, engine=engine).length <= 30
    unbroken = gistfit.summarize("x" * 50_000, 30, engine=engine)
    assert (unbroken.text, unbroken.how) == ("x" * 30, "cut")


def test_abbreviations_and_decimals_stay_whole():
    text = (
        "Dr. Okafor of the U.S. office said sales rose 3.5% to $1.2 million, e.g. in St. Louis. "
        "Costs fell."
    )
    for style in ("headline", "sentence"):
        rungs = gistfit.ladder(text, 97, style=style)
        assert len(rungs) > 5
        for rung in rungs:
            assert not rung.text.endswith(("Dr.", "e.g.", "St.", "3."))
            assert set(re.findall(r"\S*\d[\d.]*\d%?", rung.text)) <= {"3.5%", "$1.2"}
            assert (
                ("$1.2" in rung.text) == ("$1.2 million" in rung.text) == ("million" in rung.text)
            )


@pytest.mark.parametrize("engine", ["compress", "nacc"])
def test_neighbours_do_not_change_a_result(engine):
    texts, limits = [REPORT * 2, FERRY, ""] * 4, [200, 60, 10] * 4
    together = list(gistfit.Summarizer(engine=engine).many(texts, limits, threads=4))
    alone = [gistfit.summarize(t, n, engine=engine) for t, n in zip(texts, limits, strict=True)]
    assert together == alone
