"""The copy of a table that a review works from. Saving writes this copy, with the new cells."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from gistfit.batch.rows.plan import Plan, Target
from gistfit.batch.rows.sources import has_source, source_of
from gistfit.batch.rows.templates import filled
from gistfit.caching import cached_property
from gistfit.errors import InputError
from gistfit.files.tables.base import Layout, Reading, Row, Table, as_text
from gistfit.files.tables.columns import Cells, cell, is_blank
from gistfit.files.tables.opening import open_table
from gistfit.options import Keywords
from gistfit.review.store import Entry

_MOST_ROWS = 250_000  # A browser cannot scroll a longer list.
_MOST_COLUMNS = 1000
_LONGEST_LABEL = 120
_ROW_OPTIONS = ("about", "keep", "prefix", "suffix", "markup")


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass
class Snapshot:
    """`wanted` are the columns that tell the table's sheet and header."""

    path: Path
    reading: Reading
    wanted: list[str]

    @cached_property
    def table(self) -> Table:
        return open_table(self.path, self.reading, self.wanted)

    def describe(self) -> list[dict[str, Any]]:
        """Each column's name, with its first value and the length of its longest."""
        names = self.table.header or (name for row in self._rows([]) for name in row.cells)
        columns: dict[str, dict[str, Any]] = {
            name: {"name": name, "example": "", "longest": 0} for name in names if name
        }
        if len(columns) > _MOST_COLUMNS:
            raise InputError(f"the table has over {_MOST_COLUMNS:,} columns")
        for row in self._rows(list(columns)):
            for name, value in row.cells.items():
                if (column := columns.get(name)) and not is_blank(value):
                    text = as_text(value)
                    column["example"] = column["example"] or text[:_LONGEST_LABEL]
                    column["longest"] = max(column["longest"], len(text))
        if not any(column["longest"] for column in columns.values()):
            raise InputError("the table has no rows that can be read")
        return list(columns.values())

    def entries(self, plan: Plan, others: list[str]) -> Iterator[Entry]:
        """`others` are the columns not under review. The first, as a rule a key, names a row."""
        (target,) = plan.targets
        key_column = others[0] if others else None
        for row in self.table.rows([*plan.read_columns, *others]):
            original = as_text(cell(row.cells, target.name))
            key = as_text(cell(row.cells, key_column))
            source, options = row_source(target, row.cells)
            marks = [key, source if target.source != target.name or not key else ""]
            label = options.get("about") or ("" if key == source else key)
            own = {name: value for name, value in options.items() if name in _ROW_OPTIONS}
            locked = cell(row.locked, target.name)
            yield Entry(
                row.number,
                _hash_of(marks),
                _hash_of([as_text(row.cells.get(name)) for name in others]),
                json.dumps(own) if own else "{}",
                source or original,
                label[:_LONGEST_LABEL],
                original,
                row.error or (f"the cell is {locked}, which is left as it is" if locked else ""),
            )

    def write(
        self, changes: Mapping[str, Mapping[int, str]], added: list[str], output: BinaryIO
    ) -> None:
        """Write the table with these cells, each given by its column and its row's number."""
        filled_columns = [name for name, cells in changes.items() if cells and name not in added]
        edits = (
            {name: cells[row.number] for name, cells in changes.items() if row.number in cells}
            for row in self.table.rows([*changes, *(self.table.header or ())[:1]])
        )
        self.table.write(edits, Layout(dict.fromkeys(added, str), filled_columns), output)

    def _rows(self, columns: list[str]) -> Iterator[Row]:
        for at, row in enumerate(self.table.rows(columns)):
            if at == _MOST_ROWS:
                raise InputError(f"the table has over {_MOST_ROWS:,} rows; review it in parts")
            yield row


def _hash_of(texts: list[str]) -> str:
    return hashlib.blake2b(json.dumps(texts).encode(), digest_size=16).hexdigest()


def row_source(target: Target, cells: Cells) -> tuple[str, Keywords]:
    """A row's text, and its own options. A row that has no text says why when it is judged."""
    target = target.with_options(filled(target.options, cells))
    with suppress(InputError):
        if has_source(target, cells):
            return source_of(target, cells)
    return "", target.options
