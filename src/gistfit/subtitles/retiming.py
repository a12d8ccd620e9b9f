"""The ways to mend a cue that keep every word: new line breaks, a split, and new times."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from gistfit.subtitles.caption import LONGEST_CUE, Caption
from gistfit.subtitles.cues import Cue
from gistfit.subtitles.rules import Rules, Timing, milliseconds
from gistfit.subtitles.splitting import split
from gistfit.subtitles.timing import Slot, share_time

_TIMED_WORD = re.compile(r"<[\d:.]{9,}>")


class Part(NamedTuple):
    """A cue of the output. `cue` is the one of the input that it is, or is a part of."""

    cue: Cue
    caption: Caption
    appears: int
    disappears: int

    @property
    def duration(self) -> int:
        return self.disappears - self.appears

    @property
    def is_moved(self) -> bool:
        return (self.appears, self.disappears) != (self.cue.appears, self.cue.disappears)

    @property
    def has_timed_words(self) -> bool:
        return bool(_TIMED_WORD.search(self.caption.written))


def rewrap(part: Part, rules: Rules, line_end: str) -> Part:
    """Return a cue with new line breaks, if it overflows and can have them."""
    if len(part.caption.shown) > LONGEST_CUE or not rules.overflows(part.caption.lines):
        return part
    return part._replace(caption=_wrapped(part.caption, rules, line_end))


def split_cue(
    whole: Part, lines: list[str], rules: Rules, timing: Timing, line_end: str
) -> list[Part]:
    """Return a cue's parts, which share its speech by their lengths, or none if it stays whole.

    `lines` are the cue's after `rewrap`.
    """
    caption = whole.caption
    is_one_piece = "<ruby" in caption.written or whole.has_timed_words
    if is_one_piece or whole.duration <= 0 or len(caption.shown) > LONGEST_CUE:
        return []
    longest = max(whole.duration, milliseconds(timing.max_duration))
    if not rules.overflows(lines) and rules.time_for(lines) <= longest:
        return []
    parts = split(caption, whole.duration, rules, timing)
    if len(parts) < 2:
        return []
    gap = milliseconds(timing.min_gap)
    starts = (whole.appears + round(share * whole.duration) for _, share in parts)
    spans = pairwise([*starts, whole.disappears + gap])
    return [
        Part(whole.cue, _wrapped(Caption(written), rules, line_end), start, following - gap)
        for (written, _), (start, following) in zip(parts, spans, strict=True)
    ]


def retime(
    spoken: Sequence[Part], parts: Sequence[Part], rules: Rules, timing: Timing
) -> list[Part]:
    """Return `parts` with new times, near those of `spoken`. One that can be read still can."""
    slots = []
    for speech, part in zip(spoken, parts, strict=True):
        needs = rules.time_for(part.caption.lines)
        least = needs if needs <= part.duration else 0
        is_fixed = not (needs and part.cue.is_timed) or part.has_timed_words
        slots.append(Slot(speech.appears, speech.disappears, needs, least, is_fixed))
    return [
        part._replace(appears=appears, disappears=disappears)
        for part, (appears, disappears) in zip(parts, share_time(slots, timing), strict=True)
    ]


def _wrapped(caption: Caption, rules: Rules, line_end: str) -> Caption:
    lines = rules.wrap(caption.turns({}))
    return Caption(caption.write({}, lines, line_end)) if lines else caption
