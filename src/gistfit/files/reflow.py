"""From printed lines to paragraphs, without running headers, page numbers or hyphenation."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import median_high, median_low
from typing import NamedTuple

from gistfit.text.function_words import is_dangling, is_function_word
from gistfit.text.language import english_words
from gistfit.text.scripts import on_one_line

_MARGIN = 0.13  # Of the page's height, at its top and at its foot.
_SMALLER = 0.95  # Type under this share of the body's height is of another size.
_ENDS_AS_PROSE = re.compile(r"(?<!\b[A-Z])(?<!Inc|Ltd)[.!?,:。]$")
_NUMBER = r"(?:\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
_PAGE_NUMBER = re.compile(rf"(?i:page |p\. ?)?[-–— ]*{_NUMBER}(?: ?(?:of|/) ?\d+)?[-–— ]*")
_DIGITS = re.compile(r"\d{1,4}")
_OUTER_NUMBER = re.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$")
_CONTENTS_ENTRY = re.compile(r"\. ?(?:\. ?){4}\s*\w{1,5}$")
_BULLET = re.compile(r"[•▪●◦‣■\uf0a7\uf0b7] ?|[-*] ")
_NUMBERED = re.compile(r"\d{1,2}[.)] ")
# Ligatures, the typographic hyphen and Word's bullets, as they would be typed.
_TYPED = str.maketrans(
    dict(zip("ﬀﬁﬂﬃﬄ\u2010\uf0a7\uf0b7", "ff fi fl ffi ffl - • •".split(), strict=True))
)
_FINISHED = re.compile(r"""[.!?:。！？]["'”’)]*$""")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SPLIT_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]+)-\n([^\W\d_]+)")
_CLOSED_UP = re.compile(r"\n(?<=\w[-–—/]\n)|\xad\n")


class Line(NamedTuple):
    """Lengths are in points, and `place` runs from 0 at the foot of the page to 1 at its top."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    place: float


def reflow(pages: list[list[Line]]) -> str:
    """The text of the pages, with a blank line between paragraphs."""
    lines = [line for line in _body(pages) if not _CONTENTS_ENTRY.search(line.text)]
    paragraphs = ["\n".join(paragraph) for paragraph in _paragraphs(lines)]
    return "\n\n".join(on_one_line(_CLOSED_UP.sub("", each)) for each in _unhyphenated(paragraphs))


def _unhyphenated(paragraphs: list[str]) -> Iterator[str]:
    def replaced(paragraph: str, by: str | Callable[[re.Match[str]], str]) -> str:
        return _SPLIT_WORD.sub(by, paragraph) if "-\n" in paragraph else paragraph

    tokens = {token for each in paragraphs for token in replaced(each, " ").split()}
    known = {word.lower() for word in _WORD.findall(" ".join(tokens))}
    known.update(english_words())
    return (replaced(each, lambda word: _rejoined(word, known)) for each in paragraphs)


def _body(pages: list[list[Line]]) -> Iterator[Line]:
    """The lines, less those in a margin that recur on other pages or hold the page's number."""
    counts = Counter(
        mark
        for number, page in enumerate(pages)
        for mark in {mark for line in _outer(page, _leading(page)) for mark in _marks(line, number)}
    )
    for number, page in enumerate(pages):
        outer = {line: _marks(line, number) for line in _outer(page)}
        height = median_high(line.height for line in page) if page else 0
        for line in page:
            recurs = any(counts[mark] > 1 for mark in outer.get(line, ()))
            # Form letters share sentences, which are set in the body's own type.
            is_prose = _ENDS_AS_PROSE.search(line.text) and line.height > _SMALLER * height
            is_number = line in outer and _PAGE_NUMBER.fullmatch(line.text)
            if not (is_number or (recurs and not is_prose)):
                yield line


def _leading(page: list[Line]) -> float:
    """Return the usual distance from one line to the next."""
    steps = (upper - lower for lower, upper in pairwise(sorted(line.bottom for line in page)))
    return median_low([step for step in steps if step > 1] or [0])


def _outer(page: list[Line], leading: float = 0) -> Iterator[Line]:
    """The few lines at the top and at the foot that more than `leading` sets apart."""
    rising = sorted(page, key=lambda line: line.bottom)
    for lines in (rising, rising[::-1]):
        for count, line in enumerate(lines[:3], 1):
            if _MARGIN < line.place < 1 - _MARGIN:
                break
            if count == len(lines):
                yield from (each for each in lines if _PAGE_NUMBER.fullmatch(each.text))
                break
            following = lines[count]
            gap = abs(following.bottom - line.bottom)
            stands_out = gap > 1.25 * leading or line.height < _SMALLER * following.height
            if gap > 1.7 * line.height and stands_out:
                yield from lines[:count]


def _marks(line: Line, page: int) -> set[tuple[object, ...]]:
    """What a running line shares with its fellows: its words, or a number that counts pages."""
    level = round(line.bottom / 5)
    words = _DIGITS.sub("", line.text)
    return {
        (level, line.text),
        *((level, int(number) - page, words) for number in _DIGITS.findall(line.text)),
        *((level, int(number) - page) for number in _OUTER_NUMBER.findall(line.text)),
    }


def _paragraphs(lines: list[Line]) -> Iterator[list[str]]:
    steps = Counter(round(a.bottom - b.bottom) for a, b in pairwise(lines) if _wraps(a, b))
    leading = max(steps, key=steps.__getitem__, default=0)
    paragraph: list[str] = []
    for index, line in enumerate(lines):
        paragraph.append(line.text.translate(_TYPED))
        near = lines[max(0, index - 4) : index + 5]
        margin = max(each.right for each in near if abs(each.left - line.left) <= 4 * line.height)
        if index + 1 == len(lines) or _ends_paragraph(line, lines[index + 1], leading, margin):
            yield paragraph
            paragraph = []


def _wraps(line: Line, following: Line) -> bool:
    """Whether the words alone show that a sentence runs on."""
    if _FINISHED.search(line.text):
        return False
    return following.text[0].islower() or is_dangling(line.text.split()[-1])


def _ends_paragraph(line: Line, following: Line, leading: float, margin: float) -> bool:
    if _BULLET.match(following.text) or (
        _NUMBERED.match(following.text) and _FINISHED.search(line.text)
    ):
        return True
    if abs(line.height - following.height) > 0.15 * line.height:
        return not _wraps(line, following) or line.height > 1.6 * following.height
    if line.bottom - following.bottom > 1.25 * max(leading, 1.2 * line.height):
        return True
    if _wraps(line, following):  # Or it is an item of a list whose bullets are drawn, not typed.
        is_stub = line.right - line.left < 0.35 * (margin - line.left)
        return is_stub and line.text[-1].isalpha() and not is_dangling(line.text.split()[-1])
    # A line that had room for the next word was ended on purpose.
    width = (following.right - following.left) / len(following.text)
    has_room = line.right + width * (len(following.text.split()[0]) + 2) < margin
    return has_room or (len(line.text) < 25 and line.text.isascii())


def _rejoined(word: re.Match[str], known: set[str]) -> str:
    """Tell "hyphen-ation" from "well-known" by the words of the document and of English."""
    head, tail = word[1].lower(), word[2].lower()
    are_words = all(half in known or is_function_word(half) for half in (head, tail))
    is_compound = f"{head}-{tail}" in known or (word[2][0].isupper() and not word[1].isupper())
    if is_compound or (are_words and len(head) > 2 and head + tail not in known):
        return f"{word[1]}-{word[2]}"
    return word[1] + word[2]
