"""Mending the cues that break a rule: by wrapping, by retiming, or else by leaving words out."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from gistfit import forking
from gistfit.errors import InputError
from gistfit.subtitles import retiming
from gistfit.subtitles.caption import Caption
from gistfit.subtitles.cues import LINE_END, find_cues
from gistfit.subtitles.retiming import Part
from gistfit.subtitles.rules import Rules, Timing
from gistfit.subtitles.shortening import Shortener
from gistfit.subtitles.writing import write
from gistfit.text.size import MAX_CHARACTERS

How = Literal["rewrapped", "retimed", "split", "shortened", "unmended"]


@dataclass(frozen=True)
class CueReport:
    """A cue that broke a rule. `number` counts the input's cues from 1, and `breaches` remain.

    `how` is the last step that it needed. In `after`, a blank line lies between a cue's parts.
    """

    number: int
    time: str
    how: How
    before: str
    after: str
    breaches: tuple[str, ...]


@dataclass(frozen=True)
class Mended:
    """The whole file, the input's number of cues, and a report for each that broke a rule.

    `moved` numbers the sound cues that shifted to give time to others. `retimable` numbers the
    shortened and unmended cues that `retime` would mend with every word kept.
    """

    text: str
    cues: int
    reports: tuple[CueReport, ...]
    warnings: tuple[str, ...]
    moved: tuple[int, ...] = ()
    retimable: tuple[int, ...] = ()


@forking.delays_fork()
def mend_subtitles(
    text: str,
    *,
    line_length: int = Rules.line_length,
    lines: int = Rules.lines,
    speed: float = Rules.speed,
    retime: bool = False,
    min_gap: float = Timing.min_gap,
    min_duration: float = Timing.min_duration,
    max_duration: float = Timing.max_duration,
    max_shift: float = Timing.max_shift,
    keep: str | Sequence[str] = (),
    model: str | os.PathLike[str] | None = None,
) -> Mended:
    """Return the content of an SRT or WebVTT file, with the cues that break a rule mended.

    `speed` is in characters a second. With `retime`, cues are split and moved before any word is
    left out, within the four bounds that follow it, in seconds. No word of `keep` is left out.
    """
    rules = Rules(line_length, lines, speed)
    timing = Timing(min_gap, min_duration, max_duration, max_shift)
    given = _read(text)
    line_end = found[0] if (found := LINE_END.search(text)) else "\n"
    whole = [retiming.rewrap(cue, rules, line_end) for cue in given]
    spoken: list[Part] = []
    wrapped: list[Part] = []
    for original, rewrapped in zip(given, whole, strict=True):
        split = retiming.split_cue(original, rewrapped.caption.lines, rules, timing, line_end)
        spoken += split or [original]
        wrapped += [retiming.rewrap(part, rules, line_end) for part in split] or [rewrapped]
    retimed = retiming.retime(spoken, wrapped, rules, timing)
    keep = [keep] if isinstance(keep, str) else keep
    shortener = Shortener(spoken if retime else given, rules, line_end, keep, model)
    parts: list[Part] = []
    shortened = set()
    for cue in _by_cue(retimed if retime else whole):
        if shorter := _breaches(cue, rules) and shortener.shorten(len(parts), cue):
            shortened.add(cue[0].cue.number)
        parts += shorter or cue
    if retime and shortened:  # The shorter cues may have time to spare.
        parts = retiming.retime(spoken, parts, rules, timing)

    cues = _by_cue(parts)
    reports, moved, retimable = [], [], []
    for before, after, if_retimed in zip(given, cues, _by_cue(retimed), strict=True):
        number = before.cue.number
        if _breaches([before], rules):
            reports.append(report := _report(before, after, number in shortened, rules, line_end))
            if report.how in ("shortened", "unmended") and not _breaches(if_retimed, rules):
                retimable.append(number)
        elif after[0].is_moved:
            moved.append(number)
    is_foreign = any(report.breaches for report in reports) and not shortener.speech.is_english
    warnings = ("the model reads only English, so no word was left out",) if is_foreign else ()
    mended = write(text, cues, line_end)
    return Mended(mended, len(cues), tuple(reports), warnings, tuple(moved), tuple(retimable))


def _read(text: str) -> list[Part]:
    if not isinstance(text, str):
        raise InputError(f"the subtitles must be a string, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the subtitles are over the maximum of {MAX_CHARACTERS:,} characters")
    return [
        Part(cue, Caption(text[cue.start : cue.end]), cue.appears, cue.disappears)
        for cue in find_cues(text)
    ]


def _by_cue(parts: list[Part]) -> list[list[Part]]:
    return [list(group) for _, group in groupby(parts, key=lambda part: part.cue)]


def _breaches(parts: list[Part], rules: Rules) -> tuple[str, ...]:
    if not parts[0].cue.is_timed:
        return (*rules.overflows(parts[0].caption.lines), "a time that cannot be read")
    found = (each for part in parts for each in rules.breaches(part.caption.lines, part.duration))
    return tuple(dict.fromkeys(found))


def _report(
    before: Part, after: list[Part], is_shortened: bool, rules: Rules, line_end: str
) -> CueReport:
    how: How
    if breaches := _breaches(after, rules):
        how = "unmended"
    elif is_shortened:
        how = "shortened"
    elif len(after) > 1:
        how = "split"
    else:
        how = "retimed" if after[0].is_moved else "rewrapped"
    text = (2 * line_end).join(part.caption.written for part in after)
    return CueReport(
        before.cue.number, before.cue.time, how, before.caption.written, text, breaches
    )
