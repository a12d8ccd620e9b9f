"""The last resort: the start of the text, up to the limit."""

import re

from gistfit.engines.base import Candidate
from gistfit.limits.budget import Budget
from gistfit.text.defects import without_unpaired
from gistfit.text.function_words import is_dangling, is_function_word
from gistfit.text.source import Source

_CHUNK = re.compile(r"\S+")
_PUNCTUATION = "\"'“”‘’()[]{}.,;:!?-–—*•"


def cut(source: Source, budget: Budget) -> Candidate | None:
    """Cut after a word, or between graphemes if no word with content fits. None if nothing does."""
    chunks: list[re.Match[str]] = []
    room = budget.limit + budget.measure(" ")
    overlong = None
    for chunk in _CHUNK.finditer(source.text):
        if budget.measure(" " + chunk[0]) > room:
            overlong = chunk
            break
        room -= budget.measure(" " + chunk[0])
        chunks.append(chunk)
    if any(_has_content(chunk[0]) for chunk in chunks):
        while len(chunks) > 1 and _is_loose(chunks[-1][0]):
            chunks.pop()
        text = without_unpaired(" ".join(chunk[0] for chunk in chunks)).rstrip(",;: ")
        return _flagged(text, chunks[0].start(), chunks[-1].end(), "cut after a word", budget)
    if overlong and _has_content(overlong[0]):
        part = _graphemes_within(overlong[0], room - budget.measure(" "), budget)
        if part:
            text = " ".join([*(chunk[0] for chunk in chunks), part])
            start = (chunks or [overlong])[0].start()
            return _flagged(text, start, overlong.start() + len(part), "cut inside a word", budget)
    return None


def _flagged(text: str, start: int, end: int, what: str, budget: Budget) -> Candidate:
    warning = f"no finished text fits in {budget.limit} {budget.unit}, so the text was {what}"
    return Candidate(text, ((start, end),), "cut", (warning,))


def _has_content(chunk: str) -> bool:
    word = chunk.strip(_PUNCTUATION)
    return bool(word) and not is_function_word(word)


def _is_loose(chunk: str) -> bool:
    word = chunk.strip(_PUNCTUATION)
    return not word or is_dangling(word) or is_dangling(chunk)


def _graphemes_within(word: str, room: int, budget: Budget) -> str:
    import regex  # Slow to import, and seldom needed.

    end = 0
    for grapheme in regex.finditer(r"\X", word):
        room -= budget.measure(grapheme[0])
        if room < 0:
            break
        end = grapheme.end()
    return word[:end]
