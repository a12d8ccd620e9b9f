"""Leaving words out of a cue, with its sentences read whole across cues."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, combinations, pairwise

from gistfit.limits.measures import count_graphemes
from gistfit.subtitles.caption import LONGEST_CUE, Caption, Changes
from gistfit.subtitles.cuts import Omission
from gistfit.subtitles.omissions import Omissions
from gistfit.subtitles.retiming import Part
from gistfit.subtitles.rules import Rules
from gistfit.text.source import Source

_LONG_PAUSE = 4000  # Milliseconds. No sentence runs across it.
_MOST_OMISSIONS, _MOST_CHOICES = 4, 10
_FAR_TOO_QUICK = 1.25  # Times the speed. A viewer would miss more than a compression drops.
_SUNG = re.compile("[♪♫]")


class Shortener:
    """Reads all the cues as one speech, in which each has the length of its shown text."""

    def __init__(
        self,
        parts: list[Part],
        rules: Rules,
        line_end: str,
        keep: Sequence[str],
        model: str | os.PathLike[str] | None,
    ) -> None:
        self._parts, self._rules, self._line_end = parts, rules, line_end
        said = [part.caption.speech() + self._gap(n) for n, part in enumerate(parts)]
        self._starts = list(accumulate(map(len, said), initial=0))
        self.speech = Source("".join(said))
        self._omissions = Omissions(self.speech, model)
        self._made: list[Omission] = []
        self._kept = {
            offset
            for phrase in filter(str.strip, keep)
            for found in re.finditer(_pattern(phrase), self.speech.text, re.IGNORECASE)
            for offset in range(*found.span())
        }

    def shorten(self, index: int, cue: list[Part]) -> list[Part] | None:
        """Return a cue's parts, the first at `index`, if leaving words out mends them all."""
        parts, made = [], len(self._made)
        for number, part in enumerate(cue, index):
            caption: Caption | None = part.caption
            if self._rules.breaches(part.caption.lines, part.duration):
                caption = self._shorter(number, part.caption.lines, part.duration)
            if caption is None:
                del self._made[made:]
                return None
            parts.append(part._replace(caption=caption))
        return parts

    def _shorter(self, index: int, lines: list[str], duration: int) -> Caption | None:
        caption, start = self._parts[index].caption, self._starts[index]
        if duration <= 0 or len(caption.shown) > LONGEST_CUE or _SUNG.search(caption.shown):
            return None
        if not self.speech.is_english:
            return None
        end = start + len(caption.shown)
        readable = self._rules.room(duration)
        choices = self._choices(start, end)
        is_far_too_quick = count_graphemes(caption.shown) > _FAR_TOO_QUICK * readable
        if self._rules.overflows(lines) or is_far_too_quick:
            room = min(readable, self._rules.line_length * self._rules.lines)
            choices = chain(choices, self._omissions.compressions(start, end, room, self._kept))
        for omissions in choices:
            changes = _changes(omissions, caption.shown, start)
            turns = caption.turns(changes)
            # Counted with the space that a line end replaces, so that any wrapping is slow enough.
            if not turns or count_graphemes(" ".join(turns)) > readable:
                continue
            wrapped = self._rules.wrap(turns)
            if not wrapped or self._rules.breaches(wrapped, duration):
                continue
            if self._omissions.are_faithful([*self._made[-20:], *omissions], start, end):
                self._made += omissions
                return Caption(caption.write(changes, wrapped, self._line_end))
        return None

    def _gap(self, index: int) -> str:
        """What follows a cue in the speech: a space, unless no sentence can run on from it."""
        if index + 1 == len(self._parts):
            return ""
        part, following = self._parts[index : index + 2]
        pause = following.appears - part.disappears
        is_sound = part.caption.shown.endswith((")", "]", "♪"))
        is_new_speaker = following.caption.speech().startswith(" ")
        return "\n\n" if pause > _LONG_PAUSE or is_sound or is_new_speaker else " "

    def _choices(self, start: int, end: int) -> Iterator[tuple[Omission, ...]]:
        """Sets of spare words in one cue, cheapest first."""
        free = (
            omission
            for omission in self._omissions.spare(start, end)
            if self._kept.isdisjoint(range(omission.start, omission.end))
        )
        cheapest = sorted(sorted(free, key=lambda omission: omission.price)[:_MOST_CHOICES])
        sets = (s for size in range(_MOST_OMISSIONS) for s in combinations(cheapest, size + 1))
        for omissions in sorted(sets, key=lambda each: sum(omission.price for omission in each)):
            # Each was priced with the words on both sides of it still there.
            if all(
                any(map(str.isalnum, self.speech.text[one.end : other.start]))
                for one, other in pairwise([*self._made[-1:], *omissions])
            ):
                yield omissions


def _changes(omissions: Sequence[Omission], shown: str, start: int) -> Changes:
    changes = {}
    for omission in omissions:
        for offset in range(omission.start - start, omission.end - start):
            changes[offset] = ""
        if omission.capital is not None:
            changes[omission.capital - start] = shown[omission.capital - start].upper()[0]
    return changes


def _pattern(phrase: str) -> str:
    return r"\s+".join(map(re.escape, phrase.split()))
