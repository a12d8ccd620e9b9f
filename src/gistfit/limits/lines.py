"""Breaking a subtitle into lines."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from gistfit.text.function_words import CONJUNCTIONS, PREPOSITIONS, is_dangling, normal
from gistfit.text.patterns import on_first_use
from gistfit.text.scripts import UNSPACED

_CLOSING = "、。，！？）」』"
_PIECE = on_first_use(rf"(?:[{UNSPACED}]|[^\s{UNSPACED}]+)[{_CLOSING}]* ?")
_LEADS_A_PHRASE = PREPOSITIONS | CONJUNCTIONS


def wrap(text: str, width: int, lines: int, length: Callable[[str], int] = len) -> list[str] | None:
    """The fewest lines that hold `text`, even and well broken. None if it needs too many."""
    pieces = _PIECE().findall(" ".join(text.split()))
    if sum(map(length, pieces)) > lines * (width + 1):
        return None

    @cache
    def measured(start: int, end: int) -> tuple[str, int]:
        line = "".join(pieces[start:end]).rstrip()
        return line, length(line)

    @cache
    def best(start: int, left: int) -> tuple[float, tuple[str, ...]] | None:
        options: list[tuple[float, tuple[str, ...]]] = []
        for end in range(start + 1 if left > 1 else max(start + 1, len(pieces)), len(pieces) + 1):
            line, size = measured(start, end)
            if size > width:
                break
            unevenness = (1 - size / width) ** 2
            if left == 1 and end == len(pieces):
                options.append((unevenness, (line,)))
            elif left > 1 and end < len(pieces) and (rest := best(end, left - 1)):
                price = break_price(pieces[end - 1].rstrip(), pieces[end].rstrip())
                options.append((unevenness + price + rest[0], (line, *rest[1])))
        return min(options, default=None)

    found = next(filter(None, (best(0, count) for count in range(1, lines + 1))), None)
    return list(found[1]) if found else None if pieces else []


def find_pieces(text: str) -> Iterator[re.Match[str]]:
    """Yield the words, or the characters of a script with no spaces, that a break may precede."""
    return _PIECE().finditer(text)


def break_price(before: str, after: str) -> float:
    """Return how badly a break between these words reads, from 0."""
    if is_dangling(before) or (before.istitle() and before.isalpha() and after.istitle()):
        return 0.6
    if before[-1] in ",.;:!?" + _CLOSING:
        return 0
    return 0.1 if normal(after) in _LEADS_A_PHRASE else 0.3
