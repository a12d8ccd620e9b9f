"""Finding a phrase in a text, in any letter case and however it is spaced or wrapped."""

import re
from functools import lru_cache

from gistfit.text.scripts import UNSPACED

_LETTER = rf"[^\W{UNSPACED}]"
_QUOTES = {mark: marks for marks in ("['‘’]", '["“”]') for mark in marks[1:-1]}


@lru_cache(maxsize=256)
def phrase_pattern(phrase: str) -> re.Pattern[str]:
    """It matches whole words only: "art" is not in "start", nor "5" in "2.5"."""
    words = ("".join(_QUOTES.get(c) or re.escape(c) for c in word) for word in phrase.split())
    before = rf"(?<!{_LETTER})(?!(?<=\d[.,])\d)" if re.match(_LETTER, phrase[0]) else ""
    after = rf"(?!{_LETTER})(?!(?<=\d)[.,]\d)" if re.match(_LETTER, phrase[-1]) else ""
    return re.compile(before + r"\s+".join(words) + after, re.IGNORECASE)


def has_phrases(text: str, phrases: tuple[str, ...]) -> bool:
    return all(phrase_pattern(phrase).search(text) for phrase in phrases)
