"""CSV and TSV. A row is written back to the letter, its quotes and line end included."""

import codecs
import csv
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from gistfit.errors import InputError
from gistfit.files.decoding import open_encoded
from gistfit.files.tables.base import Edits, Layout, Reading, Row, as_text, positions
from gistfit.files.tables.header import ROWS_SEARCHED, Header, find_header, no_header
from gistfit.files.tables.stray_quotes import swallowed_rows

_SEPARATORS = ",;\t|"
_NEEDS_QUOTES = re.compile('["\r\n]')
_LONGEST_CELL = 2**31 - 1  # The csv module stops at 128 kB, which one page of HTML can pass.
_NAME_IT = "name its encoding with --encoding, such as cp1252 or utf-16-le"


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    codec: str = "utf-8"
    bom: bytes = b""
    has_quotes: bool = True
    is_spaced: bool = False  # As in: id, text

    def quoted(self, text: str, *, always: bool = False) -> str:
        if not self.has_quotes and self.separator == "\t":
            return re.sub(r"[\t\r\n]", " ", text)
        is_needed = self.separator in text or _NEEDS_QUOTES.search(text) or text != text.strip()
        return '"' + text.replace('"', '""') + '"' if always or is_needed else text

    def split(self, record: str) -> list[str]:
        """A record's cells as they are written, quotes and all."""
        if not (self.has_quotes and '"' in record):
            return record.split(self.separator)
        mark = re.escape(self.separator)
        in_quotes = " *" * self.is_spaced + '"(?:[^"]++|"")*+"'
        return re.findall(f"({in_quotes}|[^{mark}]*){mark}", record + self.separator)

    def write(self, texts: Iterable[str], output: BinaryIO) -> None:
        output.write(self.bom)
        encoder = codecs.getincrementalencoder(self.codec)("replace")
        for text in texts:
            output.write(encoder.encode(text))
        output.write(encoder.encode("", final=True))


class _Record(NamedTuple):
    cells: list[str]
    text: str
    line: int  # The number of its first.

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells))


class DelimitedTable:
    def __init__(self, path: Path, reading: Reading, wanted: Collection[str]) -> None:
        csv.field_size_limit(_LONGEST_CELL)
        self._path, self._reading = path, reading
        file, codec, bom = open_encoded(path, reading.encoding)
        file.close()
        separators = "\t" * (path.suffix.lower() == ".tsv") + _SEPARATORS
        dialects = (Dialect(mark, codec, bom, reading.quoting != "none") for mark in separators)
        readings = [self._read_head(dialect, wanted) for dialect in dialects]
        _, self.dialect, header = max(readings, key=lambda each: each[0])
        if header is None:
            raise no_header(reading.header_row)
        if any("\0" in name for name in header.names):
            raise InputError(f"the table is not {codec.upper()} text; {_NAME_IT}")
        header.check(wanted)
        if len(header.names) > 1 and all(name.startswith(" ") for name in header.names[1:]):
            self.dialect = replace(self.dialect, is_spaced=True)
        self._position = header.number - 1
        if reading.quoting is None:
            self._settle_quotes(len(header.names))
        self.header = next(islice(self._records(self.dialect), self._position, None)).cells

    def rows(self, columns: Collection[str]) -> Iterator[Row]:
        places, width = positions(self.header, columns), len(self.header)
        records = islice(enumerate(self._records(self.dialect), 1), self._position + 1, None)
        for number, record in records:
            cells = record.cells
            if any(map(str.strip, cells[width:])):
                count = f"{len(cells)} cells, and the header has {width}"
                yield Row(number, {}, f"the row has {count}; a cell may lack its quotes")
            elif self._is_row(record):
                yield Row(number, {name: cells[i] for name, i in places.items() if i < len(cells)})

    def write(self, edits: Iterator[Edits], layout: Layout, output: BinaryIO) -> None:
        self.dialect.write(self._edited(edits, layout), output)

    def _edited(self, edits: Iterator[Edits], layout: Layout) -> Iterator[str]:
        records = self._records(self.dialect)
        yield from (record.text for record in islice(records, self._position))
        header = next(records).text
        quotes_all = all(cell.endswith('"') for cell in self.dialect.split(header.rstrip("\r\n")))
        places, width = positions(self.header, layout.filled), len(self.header)

        def written(value: object) -> str:
            return self.dialect.quoted(as_text(value), always=quotes_all)

        def edited(record: str, new: Edits) -> str:
            body = record.rstrip("\r\n")
            cells = self.dialect.split(body)
            filled = places.keys() & new.keys()
            if filled or layout.added:
                cells += [""] * (width - len(cells))
            for name in filled:
                cells[places[name]] = written(new[name])
            cells[width:width] = [written(new.get(name)) for name in layout.added]
            return self.dialect.separator.join(cells) + record[len(body) :]

        yield edited(header, {name: name for name in layout.added})
        for record in records:
            yield edited(record.text, next(edits)) if self._is_row(record) else record.text

    def _is_row(self, record: _Record) -> bool:
        """Whether it is more than a gap. A table of one column writes an empty cell in quotes."""
        return not record.is_blank or (len(self.header) == 1 and '"' in record.text)

    def _read_head(
        self, dialect: Dialect, wanted: Collection[str]
    ) -> tuple[tuple[int, ...], Dialect, Header | None]:
        """The header under one separator, after a score for how well that separator does."""
        given = self._reading.header_row
        records = islice(enumerate(self._records(dialect, strict=False), 1), (given or 1) - 1, None)
        head = {number: record.cells for number, record in islice(records, ROWS_SEARCHED)}
        if (header := find_header(head, wanted, given)) is None:
            return (), dialect, None
        width = len(header.names)
        even = sum(len(cells) == width for at, cells in head.items() if at >= header.number)
        return (header.matches, width > 1, bool(header.rival), even, width), dialect, header

    def _settle_quotes(self, width: int) -> None:
        """Take quotes for plain text if only that makes a table. Refuse what could be either."""
        records = islice(self._records(self.dialect), self._position, None)
        try:
            counts = ((r, swallowed_rows(r.text, self.dialect.separator, width)) for r in records)
            stray = next(((record.line, count) for record, count in counts if count), None)
        except InputError:
            plain = replace(self.dialect, has_quotes=False)  # As databases write TSV.
            rows = islice(self._records(plain), self._position, None)
            if plain.separator != "\t" or any(
                len(r.cells) != width and not r.is_blank for r in rows
            ):
                raise
            self.dialect = plain
            return
        if stray:
            raise InputError(
                f'line {stray[0]}: a stray quote (") seems to join {stray[1]} rows into one; give '
                "--quoting none if quotes are plain text here, or --quoting csv if that is one cell"
            )

    def _records(self, dialect: Dialect, *, strict: bool = True) -> Iterator[_Record]:
        lines: list[str] = []

        def noted(line: str) -> str:
            lines.append(line)
            return line

        with open_encoded(self._path, self._reading.encoding)[0] as file:
            reader = csv.reader(
                map(noted, file),
                delimiter=dialect.separator,
                quoting=csv.QUOTE_MINIMAL if dialect.has_quotes else csv.QUOTE_NONE,
                skipinitialspace=dialect.is_spaced,
                strict=strict,
            )
            try:
                for cells in reader:
                    yield _Record(cells, "".join(lines), reader.line_num - len(lines) + 1)
                    lines.clear()
            except csv.Error:
                start = reader.line_num - len(lines) + 1
                cause = (
                    'a quoted cell is not closed, or holds a stray quote (") that is not doubled'
                )
                remedy = "if quotes are plain text here, give --quoting none"
                raise InputError(f"line {start}: {cause}; {remedy}") from None
            except UnicodeError:
                raise InputError(f"the table is not {dialect.codec.upper()}; {_NAME_IT}") from None
