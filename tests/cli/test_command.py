import json
import subprocess
import sys

import pytest
from samples import FERRY

import gistfit


def test_text_file_and_standard_input_agree(process, command, tmp_path):
    expected = gistfit.summarize(FERRY, 60).text + "\n"
    flags = ["--max", 60, "--review-below", 0]
    piped = process(*flags, stdin=FERRY.encode() + b"\n")
    assert (piped.returncode, piped.stdout.decode(), piped.stderr) == (0, expected, b"")
    assert command(*flags, "-t", FERRY) == (0, expected, "")
    path = tmp_path / "notice.txt"
    path.write_text(FERRY)
    assert command(path, *flags, path) == (0, 2 * expected, "")


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("Café at 1 pm.\n".encode(), []),
        ("\ufeffCafé at 1 pm.\r\n\r\n".encode(), []),
        ("Café at 1 pm.\r\n".encode("utf-16"), ["--encoding", "utf-16"]),
        ("Café at 1 pm.".encode("cp1252"), ["--encoding", "cp1252"]),
    ],
)
def test_a_file_as_people_save_it(command, tmp_path, content, flags):
    path = tmp_path / "note.txt"
    path.write_bytes(content)
    assert command("--max", 13, path, *flags) == (0, "Café at 1 pm.\n", "")


def test_json_holds_the_whole_result(command):
    assert json.loads(command("--max", 20, "--json", "-t", "Lunch at 1.")[1]) == {
        "text": "Lunch at 1.",
        "length": 11,
        "limit": 20,
        "unit": "chars",
        "engine": None,
        "how": "unchanged",
        "spans": [[0, 11]],
        "warnings": [],
        "notes": [],
        "confidence": None,
        "review": False,
        "title": None,
        "body": None,
    }


def test_options_reach_the_summarizer(command):
    flags = ["--engine", "nacc", "--decoder", "bucketed", "--force-length", "--bucket-size", 4]
    expected = gistfit.summarize(
        FERRY, 80, engine="nacc", decoder="bucketed", force_length=True, bucket_size=4
    )
    assert command("--max", 80, "-t", FERRY, *flags)[1] == expected.text + "\n"
    rungs = gistfit.ladder(FERRY, 60, style="sentence", min=30)
    flags = ["--ladder", "--style", "sentence", "--min", 30]
    assert command("--max", 60, "-t", FERRY, *flags)[1].splitlines() == [r.text for r in rungs]


def test_a_warning_goes_to_standard_error_and_strict_fails(command):
    assert command("--max", 3, "-t", FERRY) == (
        0,
        "\n",
        "gistfit: warning: nothing fits in 3 chars\n",
    )
    failed = command("--max", 3, "--strict", "-t", FERRY)
    assert failed == (1, "", "gistfit: error: nothing fits in 3 chars\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--max", "0", "-t", "x"], "max must be a whole number of at least 1, not 0"),
        (["--max", "-1", "-t", "x"], "not -1"),
        (["--max", "ten", "-t", "x"], "invalid int value: 'ten'"),
        (["--max", "9", "--review-below", "90", "-t", "x"], "a number from 0 to 1, not 90"),
        (["-t", "x"], "give a limit with --max"),
        (["--max", "9", "missing.txt"], "missing.txt: No such file"),
        (["--max", "9", "latin.txt"], "latin.txt is not UTF-8 text; name its encoding"),
        (["--max", "9", "binary.dat"], "binary.dat is binary"),
        (["--max", "9", "huge.txt"], "over the maximum of 5,000,000 characters"),
        (["--max", "9", "--encoding", "klingon", "-t", "x"], "unknown encoding 'klingon'"),
        (["--max", "9", "--model", "nowhere", "-t", "x"], "no model folder at nowhere"),
        (["--max", "9", "-t", "two", "words"], "either --text or files"),
    ],
)
def test_bad_input_gets_one_line(command, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "latin.txt").write_bytes("Café au lait".encode("cp1252"))
    (tmp_path / "binary.dat").write_bytes(b"\0\1\2")
    (tmp_path / "huge.txt").write_bytes(b"word\n" * 1_000_100)
    status, out, err = command(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_program_that_calls_main_keeps_its_collector():
    script = (
        "import gc; from gistfit.cli.main import main; before = gc.get_threshold()\n"
        "main(['count', '-t', 'Hello.']); assert gc.get_threshold() == before"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
