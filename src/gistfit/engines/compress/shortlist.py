"""Choosing sentences by score: a shortlist for the link scorer, or a summary of whole ones."""

from collections.abc import Mapping

import numpy as np

from gistfit.engines.base import Candidate
from gistfit.engines.compress.passage import MAX_WORDS
from gistfit.engines.compress.term_table import content_terms
from gistfit.limits.budget import Budget
from gistfit.options import Style
from gistfit.runtime.pieces import Floats
from gistfit.text.defects import without_unpaired
from gistfit.text.scripts import join_lines
from gistfit.text.sentences import Sentence
from gistfit.text.source import Source

_SHORTEST_SHORTLIST = 200  # Characters. Past it, a sentence far behind the best is left out.
_SHORT_LINE_WORDS = 5
_FAR_BEHIND = 6.0
_MOST_OVERLAP = 0.75
_FULL_ENOUGH = 0.93


def one_pass_sentences(source: Source) -> list[Sentence] | None:
    """Return the text's sentences less its repeats, or None if they are too many for one pass."""
    kept: list[Sentence] = []
    seen: set[str] = set()
    words, previous = 0, ""
    for sentence in source.sentences:
        line = source.line(sentence).lower()
        # A short line such as "Failed." says something new each time that it follows another.
        if line not in seen or (line != previous and line.count(" ") < _SHORT_LINE_WORDS):
            kept.append(sentence)
            words += len(source.words(sentence))
            if words > MAX_WORDS:
                return None
        seen.add(line)
        previous = line
    return kept


def shortlist(source: Source, by_style: Mapping[Style, Floats]) -> list[Sentence]:
    """Return the best sentences that one pass can read, in source order.

    They are the same at every limit and style, so a ladder's rungs equal single summaries.
    """
    scores = np.mean(list(by_style.values()), axis=0)
    chosen: list[Sentence] = []
    said: set[str] = set()
    length = words = 0
    for number in _best_first(scores):
        sentence = source.sentences[number]
        if length > _SHORTEST_SHORTLIST and scores[number] < scores.max() - _FAR_BEHIND:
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
    """Return the best sentences that fit, in source order. Repeats only fill the room."""
    lines: dict[Sentence, str] = {}
    said: set[str] = set()
    written: set[str] = set()
    enough, used = max(_FULL_ENOUGH * budget.room, budget.least), 0
    is_unpunctuated = all(sentence.is_part for sentence in source.sentences)
    for wants_news in (True, False):
        for number in _best_first(scores):
            sentence = source.sentences[number]
            if used >= enough:
                break
            if sentence.is_part and not is_unpunctuated:
                continue
            line = source.found_in_line(without_unpaired, sentence)
            cost = budget.cost_of_line(line)
            if used + cost > budget.room or line in written or line.endswith((":", ",", ";", "：")):
                continue
            terms = source.found_in_line(_terms_as_written, sentence)
            if terms and (not wants_news or _adds_to(said, terms)):
                lines[sentence] = line
                written.add(line)
                said |= terms
                used += cost
    # Costs only estimate some counts, so the sentences that came in last may have to go.
    while lines and not budget.fits(join_lines([lines[s] for s in sorted(lines)])):
        lines.popitem()
    chosen = sorted(lines)
    return Candidate(join_lines([lines[s] for s in chosen]), tuple(s[:2] for s in chosen))


def _terms_as_written(line: str) -> set[str]:
    return content_terms(without_unpaired(line))


def _best_first(scores: Floats) -> list[int]:
    order: list[int] = np.argsort(-scores, kind="stable").tolist()
    return order


def _adds_to(said: set[str], terms: set[str]) -> bool:
    return len(terms & said) < _MOST_OVERLAP * len(terms)
