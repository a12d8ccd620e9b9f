"""Shortening a text sentence by sentence, so that its lines stay apart.

Each step shortens or drops the sentence that loses least for the room that it frees.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from gistfit.caching import Memo
from gistfit.engines.base import Candidate
from gistfit.limits.budget import Budget
from gistfit.limits.units import Unit
from gistfit.pipeline.candidates import Draft
from gistfit.pipeline.forms.base import DraftPassage, Line, combined, meets, shifted
from gistfit.pipeline.forms.outline import Piece
from gistfit.pipeline.forms.versions import Version, Versions
from gistfit.result import Span
from gistfit.text.scripts import join_lines

MOST_PIECES = 200  # The search takes time that grows with their square.
_REMEMBERED = 256

Choice = dict[Piece, Version]
Shorter = dict[Piece, tuple[Version, ...]]


class Step(NamedTuple):
    change: Choice
    lost: float
    freed: float


class Trimmer:
    """The pieces that hold one of `phrases` stay, and so do those phrases.

    It serves budgets that differ only in limit and affixes.
    """

    def __init__(
        self, pieces: Sequence[Piece], phrases: Sequence[str], draft_passage: DraftPassage
    ) -> None:
        self._pieces, self._versions = pieces, Versions(pieces, phrases, draft_passage)
        self._bound = {p: [q for q in pieces if p in q.needs or p in q.items] for p in pieces}
        # At each of a ladder's limits, the search passes through mostly the same choices.
        self._survey = lru_cache(_REMEMBERED)(self._surveyed)
        self._lengths = Memo()

    def draft(self, budget: Budget, ending: str = "", retries: int = 0) -> Draft | None:
        """Return what fits before this ending. It is None if only a scrap of the text would.

        Each of the `retries` keeps one of the dearest pieces that the first search dropped.
        """
        choice = self._versions.whole
        if not budget.fits(text := _written(choice) + ending):
            shorter = self._versions.shorter(budget, max(1, budget.measure(text) - budget.limit))
            if not (choices := list(self._searches(shorter, budget, ending, retries))):
                return None
            choice = min(choices, key=lambda each: sum(v.loss for v in each.values()))
        for piece, version in choice.items():  # The user's own engine has the last word.
            own = version.room and self._versions.within(piece, version.room, is_trial=False)
            if own and budget.fits(_written(choice | {piece: own}) + ending):
                choice[piece] = own
        spans = tuple(span for each in choice.items() for span in _spans(*each))
        parts = [version.draft for version in choice.values() if version.draft]
        return combined(Draft(Candidate(_written(choice) + ending, spans)), parts)

    def _searches(
        self, shorter: Shorter, budget: Budget, ending: str, retries: int
    ) -> Iterator[Choice]:
        """Yield the choice of the first search and of each retry, if they find one that fits."""
        if not (path := self._path(self._versions.whole, shorter, budget, ending, held=None)):
            return
        first = self._refilled(path[-1], shorter, budget, ending)
        yield first
        # One large drop can look cheapest at each step, though several small ones lose less.
        dropped = sorted((p for p in first if not first[p].text), key=lambda p: -first[p].loss)
        for held in dropped[:retries]:
            # Up to the step that dropped this piece, a retry would take the same ones.
            fork = next((choice for choice in reversed(path) if choice[held].text), path[0])
            if other := self._path(fork, shorter, budget, ending, held):
                yield self._refilled(other[-1], shorter, budget, ending)

    def _path(
        self, start: Choice, shorter: Shorter, budget: Budget, ending: str, held: Piece | None
    ) -> list[Choice]:
        """Return the choices on the way to one that fits and has `held`, or none if none does."""
        path, offered = [start], tuple(shorter.items())
        while True:
            text, steps = self._survey(tuple(path[-1].values()), offered, budget.unit)
            if budget.fits(text + ending):
                return path
            if held:
                steps = [s for s in steps if s.change.get(held) is not self._versions.dropped[held]]
            if not steps:
                return []
            over = max(1, budget.measure(text + ending) - budget.limit)
            prices = [lost / (freed if freed < over else over) for _, lost, freed in steps]
            path.append(path[-1] | steps[prices.index(min(prices))].change)

    def _surveyed(
        self,
        chosen: tuple[Version, ...],
        offered: tuple[tuple[Piece, tuple[Version, ...]], ...],
        unit: Unit,
    ) -> tuple[str, list[Step]]:
        """Return the text of a choice, and each step from it that frees room."""
        choice, shorter = dict(zip(self._pieces, chosen, strict=True)), dict(offered)
        lengths, count = self._lengths, unit.count
        kept, steps = [piece for piece in choice if choice[piece].text], []
        for piece in kept:
            changes = [{piece: version} for version in shorter.get(piece, ())]
            gone = self._going_with(piece, choice)
            if len(gone) < len(kept) and not any(map(self._versions.phrases.get, gone)):
                changes.append({each: self._versions.dropped[each] for each in gone})
            for change in changes:
                freed = lost = 0.0
                for each, new in change.items():
                    freed += lengths[count, choice[each].text] - lengths[count, new.text]
                    lost += new.loss - choice[each].loss
                if freed > 0:
                    steps.append(Step(change, lost, freed))
        return _written(choice), steps

    def _going_with(self, piece: Piece, choice: Choice) -> list[Piece]:
        gone, is_gone = [piece], {piece}
        for each in gone:
            for other in self._bound[each]:
                if other in is_gone or not choice[other].text:
                    continue
                if each in other.needs or all(
                    item in is_gone or not choice[item].text for item in other.items
                ):
                    gone.append(other)
                    is_gone.add(other)
        return gone

    def _refilled(self, choice: Choice, shorter: Shorter, budget: Budget, ending: str) -> Choice:
        """Return the choice with each step taken back whose room a later one has freed."""
        for piece in sorted(choice, key=lambda piece: -choice[piece].loss):
            versions = [self._versions.whole[piece], *shorter.get(piece, ())]
            for version in sorted(versions, key=lambda each: each.loss):
                if version.loss < choice[piece].loss:
                    better = choice | {piece: version}
                    if _stands(piece, better) and budget.fits(_written(better) + ending):
                        choice = better
        return choice


def with_fewer_pieces(pieces: Sequence[Piece], spans: Sequence[Span]) -> list[Piece]:
    """Return the pieces that these spans touch, with those that they need."""
    kept = [p for p in pieces if meets((p.start, p.end), spans)]
    for piece in kept:
        kept += [other for other in piece.needs if other not in kept]
    return sorted(kept, key=lambda piece: piece.start)


def _stands(piece: Piece, choice: Choice) -> bool:
    has_item = not piece.items or any(item in choice and choice[item].text for item in piece.items)
    return has_item and all(choice[other].text for other in piece.needs)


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
        line = piece.line
        if len(line.gap) > len(gap) and line != last:
            gap = line.gap
        if version.text:
            goes_on = last and gap == " " and last.lead == line.lead  # The same speaker.
            if line != last and not goes_on:
                lines.append((gap * bool(lines) + line.lead, []))
            lines[-1][1].append(version.text)
            gap, last = "", line
    return "".join([opening + join_lines(sentences) for opening, sentences in lines])
