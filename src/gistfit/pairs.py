"""Reading texts and their summaries, for training and evaluation."""

import csv
import gzip
import json
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any, TextIO

from gistfit.errors import InputError
from gistfit.pipeline import MAX_CHARACTERS

_LIMIT = re.compile(r"([1-9][0-9]{0,8})(?:\.0+)?")

Arc = tuple[int, int, str]  # Where a token starts, where its head starts, and their relation.


@dataclass(frozen=True, slots=True)
class Pair:
    """A text, its summaries (none for a bare text), and the limit of each, if known.

    For `compress` it may also have faulty summaries, and a dependency parse of the text.
    """

    text: str
    summaries: tuple[str, ...] = ()
    limits: tuple[int, ...] = ()
    rejected: tuple[str, ...] = ()
    arcs: tuple[Arc, ...] = ()


@dataclass(frozen=True)
class Columns:
    """Where a row holds its text and its summaries. Names match in any letter case."""

    text: str = "text"
    summaries: tuple[str, ...] = ("summary", "summaries")


def read_pairs(
    path: Path, columns: Columns, *, paired: bool = True, keep_blank: bool = False
) -> list[Pair]:
    """Read a UTF-8 file of JSON Lines, CSV or TSV, or bare texts one to a line (.txt).

    It may be gzipped. Unless `keep_blank`, rows with no text are skipped, and if `paired`, so are
    rows with no summary.
    """
    names = [columns.text, *(columns.summaries if paired else ())]
    found: dict[str, None] = {}
    pairs = []
    try:
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            for where, row in _rows(file, path, columns):
                found |= dict.fromkeys(row)
                if any(value not in (None, "") for value in row.values()):
                    pairs.append(_pair(row, columns, paired, f"{path}, line {where}"))
                elif keep_blank and row.get(_name(columns.text)) == "" and len(row) == 1:
                    pairs.append(Pair(""))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except (gzip.BadGzipFile, zlib.error, EOFError, csv.Error) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    usable = [pair for pair in pairs if pair.text and (pair.summaries or not paired)]
    if not usable:
        wanted = f'"{names[0]}"' + (
            " and " + " or ".join(f'"{n}"' for n in names[1:]) if paired else ""
        )
        listed = ", ".join(found) or "none"
        raise InputError(f"no row of {path} has {wanted}; its columns are: {listed}")
    return pairs if keep_blank else usable


def _rows(file: TextIO, path: Path, columns: Columns) -> Iterator[tuple[int, dict[str, Any]]]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".csv", ".tsv"):
        yield from _table_rows(file, columns)
        return
    for number, line in enumerate(file, 1):
        if suffix == ".txt":
            yield number, {_name(columns.text): line.strip()}
        elif line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{path}, line {number}: not valid JSON ({error})") from error
            if not isinstance(row, dict):
                raise InputError(f"{path}, line {number}: not a JSON object")
            yield number, {_name(name): value for name, value in row.items()}


def _table_rows(file: TextIO, columns: Columns) -> Iterator[tuple[int, dict[str, Any]]]:
    """The header is the first line that names the text column, which also tells the separator."""
    csv.field_size_limit(MAX_CHARACTERS)
    first: list[str] = []
    for number, line in enumerate(file, 1):
        for separator in ",;\t|":
            header = [_name(cell) for cell in next(csv.reader([line], delimiter=separator), [])]
            first = first or header
            if _name(columns.text) in header:
                yield number, dict.fromkeys(header)
                yield from _table_body(file, separator, header, number)
                return
    yield 1, dict.fromkeys(first)


def _table_body(
    file: TextIO, separator: str, header: list[str], lines_read: int
) -> Iterator[tuple[int, dict[str, Any]]]:
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise csv.Error("it has more cells than the header")
            if [_name(cell) for cell in cells] != header:
                yield lines_read + reader.line_num, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise csv.Error(f"line {lines_read + reader.line_num}: {error}") from error


def _pair(row: dict[str, Any], columns: Columns, paired: bool, where: str) -> Pair:
    [text, *others] = _strings(row.get(_name(columns.text)), where, columns.text) or [""]
    if others:
        raise InputError(f'{where}: "{columns.text}" must be one string')
    if not paired:
        return Pair(text)
    summaries: list[str] = []
    limits: list[int] = []
    given = row.get("limits", row.get("max"))
    for name in columns.summaries:
        strings = _strings(row.get(_name(name)), where, name)
        summaries += filter(None, strings)
        if any(strings) and given not in (None, ""):
            limits += compress(_limits(given, len(strings), where), strings)
    rejected = tuple(filter(None, _strings(row.get("rejected"), where, "rejected")))
    return Pair(text, tuple(summaries), tuple(limits), rejected, _arcs(row.get("arcs"), where))


def _arcs(given: Any, where: str) -> tuple[Arc, ...]:
    try:
        return tuple((int(start), int(head), sys.intern(role)) for start, head, role in given or ())
    except (TypeError, ValueError, OverflowError):
        raise InputError(f'{where}: "arcs" must be a list of [start, head, relation]') from None


def _strings(value: object, where: str, name: str) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str | None) for each in values):
        raise InputError(f'{where}: "{name}" must be text, not {json.dumps(value)[:40]}')
    return [str(each or "").replace("\r\n", "\n").strip() for each in values]


def _limits(given: object, count: int, where: str) -> list[int]:
    values = given if isinstance(given, list) else [given] * count
    limits = [int(match[1]) for each in values if (match := _LIMIT.fullmatch(str(each).strip()))]
    if not len(limits) == len(values) == count:
        shown = repr(given)[:40]
        raise InputError(f"{where}: each summary's limit must be a whole number, not {shown}")
    return limits


def _name(column: str) -> str:
    return column.strip().lower()
