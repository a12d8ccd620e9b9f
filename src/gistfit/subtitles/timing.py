"""Sharing out time among cues, so that as many as possible can be read.

The starts and ends of a run of cues form a chain. Each may shift by a whole number of steps, and
every cost depends on one shift or on two that are neighbours, so the Viterbi algorithm finds the
cheapest timing of the whole run. All times are in milliseconds.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gistfit.subtitles.rules import Timing, milliseconds

Times = tuple[int, int]
_Costs = NDArray[np.float64]

_STEPS = 100  # In each direction.
# The costs of a millisecond. A cue that lingers is hardly noticed, unlike speech with no cue.
_LATE_END, _EARLY_START, _EARLY_END, _LATE_START = 1, 2, 3, 4
_LACKING = 30
_DOUBLING_SHIFT = 1000  # A shift of this size costs twice as much a millisecond as a small one.
_UNREADABLE = 1e9  # More than all the shifts that could mend one cue.


class Slot(NamedTuple):
    """A cue's speech, and the time that its text `needs`. It never gets less than `least`."""

    starts: int
    ends: int
    needs: int = 0
    least: int = 0
    is_fixed: bool = False


def share_time(slots: Sequence[Slot], timing: Timing) -> list[Times]:
    """Return when each cue appears and disappears. Cues that overlap stay as they are."""
    times = [(slot.starts, slot.ends) for slot in slots]
    reach = 2 * milliseconds(timing.max_shift) + milliseconds(timing.min_gap)
    for run in _runs(slots, reach):
        if any(slot.needs > slot.ends - slot.starts for _, slot in run):
            solved = _solve([slot for _, slot in run], timing)
            for (index, slot), new in zip(run, solved, strict=True):
                if not slot.is_fixed:
                    times[index] = new
    return times


def _runs(slots: Sequence[Slot], reach: int) -> Iterator[list[tuple[int, Slot]]]:
    """Yield the cues that can touch one another, in order. Those that overlap become one."""
    run: list[tuple[int, Slot]] = []
    for index, slot in sorted(enumerate(slots), key=lambda each: each[1][:2]):
        if slot.is_fixed or slot.ends < slot.starts:
            slot = Slot(slot.starts, max(slot.starts, slot.ends), is_fixed=True)
        if run and slot.starts < (last := run[-1][1]).ends:
            run[-1] = index, Slot(last.starts, max(last.ends, slot.ends), is_fixed=True)
            continue
        if run and slot.starts > run[-1][1].ends + reach:
            yield run
            run = []
        run.append((index, slot))
    yield run


def _solve(run: list[Slot], timing: Timing) -> list[Times]:
    step = max(1, milliseconds(timing.max_shift) // _STEPS)
    still = milliseconds(timing.max_shift) // step  # The index of no shift.
    shifts = step * np.arange(-still, still + 1)
    growths = step * np.arange(-2 * still, 2 * still + 1)
    edges = [edge for slot in run for edge in (slot.starts, slot.ends)]
    own = (costs for slot in run for costs in _edge_costs(slot, shifts))
    total, choices, rows = next(own), [], np.arange(len(shifts))
    for number, (earlier, later) in enumerate(pairwise(edges)):
        spans, is_gap = later - earlier + growths, number % 2 == 1
        if is_gap:
            costs = np.where(spans < milliseconds(timing.min_gap), np.inf, 0)
        else:
            costs = _duration_costs(run[number // 2], spans, timing)
        # A row for each shift of the later edge, and a column for each of the earlier.
        paths = total + sliding_window_view(costs[::-1].copy(), len(shifts))[::-1]
        if is_gap:
            paths[still, still] = total[still]  # A gap that nothing touches may stay too small.
        choices.append(paths.argmin(axis=1).astype(np.int16))
        total = paths[rows, choices[-1]] + next(own)
    path = [int(total.argmin())]
    for choice in reversed(choices):
        path.append(int(choice[path[-1]]))
    moved = (shifts[path[::-1]] + edges).tolist()
    return list(zip(moved[::2], moved[1::2], strict=True))


def _edge_costs(slot: Slot, shifts: NDArray[np.int64]) -> tuple[_Costs, _Costs]:
    """Return the cost of each shift of a cue's start, and of its end."""
    size = np.abs(shifts) * (1 + np.abs(shifts) / _DOUBLING_SHIFT)
    if slot.is_fixed:
        size[shifts != 0] = np.inf
    start = size * np.where(shifts < 0, _EARLY_START, _LATE_START)
    end = size * np.where(shifts < 0, _EARLY_END, _LATE_END)
    half = (slot.ends - slot.starts) / 2  # A cue stays on screen at the middle of its speech.
    start[(shifts > half) | (shifts < -slot.starts)] = np.inf
    end[shifts < -half] = np.inf
    return start, end


def _duration_costs(slot: Slot, durations: NDArray[np.int64], timing: Timing) -> _Costs:
    had = slot.ends - slot.starts
    enough = max(slot.needs, milliseconds(timing.min_duration))
    wanted = enough if slot.needs > had else min(had, enough)
    costs = _LACKING * np.maximum(wanted - durations, 0) + _UNREADABLE * (durations < slot.needs)
    shortest = max(min(had, enough), slot.least)
    longest = max(had, milliseconds(timing.max_duration))
    return np.where((shortest <= durations) & (durations <= longest), costs, np.inf)
