"""`gistfit --each-line`: one result for each line of a stream, as it arrives."""

import argparse
import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from typing import TextIO

from gistfit.cli.arguments import STANDARD_INPUT, tell
from gistfit.errors import EndpointError, FitError, GistfitError, InputError
from gistfit.files.decoding import open_text
from gistfit.files.plain import not_in_encoding, too_long
from gistfit.parallel import map_as_they_arrive
from gistfit.result import Result
from gistfit.summarizer import Summarizer
from gistfit.text.size import MAX_CHARACTERS


def answer_lines(summarizer: Summarizer, arguments: argparse.Namespace, *, is_slow: bool) -> int:
    """Return the exit status. A line that fails gets an empty answer, and the rest go on."""

    def answer(line: str) -> tuple[str, Result | GistfitError]:
        try:
            return line, summarizer.summarize(_checked(line), arguments.max)
        except (EndpointError, FitError, InputError) as error:
            return line, error

    status, lines = 0, _lines(arguments)
    # Ctrl-C waits for the lines that threads have begun, so a slow engine's are not given to any.
    answers = (answer(line) for line in lines) if is_slow else map_as_they_arrive(answer, lines)
    with closing(answers):
        for number, (line, outcome) in enumerate(answers, 1):
            if isinstance(outcome, GistfitError):
                print(json.dumps({"error": str(outcome)}) if arguments.json else "", flush=True)
                tell(f"line {number}: error: {outcome}")
                status = 1
            elif arguments.json:
                print(json.dumps(asdict(outcome), ensure_ascii=False), flush=True)
            else:
                print("\t".join(outcome.text.splitlines()), flush=True)
                for warning in outcome.warnings if line.strip() else ():
                    tell(f"line {number}: warning: {warning}")
    return status


def _lines(arguments: argparse.Namespace) -> Iterator[str]:
    for text in arguments.text:
        yield from text.split("\n")
    for name in [] if arguments.text else arguments.files or ["-"]:
        source = STANDARD_INPUT if name == "-" else name
        with open_text(source, arguments.encoding, "surrogateescape") as file:
            file.reconfigure(newline="\n")  # type: ignore[attr-defined]
            try:
                yield from _lines_in(file)
            except UnicodeError:  # Bytes under 128, as in damaged UTF-16, cannot be escaped.
                raise not_in_encoding(file, "standard input" if name == "-" else name) from None


def _lines_in(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_CHARACTERS + len("\r\n")):
        rest = line
        while rest and not rest.endswith("\n"):  # An overlong line is never held whole.
            rest = file.readline(MAX_CHARACTERS)
        yield line.removesuffix("\n").removesuffix("\r")


def _checked(line: str) -> str:
    if len(line) > MAX_CHARACTERS:
        raise too_long("the line")
    try:
        line.encode()
    except UnicodeEncodeError:
        raise InputError("the line is in another encoding; name it with --encoding") from None
    return line
