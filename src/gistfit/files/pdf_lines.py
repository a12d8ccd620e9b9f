"""The lines of a PDF page, and where each one is printed."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from ctypes import c_double
from typing import NamedTuple

import pypdfium2 as pdfium

from gistfit.files.reflow import Line
from gistfit.markup.superscripts import LEVEL, LOWERED, RAISED, settle_shifts
from gistfit.markup.tracing import Traced

_LINE_END_HYPHEN = "\ufffe"  # PDFium writes this for a hyphen and the line end after it.
_PIECE = re.compile(rf"\S(?:[^\r\n{_LINE_END_HYPHEN}]*[^\s{_LINE_END_HYPHEN}])?{_LINE_END_HYPHEN}?")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_DIGIT = re.compile(r"\d")
_WORD_WITH_DIGIT = re.compile(r"(?<!\S)[^\s\d]*+\d\S*")
_NO_MARKS = str.maketrans(RAISED + LOWERED + LEVEL, "   ")
# These are shares of the height of the type on the line.
_LARGEST_SHIFTED = 0.9
_LEAST_RISE, _LEAST_DROP, _MOST_SHIFT = 0.15, 0.05, 0.7
_NARROWEST_SPACE = 0.12


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom


def page_lines(characters: pdfium.PdfTextPage, edges: tuple[float, ...]) -> Iterator[Line]:
    """Yield the lines in the order of their drawing, but for those that lie off the page."""
    page, sheet = _Page(characters), _Box(*edges)
    for pieces in page.rows():
        first, last = page.box(pieces[0][0]), page.box(pieces[-1][1] - 1)
        left, right = min(first.left, last.left), max(first.right, last.right)
        bottom, top = min(first.bottom, last.bottom), max(first.top, last.top)
        if right < sheet.left or left > sheet.right or top < sheet.bottom or bottom > sheet.top:
            continue
        text = settle_shifts(Traced(page.marked(pieces))).text.replace(_LINE_END_HYPHEN, "-")
        if text := " ".join(text.split()):
            place = (first.bottom - sheet.bottom) / (sheet.height or 1)
            yield Line(text, first.left, last.right, first.bottom, first.height, place)


class _Page:
    """Characters are named by their offsets in the page's text."""

    def __init__(self, characters: pdfium.PdfTextPage) -> None:
        self._characters = characters
        self._text: str = characters.get_text_range(errors="replace").translate(_NO_MARKS)
        self._astral = [match.start() for match in _ASTRAL.finditer(self._text)]

    def rows(self) -> Iterator[list[tuple[int, int]]]:
        """Yield the spans of each line's pieces. PDFium ends a line wherever the type is raised."""
        row: list[tuple[int, int]] = []
        for piece in _PIECE.finditer(self._text):
            if row and not _adjoins(self.box(row[-1][1] - 1), self.box(piece.start())):
                yield row
                row = []
            row.append(piece.span())
        if row:
            yield row

    def marked(self, pieces: list[tuple[int, int]]) -> str:
        """Return a line, with marks around what is raised or lowered in a word with a digit."""
        parts: list[str] = []
        offsets: list[int] = []
        for start, end in pieces:
            if offsets and _is_spaced(self.box(offsets[-1]), self.box(start)):
                parts.append(" ")
                offsets.append(start)
            parts += self._text[start:end]
            offsets += range(start, end)
        line = "".join(parts)
        for word in _WORD_WITH_DIGIT.finditer(line) if _DIGIT.search(line) else ():
            base = offsets[word.start()]
            for index in range(word.start() + 1, word.end()):
                if shift := self._shift(offsets[index], base):
                    parts[index] = shift + parts[index] + LEVEL
                else:
                    base = offsets[index]
        return "".join(parts)

    def box(self, offset: int) -> _Box:
        return _Box(*self._characters.get_charbox(self._index(offset), loose=True))

    def _shift(self, offset: int, base: int) -> str:
        """Return the mark for a character that is smaller than `base` and off its baseline."""
        rise = self._baseline(offset) - self._baseline(base)
        if not rise:
            return ""
        small, full = self.box(offset), self.box(base)
        if small.height > _LARGEST_SHIFTED * full.height or small.left <= full.left:
            return ""
        if _LEAST_RISE * full.height < rise < _MOST_SHIFT * full.height:
            return RAISED
        return LOWERED if _LEAST_DROP * full.height < -rise < _MOST_SHIFT * full.height else ""

    def _baseline(self, offset: int) -> float:
        x, y = c_double(), c_double()
        pdfium.raw.FPDFText_GetCharOrigin(self._characters, self._index(offset), x, y)
        return y.value

    def _index(self, offset: int) -> int:
        units = offset + bisect_left(self._astral, offset)  # PDFium counts in UTF-16.
        return int(max(pdfium.raw.FPDFText_GetCharIndexFromTextIndex(self._characters, units), 0))


def _adjoins(left: _Box, right: _Box) -> bool:
    height = max(left.height, right.height)
    is_level = abs(left.bottom - right.bottom) < _MOST_SHIFT * height
    return is_level and left.left < right.left < left.right + height


def _is_spaced(left: _Box, right: _Box) -> bool:
    return right.left - left.right > _NARROWEST_SPACE * max(left.height, right.height)
