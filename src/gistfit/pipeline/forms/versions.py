"""The ways in which each sentence of a text may be written, and what each one loses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gistfit.limits.budget import Budget
from gistfit.pipeline.candidates import Draft
from gistfit.pipeline.forms.base import DraftPassage
from gistfit.pipeline.forms.outline import LINK, Piece, worth
from gistfit.text.phrases import has_phrases, phrase_pattern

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


@dataclass(frozen=True, eq=False)
class Version:
    """A sentence as it may be written. It is dropped if `text` is empty."""

    text: str
    loss: float = 0.0
    draft: Draft | None = None
    room: Budget | None = None  # That of its draft.


class Versions:
    """Each version is made once, and serves budgets that differ only in limit and affixes.

    The first piece that holds one of `phrases` keeps it in every version.
    """

    def __init__(
        self, pieces: Sequence[Piece], phrases: Sequence[str], draft_passage: DraftPassage
    ) -> None:
        self._draft_passage = draft_passage
        self.phrases: dict[Piece, tuple[str, ...]] = dict.fromkeys(pieces, ())
        for phrase in phrases:
            holders = (p for p in pieces if phrase_pattern(phrase).search(p.text + p.tail))
            if holder := next(holders, None):
                self.phrases[holder] += (phrase,)
        self.whole = {p: Version(p.text + p.tail) for p in pieces}
        self.dropped = {p: Version("", p.weight * (worth(p.text + p.tail) + _DROP)) for p in pieces}
        self._longest = sorted(pieces, key=lambda piece: -len(piece.text))[:_MOST_SHORTENED]
        self._without_tail = {
            p: Version(p.text, worth(p.tail) + p.weight * _DROP)
            for p in self._longest
            if p.tail and not LINK.search(p.tail) and has_phrases(p.text, self.phrases[p])
        }
        self._trials: dict[tuple[Piece, int], Version | None] = {}

    def shorter(self, budget: Budget, over: int) -> dict[Piece, tuple[Version, ...]]:
        """Return the shorter versions of the longest pieces, in a text that is `over` too long."""
        return {piece: tuple(self._shorter(piece, budget, over)) for piece in self._longest}

    def _shorter(self, piece: Piece, budget: Budget, over: int) -> Iterator[Version]:
        text = piece.text
        if piece in self._without_tail:
            yield self._without_tail[piece]
        if len(text.split()) < _FEWEST_WORDS and text.isascii():
            return
        length, density = budget.unit.measure(text), budget.unit.density(text)
        limits = {length - over, *(int(length * share) for share in _SHARES)}
        for limit in sorted(each for each in limits if each >= _SHORTEST_VERSION * density):
            if (piece, limit) not in self._trials:
                room = replace(budget, limit=limit, minimum=0, prefix="", suffix="")
                self._trials[piece, limit] = self.within(piece, room, is_trial=True)
            if version := self._trials[piece, limit]:
                yield version

    def within(self, piece: Piece, room: Budget, *, is_trial: bool) -> Version | None:
        """Return the piece as a model shortens it to this room, unless that is doubtful."""
        if not (draft := self._draft_passage(piece.text, room, "sentence", is_trial=is_trial)):
            return None
        said = _as_its_source(draft.candidate.text, piece.text) + piece.tail
        confidence = draft.candidate.confidence or _UNJUDGED
        if confidence < _LEAST_CONFIDENCE or not has_phrases(said, self.phrases[piece]):
            return None
        lost = piece.weight * max(worth(piece.text + piece.tail) - worth(said), 0)
        depth = max(0.0, 1 - len(draft.candidate.text) / len(piece.text))
        has_subject = not draft.candidate.spans or draft.candidate.spans[0][0] == 0
        risk = 1 - confidence + _DEPTH_RISK * depth**2 + _SUBJECT_RISK * (not has_subject)
        return Version(said, lost + _CHANGE + _RISK * risk, draft, room)


def _as_its_source(summary: str, source: str) -> str:
    """Return the summary with the source's end mark, and no capital that the source lacks."""
    mark = _END_MARK.search(source[-4:])
    if summary.endswith(".") and mark and source[-1] not in "\"”')":
        summary = summary[:-1] + mark[0]
    is_lowered = source[0].islower() and not re.search(rf"\b{re.escape(summary[:3])}", source)
    return summary[0].lower() + summary[1:] if is_lowered else summary
