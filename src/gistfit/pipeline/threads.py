"""A text split into numbered posts that each fit. Nothing is dropped."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from gistfit.errors import FitError, OptionError
from gistfit.limits.budget import Budget
from gistfit.limits.counting import count_finished
from gistfit.limits.measures import graphemes
from gistfit.markup.cleaning import clean
from gistfit.options import Options
from gistfit.pipeline.forms.outline import EMOJI
from gistfit.result import How, Result, Span
from gistfit.text.function_words import is_dangling
from gistfit.text.scripts import has_unspaced, is_unspaced
from gistfit.text.sentences import split_sentences
from gistfit.text.size import check_text

MOST_POSTS = 999
_WORD = re.compile(r"\S+")
_LETTER = re.compile(r"\w")
_ORNAMENTS = re.compile(rf"(?:[ ]+(?:[{EMOJI}]+|#\w+|https?://\S+)(?!\S))*")
_ENDING = re.compile(r"(?:\s++(?:#\w++|https?://\S++))++\Z")
_LONGEST_ENDING = 300
_CLAUSE_OPENER = re.compile(r"\s+(?:and|but|because|so|which|while|although|or|when)\s")
_CLAUSE_MARKS = tuple(",;:–—、，；：")
_FULL_ENOUGH = 0.5  # A better kind of break is taken if it fills this share of the post.
# The kinds of break, from the best.
_PARAGRAPH, _SENTENCE, _HEADING, _CLAUSE, _BETWEEN_WORDS, _LOOSE = range(6)


def split_thread(text: str, budget: Budget, options: Options) -> list[Result]:
    check_text(text)
    if options.rules.title_limit:
        raise OptionError(f"{options.destination} has a title and a body, and so takes no thread")
    cleaned = clean(text, options.markup)
    plain = cleaned.text
    if not plain.strip():
        return []
    if cleaned.markup == "none" and budget.holds(
        budget.lay_out(budget.prefix + text + budget.suffix)
    ):
        return [_post(text, (0, len(text)), replace(budget, respell=str), is_own=True)]
    if budget.fits(plain.strip()):
        return [_post(plain.strip(), cleaned.source_span(0, len(plain)), budget)]
    breaks = _breaks(plain)
    for most in (9, 99, MOST_POSTS):  # A longer number leaves less room.
        spans = []
        for span in _split(plain, breaks, budget, most):
            spans.append(span)
            if len(spans) > most:
                break
        else:
            return [
                _post(
                    plain[slice(*span)],
                    cleaned.source_span(*span),
                    _numbered(budget, n, len(spans)),
                )
                for n, span in enumerate(spans, 1)
            ]
    raise FitError(f"the text needs more than {MOST_POSTS} posts of {budget}")


def _numbered(budget: Budget, number: int, count: int) -> Budget:
    return replace(budget, suffix=f"{budget.suffix} ({number}/{count})")


def _post(text: str, span: Span, budget: Budget, *, is_own: bool = False) -> Result:
    sent = budget.finish(text)
    count = count_finished(sent, budget)
    if not count.fits:  # Only a unit of the caller's own can count a smaller number as longer.
        raise FitError(f"a numbered post does not fit in {budget}")
    how: How = "unchanged" if is_own else "compressed"
    return Result(
        sent, count.length, count.limits[0].limit, count.unit, None, how, (span,), notes=count.notes
    )


def _breaks(text: str) -> dict[int, int]:
    """Return the kind of each place where a post may end, in order."""
    kinds = {}
    for word in _WORD.finditer(text):
        if has_unspaced(word[0]) and "://" not in word[0]:
            for end in accumulate(map(len, graphemes(word[0])), initial=word.start()):
                if end > word.start() and is_unspaced(text[end - 1]):
                    is_clause = text[end - 1] in _CLAUSE_MARKS
                    kinds[end] = _CLAUSE if is_clause else _BETWEEN_WORDS
        is_clause = word[0].endswith(_CLAUSE_MARKS) or bool(_CLAUSE_OPENER.match(text, word.end()))
        is_loose = is_dangling(word[0]) or word[0][-1].isdigit() or not _LETTER.search(word[0])
        kinds[word.end()] = _CLAUSE if is_clause else _LOOSE if is_loose else _BETWEEN_WORDS
    for sentence in split_sentences(text):
        ornaments = _ORNAMENTS.match(text, sentence.end)
        end = ornaments.end() if ornaments else sentence.end
        if end in kinds and not (sentence.is_part and text[end - 1] not in ".!?"):
            is_last = text[end : end + 4].count("\n") > 1
            kinds[end] = _HEADING if text[end - 1] == ":" else _PARAGRAPH if is_last else _SENTENCE
    last = len(text.rstrip())
    if ending := _ENDING.search(text, max(0, last - _LONGEST_ENDING), last):
        # Hashtags or a link make a poor post on their own.
        kinds |= {end: _LOOSE for end in range(ending.start(), last) if end in kinds}
    return kinds | {last: _PARAGRAPH}


def _split(text: str, breaks: dict[int, int], budget: Budget, most: int) -> Iterator[Span]:
    ends, room = list(breaks), _numbered(budget, most, most)
    done = 0
    while word := _WORD.search(text, done):
        start = word.start()
        first, reach = bisect_right(ends, start), 1
        while first + reach <= len(ends) and room.fits(text[start : ends[first + reach - 1]]):
            reach *= 2
        near = ends[first : first + reach]
        near = near[: bisect_left(near, True, key=lambda end: not room.fits(text[start:end]))]
        # A sentence that no post can hold is split anyway, so it may as well start in this one.
        stops = [end for end in near if breaks[end] < _CLAUSE]
        later = (ends[n] for n in range(first + len(near), len(ends)) if breaks[ends[n]] < _CLAUSE)
        following = next(later, ends[-1]) if stops else 0
        splits = not stops or not room.fits(text[stops[-1] : following].lstrip())
        full = start + _FULL_ENOUGH * (near[-1] - start) if near else 0
        ranked = sorted(near, key=lambda end: (_rank(breaks[end], end >= full, splits), -end))
        # Counts are not monotonic around links, so the chosen post is counted once more.
        done = next((end for end in ranked if room.fits(text[start:end])), 0)
        if not done:
            raise FitError(f'"{word[0][:40]}" does not fit in a numbered post of {budget}')
        yield start, done


def _rank(kind: int, is_full: bool, splits_sentence: bool) -> int:
    """Return a break's kind, or a worse one if it leaves the post half empty."""
    if is_full:
        return kind
    return max(kind, _SENTENCE) if kind < _CLAUSE and not splits_sentence else _LOOSE
