"""Shortening a text sentence by sentence, so that its lines stay apart.

Each step shortens or drops the sentence that loses least for the room that it frees.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gistfit.engines.base import Candidate
from gistfit.limits.budget import Budget
from gistfit.pipeline.candidates import Draft
from gistfit.pipeline.forms.base import DraftPassage, Line, combined, meets, shifted
from gistfit.pipeline.forms.outline import LINK, Piece, worth
from gistfit.result import Span
from gistfit.text.phrases import has_phrases, phrase_pattern
from gistfit.text.scripts import join_lines

MOST_PIECES = 200  # The search takes time that grows with their square.
_SHARES = (0.9, 0.75, 0.6, 0.45)  # Of its length, at which a sentence is tried.
_FEWEST_WORDS = 7  # A shorter sentence stays whole or goes whole.
_SHORTEST_VERSION = 24
_MOST_SHORTENED = 12  # Only the longest sentences are, since each costs a pass of the model.
_LEAST_CONFIDENCE, _UNJUDGED = 0.75, 0.85
# The model reads a sentence alone, and cannot see that the others need what it dropped. So a deep
# cut, or one that takes the subject, is likelier to be unsound than its confidence says.
_DEPTH_RISK, _SUBJECT_RISK = 0.6, 0.06
# In words lost: the cost of a surely unsound line, of any change, and of a dropped sentence.
_RISK, _CHANGE, _DROP = 35.0, 1.0, 3.0
_END_MARK = re.compile(r"[.!?:…]*\Z")


class Version(NamedTuple):
    """A sentence as it may be written. It is dropped if `text` is empty."""

    text: str
    loss: float = 0.0
    draft: Draft | None = None
    room: Budget | None = None  # That of its draft.


Choice = dict[Piece, Version]
Versions = dict[Piece, list[Version]]


class Trimmer:
    """The pieces that hold one of `phrases` stay, and so do those phrases."""

    def __init__(
        self, pieces: Sequence[Piece], phrases: Sequence[str], draft_passage: DraftPassage
    ) -> None:
        self._pieces, self._draft_passage = pieces, draft_passage
        self._phrases: dict[Piece, tuple[str, ...]] = dict.fromkeys(pieces, ())
        for phrase in phrases:
            holders = (p for p in pieces if phrase_pattern(phrase).search(p.text + p.tail))
            if holder := next(holders, None):
                self._phrases[holder] += (phrase,)
        self._worth = {p: p.weight * (worth(p.text + p.tail) + _DROP) for p in pieces}
        self._bound = {p: [q for q in pieces if p in q.needs or p in q.items] for p in pieces}

    def draft(self, budget: Budget, ending: str = "", retries: int = 0) -> Draft | None:
        """Return what fits before this ending. It is None if only a scrap of the text would.

        Each of the `retries` keeps one of the dearest pieces that the first search dropped.
        """
        choice = {piece: Version(piece.text + piece.tail) for piece in self._pieces}
        if not budget.fits(text := _written(choice) + ending):
            versions = self._versions(budget, max(1, budget.measure(text) - budget.limit))
            choices = list(self._searches(choice, versions, budget, ending, retries))
            if not choices:
                return None
            choice = min(choices, key=lambda each: sum(v.loss for v in each.values()))
        for piece, version in choice.items():  # The user's own engine has the last word.
            own = version.room and self._version(piece, version.room, is_trial=False)
            if own and budget.fits(_written(choice | {piece: own}) + ending):
                choice[piece] = own
        spans = tuple(span for each in choice.items() for span in _spans(*each))
        parts = [version.draft for version in choice.values() if version.draft]
        return combined(Draft(Candidate(_written(choice) + ending, spans)), parts)

    def _searches(
        self, whole: Choice, versions: Versions, budget: Budget, ending: str, retries: int
    ) -> Iterator[Choice]:
        """Yield the choice of the first search and of each retry, if they find one that fits."""
        if not (path := self._path(whole, versions, budget, ending, held=None)):
            return
        first = _refilled(path[-1], whole, versions, budget, ending)
        yield first
        # One large drop can look cheapest at each step, though several small ones lose less.
        dropped = sorted((p for p in first if not first[p].text), key=lambda p: -first[p].loss)
        for held in dropped[:retries]:
            # Up to the step that dropped this piece, a retry would take the same ones.
            fork = next((choice for choice in reversed(path) if choice[held].text), whole)
            if other := self._path(fork, versions, budget, ending, held):
                yield _refilled(other[-1], whole, versions, budget, ending)

    def _path(
        self, start: Choice, versions: Versions, budget: Budget, ending: str, held: Piece | None
    ) -> list[Choice]:
        """Return the choices on the way to one that fits and has `held`, or none if none does."""
        path = [start]
        while not budget.fits(text := _written(path[-1]) + ending):
            over = max(1, budget.measure(text) - budget.limit)
            steps = self._steps(path[-1], versions, budget, over, held)
            if not (best := min(steps, key=lambda step: step[0], default=None)):
                return []
            path.append(path[-1] | best[1])
        return path

    def _steps(
        self, choice: Choice, versions: Versions, budget: Budget, over: int, held: Piece | None
    ) -> Iterator[tuple[float, Choice]]:
        """Yield each change that frees room, with what it loses for each unit that is needed."""
        count = budget.count
        kept = sum(bool(version.text) for version in choice.values())
        for piece in (piece for piece in choice if choice[piece].text):
            changes = [{piece: version} for version in versions[piece]]
            gone = self._going_with(piece, choice)
            if len(gone) < kept and not any(self._phrases[p] or p is held for p in gone):
                changes.append({each: Version("", self._worth[each]) for each in gone})
            for change in changes:
                freed = lost = 0.0
                for each, new in change.items():
                    freed += count(choice[each].text) - count(new.text)
                    lost += new.loss - choice[each].loss
                if freed > 0:
                    yield lost / min(freed, over), change

    def _going_with(self, piece: Piece, choice: Choice) -> list[Piece]:
        gone, is_gone = [piece], {piece}
        for each in gone:
            for other in self._bound[each]:
                if other in is_gone or not choice[other].text:
                    continue
                left = (item for item in other.items if choice[item].text and item not in is_gone)
                if each in other.needs or not any(left):
                    gone.append(other)
                    is_gone.add(other)
        return gone

    def _versions(self, budget: Budget, over: int) -> Versions:
        longest = sorted(self._pieces, key=lambda piece: -len(piece.text))[:_MOST_SHORTENED]
        return {
            p: list(self._shorter(p, budget, over)) if p in longest else [] for p in self._pieces
        }

    def _shorter(self, piece: Piece, budget: Budget, over: int) -> Iterator[Version]:
        text, tail = piece.text, piece.tail
        if tail and not LINK.search(tail) and has_phrases(text, self._phrases[piece]):
            yield Version(text, worth(tail) + piece.weight * _DROP)
        if len(text.split()) < _FEWEST_WORDS and text.isascii():
            return
        length, density = budget.unit.measure(text), budget.unit.density(text)
        limits = {length - over, *(int(length * share) for share in _SHARES)}
        for limit in sorted(each for each in limits if each >= _SHORTEST_VERSION * density):
            room = replace(budget, limit=limit, minimum=0, prefix="", suffix="")
            if version := self._version(piece, room, is_trial=True):
                yield version

    def _version(self, piece: Piece, room: Budget, *, is_trial: bool) -> Version | None:
        if not (draft := self._draft_passage(piece.text, room, "sentence", is_trial=is_trial)):
            return None
        said = _as_its_source(draft.candidate.text, piece.text) + piece.tail
        confidence = draft.candidate.confidence or _UNJUDGED
        if confidence < _LEAST_CONFIDENCE or not has_phrases(said, self._phrases[piece]):
            return None
        lost = piece.weight * max(worth(piece.text + piece.tail) - worth(said), 0)
        depth = max(0.0, 1 - len(draft.candidate.text) / len(piece.text))
        has_subject = not draft.candidate.spans or draft.candidate.spans[0][0] == 0
        risk = 1 - confidence + _DEPTH_RISK * depth**2 + _SUBJECT_RISK * (not has_subject)
        return Version(said, lost + _CHANGE + _RISK * risk, draft, room)


def with_fewer_pieces(pieces: Sequence[Piece], spans: Sequence[Span]) -> list[Piece]:
    """Return the pieces that these spans touch, with those that they need."""
    kept = [p for p in pieces if meets((p.start, p.end), spans)]
    for piece in kept:
        kept += [other for other in piece.needs if other not in kept]
    return sorted(kept, key=lambda piece: piece.start)


def _refilled(
    choice: Choice, whole: Choice, versions: Versions, budget: Budget, ending: str
) -> Choice:
    """Return the choice with each step taken back whose room a later one has freed."""
    for piece in sorted(choice, key=lambda piece: -choice[piece].loss):
        for version in sorted([whole[piece], *versions[piece]], key=lambda each: each.loss):
            if version.loss < choice[piece].loss:
                better = choice | {piece: version}
                if _stands(piece, better) and budget.fits(_written(better) + ending):
                    choice = better
    return choice


def _stands(piece: Piece, choice: Choice) -> bool:
    has_item = not piece.items or any(item in choice and choice[item].text for item in piece.items)
    return has_item and all(choice[other].text for other in piece.needs)


def _as_its_source(summary: str, source: str) -> str:
    """Return the summary with the source's end mark, and no capital that the source lacks."""
    mark = _END_MARK.search(source[-4:])
    if summary.endswith(".") and mark and source[-1] not in "\"”')":
        summary = summary[:-1] + mark[0]
    is_lowered = source[0].islower() and not re.search(rf"\b{re.escape(summary[:3])}", source)
    return summary[0].lower() + summary[1:] if is_lowered else summary


def _spans(piece: Piece, version: Version) -> tuple[Span, ...]:
    if not version.draft:
        return ((piece.start, piece.end),) if version.text else ()
    tail = len(piece.tail.strip())
    after = ((piece.end - tail, piece.end),) if tail else ()
    return shifted(version.draft.candidate.spans, piece.start) + after


def _written(choice: Choice) -> str:
    """A dropped line leaves its paragraph's break to the next one."""
    lines: list[tuple[str, list[str]]] = []
    last: Line | None = None
    gap = ""
    for piece, version in choice.items():
        if piece.line != last:
            gap = max(gap, piece.line.gap, key=len)
        if version.text:
            goes_on = last and gap == " " and last.lead == piece.line.lead  # The same speaker.
            if piece.line != last and not goes_on:
                lines.append((gap * bool(lines) + piece.line.lead, []))
            lines[-1][1].append(version.text)
            gap, last = "", piece.line
    return "".join(opening + join_lines(sentences) for opening, sentences in lines)
