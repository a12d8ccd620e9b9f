"""Splitting a cue that overflows the screen into cues that follow on."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from gistfit.limits.lines import break_price, find_pieces
from gistfit.limits.measures import count_graphemes
from gistfit.subtitles.caption import Caption
from gistfit.subtitles.rules import Rules, Timing, milliseconds

_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z]+)[^<>\r\n]*>|\{\\[^{}]*\}")
_CLOSING_TAGS = re.compile(r"(?:</[^<>]*>|\s)*")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']*$")
_CLAUSE_END = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}]$")
_OPENING = regex.compile(r"[\p{Pd}\p{Ps}\p{Pi}>♪♫]+")
_CLOSING = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}\p{M}%]|[♪♫]$")
# The prices of a cut, to which each part adds up to 1 for the room that it leaves empty.
_NEW_SPEAKER, _NEW_SENTENCE, _NEW_CLAUSE, _IN_A_CLAUSE = 0, 0.1, 0.4, 1
_AFTER_A_SHORT_WORD = 0.2  # In most languages, such a word leans on the next.
_SHORT_WORD = 3
_AT_A_LINE_END = 0.2  # This is taken off, since the cue's author may have chosen the place.


class _Piece(NamedTuple):
    """A word, or a character of a script with no spaces. `start` is its offset in what is shown."""

    text: str
    start: int
    width: int
    is_spaced: bool
    opens_turn: bool


def split(caption: Caption, duration: int, rules: Rules, timing: Timing) -> list[tuple[str, float]]:
    """Return each part's text, and the share of the speech before it. Empty if no parts fit."""
    pieces = list(_pieces(caption))
    cuts = _cheapest_cuts(caption, pieces, duration, rules, timing)
    offsets = [0, *(_cut_after(caption, pieces[cut - 1]) for cut in cuts[1:]), len(caption.written)]
    return [
        (
            _with_its_tags(caption.written, *span),
            pieces[cut].start / len(caption.shown) if cut else 0,
        )
        for cut, span in zip(cuts, pairwise(offsets), strict=False)
    ]


def _pieces(caption: Caption) -> Iterator[_Piece]:
    shown = caption.shown
    turns = {len(shown) - len(shown[start:].lstrip()) for start in caption.turn_starts()}
    for found in find_pieces(shown):
        text, start = found[0].rstrip(), found.start()
        is_spaced = shown[start + len(text) :][:1].isspace()
        yield _Piece(text, start, count_graphemes(text), is_spaced, start in turns)


def _cheapest_cuts(
    caption: Caption, pieces: list[_Piece], duration: int, rules: Rules, timing: Timing
) -> list[int]:
    """Return the index of each part's first piece."""
    starts = [*(piece.start for piece in pieces), len(caption.shown)]
    pace = len(caption.shown) / duration
    longest = milliseconds(timing.max_duration)
    # Rounding the times may take a millisecond from each end.
    fewest = pace * (milliseconds(timing.min_duration) + milliseconds(timing.min_gap) + 2)
    most = min(rules.room(longest), max(rules.line_length, pace * longest))
    screen = rules.lines * (rules.line_length + 1)
    best: dict[int, tuple[float, list[int]]] = {0: (0, [])}
    for first in range(len(pieces)):
        if first not in best:
            continue
        price, cuts = best[first]
        if first:
            before, after = pieces[first - 1 : first + 1]
            price += _NEW_SPEAKER if after.opens_turn else _cut_price(before.text, after.text)
            price -= _AT_A_LINE_END * (caption.shown[starts[first] - 1] == "\n")
        for end in _ends_that_fit(pieces, first, rules):
            size = starts[end] - starts[first]
            total = price + (1 - size / screen) ** 2
            if fewest <= size <= most and total < best.get(end, (math.inf,))[0]:
                best[end] = total, [*cuts, first]
    return best.get(len(pieces), (0, []))[1]


def _ends_that_fit(pieces: list[_Piece], first: int, rules: Rules) -> Iterator[int]:
    """Yield each end of a part that starts at `first` and fits on the screen."""
    lines, used = 1, 0
    for end, piece in enumerate(pieces[first:], first + 1):
        if used and (piece.opens_turn or used + piece.width > rules.line_length):
            lines, used = lines + 1, 0
        if lines > rules.lines or piece.width > rules.line_length:
            return
        used += piece.width + piece.is_spaced
        yield end


def _cut_price(before: str, after: str) -> float:
    if _OPENING.fullmatch(before) or _CLOSING.match(after):
        return math.inf
    if _SENTENCE_END.search(before) and not after[0].islower() and len(before) > _SHORT_WORD:
        return _NEW_SENTENCE
    if _CLAUSE_END.search(before):
        return _NEW_CLAUSE
    is_short = len(before) <= _SHORT_WORD
    return _IN_A_CLAUSE + break_price(before, after) + _AFTER_A_SHORT_WORD * is_short


def _cut_after(caption: Caption, last: _Piece) -> int:
    """Return the offset in the written text that lies past a piece and the tags that it closes."""
    end = caption.written_span(last.start, last.start + len(last.text))[1]
    return closing.end() if (closing := _CLOSING_TAGS.match(caption.written, end)) else end


def _with_its_tags(written: str, start: int, end: int) -> str:
    """Return a part of a cue, with the tags that span a cut closed and opened again."""
    opening = "".join(tag[0] for tag in _open_tags(written[:start], written[start:]))
    unclosed = _open_tags(written[:end], "") if end < len(written) else []
    closing = "".join(f"</{tag['name']}>" for tag in reversed(unclosed) if tag["name"])
    return opening + written[start:end].strip() + closing


def _open_tags(before: str, after: str) -> list[re.Match[str]]:
    """Return the tags in force between two texts. A voice ends where another begins."""
    tags: list[re.Match[str]] = []
    for tag in _TAG.finditer(before):
        if tag["closes"] or tag["name"] == "v":
            same = [each for each in tags if (each["name"] or "").lower() == tag["name"].lower()]
            tags = [each for each in tags if each not in same[-1:]]
        if not tag["closes"]:
            tags.append(tag)
    has_new_voice = after.startswith(("<v ", "<v."))
    return [tag for tag in tags if not (has_new_voice and tag["name"] == "v")]
