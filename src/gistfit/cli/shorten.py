"""`gistfit --max N`: shorten standard input, files or literal text."""

import json
import os
from dataclasses import asdict

from gistfit import __version__
from gistfit.cli.arguments import (
    STANDARD_INPUT,
    Parser,
    add_encoding,
    add_options,
    chosen_options,
    tell,
)
from gistfit.errors import InputError
from gistfit.limits.budget import Budget
from gistfit.pipeline import MAX_CHARACTERS
from gistfit.result import Result
from gistfit.summarizer import Summarizer

_EPILOG = """examples:
  gistfit --max 60 -t "The ferry to Holm Island is cancelled on Friday because ..."
  gistfit --max 155 --json article.html

other commands, each with its own --help:
  gistfit batch      shorten every row of a JSON Lines file
  gistfit train      train a model on your own texts
  gistfit evaluate   score engines and baselines with ROUGE
  gistfit curate     write the data that the dlc engine trains on
  gistfit calibrate  fit the curve from a dlc model's weight to its length"""


def run(argv: list[str]) -> int:
    parser = Parser("gistfit", "Shorten text to a hard length limit.", _EPILOG)
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="each gives one result (default: standard input)")
    add("-t", "--text", action="append", default=[], help="literal text instead of a file")
    add("--max", type=int, required=True, metavar="N", help="the limit, in characters")
    add("--json", action="store_true", help="print the whole result, one JSON object a line")
    add("--ladder", action="store_true", help="print every distinct summary up to the limit")
    add_options(parser)
    add_encoding(parser)
    add("--version", action="version", version=f"gistfit {__version__}")
    arguments = parser.parse_intermixed_args(argv)
    if arguments.text and arguments.files:
        parser.error("give either --text or files; put quotation marks around a text with spaces")
    summarizer = Summarizer(**chosen_options(arguments))
    Budget.checked(arguments.max, arguments.min)
    if not (arguments.text or arguments.files) and os.isatty(STANDARD_INPUT):
        parser.error("give a file, --text, or text on standard input")

    texts = arguments.text or [_read(name, arguments.encoding) for name in arguments.files or ["-"]]
    if not arguments.ladder:
        for result in summarizer.many(texts, arguments.max):
            _print(result, arguments.json)
        return 0
    for text in texts:
        rungs = summarizer.ladder(text, arguments.max)
        if not rungs:
            tell(f"warning: no finished text fits in {arguments.max} chars")
        for rung in rungs:
            _print(rung, arguments.json)
    return 0


def _read(name: str, encoding: str) -> str:
    """A file's text without its final line ends, which are no part of what must fit."""
    source, label = (STANDARD_INPUT, "standard input") if name == "-" else (name, name)
    try:
        with open(source, encoding=encoding, newline="", closefd=name != "-") as file:
            text = file.read(MAX_CHARACTERS + 3)
    except UnicodeError:
        expected = encoding.removesuffix("-sig").upper()
        raise InputError(
            f"{label} is not {expected} text; name its encoding with --encoding"
        ) from None
    if "\0" in text:
        raise InputError(f"{label} is binary or UTF-16; for UTF-16, add --encoding utf-16")
    return text if len(text) > MAX_CHARACTERS + 2 else text.rstrip("\r\n")


def _print(result: Result, as_json: bool) -> None:
    if as_json:
        print(json.dumps(asdict(result), ensure_ascii=False))
        return
    print(result.text)
    for warning in result.warnings:
        tell(f"warning: {warning}")
