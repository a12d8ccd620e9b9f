"""`gistfit batch`."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from gistfit.batch.rows import FAILED, RowShortener
from gistfit.batch.run import run_batch
from gistfit.cli.arguments import (
    STANDARD_INPUT,
    Parser,
    add_encoding,
    add_options,
    chosen_options,
    count,
    tell,
)
from gistfit.errors import InputError, OptionError
from gistfit.limits.budget import Budget
from gistfit.summarizer import Summarizer

_OTHER_FORMATS = (".csv", ".tsv", ".xls", ".xlsx", ".parquet", ".gz", ".zip")


def run(argv: list[str]) -> int:
    parser = Parser("gistfit batch", "Add a summary to every row of a JSON Lines file.")
    add = parser.add_argument
    add("input", type=Path, help="one JSON object a line; - for standard input")
    add("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    add("--max", type=int, metavar="N", help="the limit for rows with no max of their own")
    add("--column", default="text", metavar="NAME", help="what to shorten (default: text)")
    add("--output-column", default="summary", metavar="NAME", help="default: summary")
    add("--status", action="store_true", help="add each row's status and warnings")
    add("--no-row-options", action="store_true", help="take a row's max or style for mere data")
    add("--threads", type=count, metavar="N", help="default: one for each core")
    add("--quiet", action="store_true", help="show no progress bar")
    add_options(parser)
    add_encoding(parser)
    arguments = parser.parse_args(argv)
    summarizer = Summarizer(**chosen_options(arguments))
    if arguments.max is not None:
        Budget.checked(arguments.max, arguments.min)
    shorten = RowShortener(
        summarizer,
        arguments.max,
        arguments.column,
        arguments.output_column,
        adds_status=arguments.status,
        reads_row_options=not arguments.no_row_options,
    )
    _check_paths(arguments.input, arguments.output)
    with (
        _reading(arguments.input, arguments.encoding) as lines,
        _writing(arguments.output) as output,
        tqdm(
            total=_count_rows(lines),
            unit=" rows",
            disable=arguments.quiet,
            mininterval=0.2 if sys.stderr.isatty() else 10,
        ) as bar,
    ):
        report = run_batch(lines, output, shorten, arguments.threads, bar.update)
    for line in report.lines():
        tell(line)
    return 1 if report.statuses[FAILED] else 0


def _check_paths(source: Path, output: Path | None) -> None:
    for path in (source, output):
        if path and path.suffix.lower() in _OTHER_FORMATS:
            raise OptionError(f"batch reads and writes JSON Lines, not {path.suffix} files")
    if output is None:
        return
    if output.is_dir() or not output.parent.is_dir():
        raise OptionError(f"cannot write {output}: it must be a file in a folder that exists")
    for path in (output, _partial(output)):
        if path.is_file() and source.exists() and path.samefile(source):
            raise OptionError(f"{path} is the input; choose another output")


def _partial(output: Path) -> Path:
    return output.resolve().with_name(output.name + ".partial")


@contextmanager
def _reading(path: Path, encoding: str) -> Iterator[TextIO]:
    """Bytes that do not decode are let through, so that they fail their own row alone."""
    is_piped = str(path) == "-"
    source = STANDARD_INPUT if is_piped else path
    try:
        with open(
            source, encoding=encoding, errors="surrogateescape", closefd=not is_piped
        ) as file:
            yield file
    except UnicodeError as error:
        raise InputError(f"cannot read {path} as {encoding}: {error}") from None


@contextmanager
def _writing(path: Path | None) -> Iterator[TextIO]:
    """An earlier output is replaced only by a whole new one."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    # /dev/stdout looks like a file when the shell has sent it to one.
    is_stream = path.parent.as_posix() in ("/dev", "/dev/fd") or path.is_fifo()
    target = path if is_stream else _partial(path)
    with target.open("a" if is_stream else "w", -1, "utf-8", "backslashreplace", "\n") as file:
        if not is_stream and path.exists():
            shutil.copymode(path, target)
        yield file
    if not is_stream:
        target.replace(path.resolve())


def _count_rows(file: TextIO) -> int | None:
    if not file.seekable():
        return None
    start = file.tell()
    rows = sum(1 for line in file if line.strip())
    file.seek(start)
    return rows
