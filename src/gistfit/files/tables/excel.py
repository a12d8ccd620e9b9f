"""Excel workbooks. The written cells are spliced into one sheet, and all else is copied."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from gistfit.caching import cached_property
from gistfit.errors import InputError
from gistfit.files.tables.base import Edits, Layout, Reading, Row, positions
from gistfit.files.tables.columns import find
from gistfit.files.tables.header import ROWS_SEARCHED, Header, find_header, no_header
from gistfit.files.tables.sheet_splices import row_splices, widened
from gistfit.files.tables.sheet_values import ShownValues
from gistfit.files.tables.sheet_xml import (
    LAST_COLUMN,
    Area,
    SheetCell,
    SheetReader,
    SheetRow,
)
from gistfit.files.tables.workbook import Sheet, Splice, Workbook

_FORMULA, _MERGED = "a formula", "a merged cell"
_RANGE = re.compile(b"mergeCell|array|dataTable")  # A sheet with none of these has no ranges.


class _Extent(NamedTuple):
    used_columns: set[int]
    merges: list[Area]
    arrays: list[Area]


class ExcelTable:
    def __init__(self, path: Path, reading: Reading, wanted: Collection[str]) -> None:
        self._book = Workbook(path)
        self._values = ShownValues(self._book)
        headers = {
            sheet: header
            for sheet in _eligible(self._book.sheets, reading.sheet)
            if (header := self._find_header(sheet, wanted, reading.header_row))
        }
        if not headers:
            raise no_header(reading.header_row)
        sheet = max(headers, key=lambda each: (headers[each].matches, bool(headers[each].rival)))
        headers[sheet].check(wanted)
        self._part, self._header_row = sheet.part, headers[sheet].number
        self.header = headers[sheet].names
        may_have_ranges = self._book.holds(self._part, _RANGE)
        self._merges = self._extent.merges if may_have_ranges else []
        self._arrays = self._extent.arrays if may_have_ranges else []

    def rows(self, columns: Collection[str]) -> Iterator[Row]:
        places = {name: at + 1 for name, at in positions(self.header, columns).items()}
        merged = {at: _Ranges(_covered(self._merges, at)) for at in places.values()}
        spilled = {at: _Ranges(_within(self._arrays, at)) for at in places.values()}
        with self._book.open(self._part) as file:
            for row in filter(self._is_data, SheetReader(file)):
                by_column = {cell.column: cell for cell in row.cells}
                cells = {name: by_column[at] for name, at in places.items() if at in by_column}
                locked = {name: _MERGED for name, at in places.items() if row.number in merged[at]}
                locked |= {
                    name: _FORMULA for name, at in places.items() if row.number in spilled[at]
                }
                locked |= {name: _FORMULA for name, cell in cells.items() if cell.has_formula}
                yield Row(
                    row.number,
                    {name: self._values.text(cell) for name, cell in cells.items()},
                    locked=locked,
                    uncalculated=[name for name, cell in cells.items() if _is_uncalculated(cell)],
                )

    def write(self, edits: Iterator[Edits], layout: Layout, output: BinaryIO) -> None:
        # A formula such as =LEN(B2) would go on showing its result for the old value.
        splices = self._book.recalculation() if layout.filled else {}
        self._book.copy({**splices, self._part: self._splices(edits, layout)}, output)

    @cached_property
    def _extent(self) -> _Extent:
        """The used columns and the ranges. Finding them takes a pass, which few runs need."""
        with self._book.open(self._part) as file:
            reader = SheetReader(file)
            rows = (row for row in reader if row.number >= self._header_row)
            used = {c.column for r in rows for c in r.cells if c.stored or c.has_formula}
        return _Extent(used, reader.merges, reader.arrays)

    def _splices(self, edits: Iterator[Edits], layout: Layout) -> Iterator[Splice]:
        added = dict(zip(layout.added, self._free_columns(len(layout.added)), strict=True))
        places = added | {n: at + 1 for n, at in positions(self.header, layout.filled).items()}
        with self._book.open(self._part) as file:
            reader = SheetReader(file)
            for row in reader:
                if row.number == self._header_row:
                    style = [cell.style for cell in row.cells if cell.stored][-1]
                    yield from widened(reader, row.prefix, max(added.values(), default=0))
                    yield from row_splices(reader, row, {v: k for k, v in added.items()}, style)
                elif self._is_data(row):
                    values = {places[name]: value for name, value in next(edits).items()}
                    yield from row_splices(reader, row, values)

    def _free_columns(self, count: int) -> list[int]:
        """The first columns after the header that hold nothing, and that no range reaches into."""
        areas = (area for area in self._merges + self._arrays if area.bottom >= self._header_row)
        ranges = _Ranges((area.left, area.right) for area in areas)
        after = range(len(self.header) + 1, LAST_COLUMN + 1)
        unused = (at for at in after if not (at in self._extent.used_columns or at in ranges))
        free = list(islice(unused, count))
        if len(free) < count:
            raise InputError("the sheet has no free column to add; fill one with --into")
        return free

    def _is_data(self, row: SheetRow) -> bool:
        return row.number > self._header_row and any(
            _is_uncalculated(cell) or not self._values.is_blank(cell) for cell in row.cells
        )

    def _find_header(
        self, sheet: Sheet, wanted: Collection[str], given: int | None
    ) -> Header | None:
        head = {}
        with self._book.open(sheet.part) as file:
            for row in SheetReader(file):
                texts = {
                    cell.column: text for cell in row.cells if (text := self._values.text(cell))
                }
                if texts and row.number >= (given or 1):
                    head[row.number] = [texts.get(at + 1, "") for at in range(max(texts))]
                if len(head) == ROWS_SEARCHED:
                    break
        return find_header(head, wanted, given)


class _Ranges:
    """The numbers within some ranges, each given by its first number and its last."""

    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        self._firsts: list[int] = []
        self._reaches = [0]
        for first, last in sorted(ranges):
            self._firsts.append(first)
            self._reaches.append(max(last, self._reaches[-1]))

    def __contains__(self, number: int) -> bool:
        return self._reaches[bisect_right(self._firsts, number)] >= number


def _within(areas: list[Area], column: int) -> Iterator[tuple[int, int]]:
    return ((area.top, area.bottom) for area in areas if area.left <= column <= area.right)


def _covered(merges: list[Area], column: int) -> Iterator[tuple[int, int]]:
    """The rows of this column that a merge hides: all but its first cell."""
    within = (area for area in merges if area.left <= column <= area.right)
    return ((area.top + (area.left == column), area.bottom) for area in within)


def _is_uncalculated(cell: SheetCell) -> bool:
    """Whether it is a formula that a program wrote, and that no spreadsheet has worked out."""
    return cell.has_formula and not cell.stored and cell.kind != "str"


def _eligible(sheets: list[Sheet], title: str | None) -> list[Sheet]:
    """The sheet with this title, or without one, every visible sheet."""
    if title is None:
        return [sheet for sheet in sheets if sheet.is_visible]
    titles = [sheet.title for sheet in sheets]
    if (found := find(title, titles)) is None:
        raise InputError(f'there is no sheet "{title}"; the sheets are: {", ".join(titles)}')
    return [sheets[titles.index(found)]]
