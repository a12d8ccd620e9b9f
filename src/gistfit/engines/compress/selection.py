"""Choosing sentences by score: a shortlist for the link scorer, or a summary of whole ones."""

from collections.abc import Iterator

import numpy as np

from gistfit.engines.base import Candidate
from gistfit.engines.compress.passage import MAX_WORDS
from gistfit.engines.compress.picker import Floats, content_terms
from gistfit.limits.budget import Budget
from gistfit.text.defects import without_unpaired
from gistfit.text.sentences import Sentence
from gistfit.text.source import Source

_SHORTLIST_PER_UNIT, _SHORTEST_SHORTLIST = 2.0, 250
_FAR_BEHIND = 6.0
_MOST_OVERLAP = 0.75
_FULL_ENOUGH = 0.93


def one_pass_sentences(source: Source) -> list[Sentence] | None:
    """The text's distinct sentences, or None if the encoder cannot read them in one pass."""
    distinct: dict[str, Sentence] = {}
    words = 0
    for sentence in source.sentences:
        key = source.line(sentence).lower()
        if key not in distinct:
            distinct[key] = sentence
            words += len(source.words(sentence))
            if words > MAX_WORDS:
                return None
    return list(distinct.values())


def shortlist(source: Source, scores: Floats, limit: int) -> list[Sentence]:
    """The best sentences, in source order: enough to choose from, and no more than one pass."""
    wanted = max(_SHORTLIST_PER_UNIT * limit, _SHORTEST_SHORTLIST)
    chosen: list[Sentence] = []
    said: set[str] = set()
    length = words = 0
    for number in _best_first(scores):
        sentence = source.sentences[number]
        if length >= wanted or (2 * length > limit and scores[number] < scores.max() - _FAR_BEHIND):
            break
        terms = content_terms(source.line(sentence))
        if chosen and not _adds_to(said, terms):
            continue
        words += len(source.words(sentence))
        if chosen and words > MAX_WORDS:
            break
        chosen.append(sentence)
        said |= terms
        length += sentence.end - sentence.start
    return sorted(chosen)


def whole_sentences(source: Source, scores: Floats, budget: Budget) -> Candidate:
    """The best sentences that fit, in source order. Repeats come in only to fill the room."""
    lines: dict[Sentence, str] = {}
    said: set[str] = set()
    written: set[str] = set()
    enough = max(_FULL_ENOUGH * budget.limit, budget.minimum)
    used = -budget.measure(" ")
    for wants_news in (True, False):
        for number in _best_first(scores):
            sentence = source.sentences[number]
            if used >= enough:
                break
            line = without_unpaired(source.line(sentence))
            cost = budget.measure(" " + line)
            if used + cost > budget.limit or line in written or line.endswith((":", ",", ";")):
                continue
            terms = content_terms(line)
            if terms and (not wants_news or _adds_to(said, terms)):
                lines[sentence] = line
                written.add(line)
                said |= terms
                used += cost
    chosen = sorted(lines)
    return Candidate(" ".join(lines[s] for s in chosen), tuple((s.start, s.end) for s in chosen))


def _best_first(scores: Floats) -> Iterator[int]:
    return map(int, np.argsort(-scores, kind="stable"))


def _adds_to(said: set[str], terms: set[str]) -> bool:
    return len(terms & said) < _MOST_OVERLAP * len(terms)
