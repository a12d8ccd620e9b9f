"""Counts that need no destination's rules."""

import json
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path

from gistfit.text.patterns import on_first_use
from gistfit.text.scripts import UNSPACED, has_unspaced

_WORD = on_first_use(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_EMOJI_EMS = 1.25
# At each flag, \X counts back to the first of the run. A flag before another needs no count.
_GRAPHEME = r"\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|\X"
# Latin letters, dashes and quotation marks are each a grapheme, unless something else is near.
_MAY_JOIN = on_first_use(r"[^\x00-\x0c\x0e-\u02ff\u2010-\u2027\u20ac]")


def graphemes(text: str) -> list[str]:
    if (text.isascii() and "\r" not in text) or not _MAY_JOIN().search(text):
        return list(text)
    return _grapheme_finder()(text)


@cache
def _grapheme_finder() -> Callable[[str], list[str]]:
    import regex  # Slow to import, and seldom needed.

    return regex.compile(_GRAPHEME).findall


def count_graphemes(text: str) -> int:
    return len(graphemes(text))


def count_bytes(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


def count_utf16(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def count_words(text: str) -> int:
    """As a word processor counts: each Chinese or Japanese character is a word."""
    return len(_WORD().findall(text) if has_unspaced(text) else text.split())


def count_cells(text: str) -> int:
    """Every line counts, and a tab reaches the next multiple of eight."""
    if text.isascii() and text.isprintable():
        return len(text)
    from wcwidth import width

    return width(text.expandtabs(), control_codes="ignore")


def count_double_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(each) in ("W", "F") for each in text)


def count_pixels(text: str, font_size: float) -> float:
    """In Arial, without kerning. What the font lacks is taken to be square."""
    widths, text = _widths(), unicodedata.normalize("NFC", text)
    return font_size * sum([widths.get(each) or _ems(each) for each in graphemes(text)])


def _ems(grapheme: str) -> float:
    first = grapheme[0]
    if grapheme.isspace():
        return _widths()[" "]
    if first >= "\U0001f000" or "\ufe0f" in grapheme or "\u2600" <= first <= "\u27bf":
        return _EMOJI_EMS
    return _widths().get(first, 0 if unicodedata.category(first) in ("Cc", "Cf") else 1)


@cache
def _widths() -> dict[str, float]:
    """The advance widths of Liberation Sans, which was drawn to match Arial's, in ems."""
    font = json.loads(Path(__file__).with_name("widths.json").read_bytes())
    return {each: int(width) / font["em"] for width, run in font["widths"].items() for each in run}
