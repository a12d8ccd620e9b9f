"""Does a candidate say only what its source says?"""

import re
from bisect import bisect_right
from collections.abc import Sequence

from gistfit.result import Span
from gistfit.text.function_words import normal
from gistfit.text.scopes import find_scopes
from gistfit.text.sentences import Sentence
from gistfit.text.source import Source

_TERM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")


def find_faults(source: Source, text: str, spans: Sequence[Span]) -> list[str]:
    """How `text`, which keeps these spans of the source, departs from it."""
    sentences = _sentences_under(source, spans)
    return _new_terms(source, text, sentences) + _lost_governors(source, sentences, spans)


def _sentences_under(source: Source, spans: Sequence[Span]) -> list[Sentence]:
    numbers: set[int] = set()
    for start, end in spans:
        first = bisect_right(source.sentences, start, key=lambda sentence: sentence.end)
        last = bisect_right(source.sentences, end - 1, key=lambda sentence: sentence.start)
        numbers.update(range(first, last))
    return [source.sentences[number] for number in sorted(numbers)]


def _new_terms(source: Source, text: str, sentences: Sequence[Sentence]) -> list[str]:
    """Numbers and names that the source lacks. A capital on the first word does not make a name."""
    terms = {
        match[0].lower(): match[0]
        for match in _TERM.finditer(text)
        if match[0][0].isdigit() or (match[0][0].isupper() and match.start() > 0)
    }
    # The kept sentences nearly always settle it, so a long source is seldom read again.
    for start, end in [*(sentence[:2] for sentence in sentences), (0, len(source.text))]:
        if not terms:
            break
        for match in _TERM.finditer(source.text, start, end):
            terms.pop(match[0].lower(), None)
    return [f'"{term}" is not in the source' for term in terms.values()]


def _lost_governors(
    source: Source, sentences: Sequence[Sentence], spans: Sequence[Span]
) -> list[str]:
    """Denials, doubts, conditions and bounds that were dropped from over a kept word."""
    ordered = sorted(spans)
    faults = []
    for sentence in sentences:
        if _covers(ordered, sentence.start, sentence.end):
            continue
        words = source.words(sentence)
        for kind, governor, end in find_scopes(words):
            kept = [_covers(ordered, word.start, word.start + 1) for word in words[governor:end]]
            if any(kept) and not kept[0]:
                faults.append(f'the {kind} "{normal(words[governor].text)}" was dropped')
    return faults


def _covers(ordered: Sequence[Span], start: int, end: int) -> bool:
    index = bisect_right(ordered, start, key=lambda span: span[0]) - 1
    return index >= 0 and ordered[index][1] >= end
