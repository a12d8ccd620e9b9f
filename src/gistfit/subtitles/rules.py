"""What makes a cue readable: the length and number of its lines, its speed and its times."""

import math
from dataclasses import asdict, dataclass

from gistfit.errors import OptionError
from gistfit.limits.lines import wrap
from gistfit.limits.measures import count_graphemes
from gistfit.options import whole_number

_MOST_EXTRA_LINES = 4
_MOST_SECONDS = 3600


@dataclass(frozen=True)
class Rules:
    """The defaults are those of Netflix's guide for English. `speed` is in characters a second."""

    line_length: int = 42
    lines: int = 2
    speed: float = 17

    def __post_init__(self) -> None:
        whole_number("line_length", self.line_length)
        whole_number("lines", self.lines)
        if not (isinstance(self.speed, int | float) and 0 < self.speed < math.inf):
            raise OptionError(f"speed must be a number above 0, not {self.speed!r}")

    def room(self, duration: int) -> int:
        """The characters that can be read in this many milliseconds."""
        return int(min(self.speed * duration / 1000, 1e9))

    def time_for(self, lines: list[str]) -> int:
        """The milliseconds that it takes to read these lines."""
        size = sum(map(count_graphemes, lines))
        time = math.ceil(min(1000 * size / self.speed, 1e12))
        return time + (self.room(time) < size)  # The division may have been rounded down.

    def overflows(self, lines: list[str]) -> list[str]:
        """The rules for the screen that these lines break."""
        longest = max(map(count_graphemes, lines), default=0)
        too_wide = [f"a line of {longest} characters"] if longest > self.line_length else []
        return too_wide + ([f"{len(lines)} lines"] if len(lines) > self.lines else [])

    def breaches(self, lines: list[str], duration: int) -> tuple[str, ...]:
        """The rules that these lines break. Spaces count as characters, and line ends do not."""
        size, breaches = sum(map(count_graphemes, lines)), self.overflows(lines)
        if lines and duration <= 0:
            breaches.append("no time on screen")
        elif lines and size > self.room(duration):
            speed = math.ceil(10_000 * size / duration) / 10
            breaches.append(f"{speed:g} characters a second")
        return tuple(breaches)

    def wrap(self, turns: list[str]) -> list[str] | None:
        """Each speaker's words on lines of their own: the fewest, even if they are too many."""
        lines = []
        for turn in turns:
            wrapped = wrap(turn, self.line_length, self.lines + _MOST_EXTRA_LINES, count_graphemes)
            if wrapped is None:
                return None
            lines += wrapped
        return lines


@dataclass(frozen=True)
class Timing:
    """The bounds of retiming, in seconds. The first three are those of Netflix's guide."""

    min_gap: float = 0.084  # Two frames, at 24 a second.
    min_duration: float = 0.834
    max_duration: float = 7
    max_shift: float = 1

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not (isinstance(value, int | float) and 0 <= value <= _MOST_SECONDS):
                raise OptionError(f"{name} must be 0 to {_MOST_SECONDS} seconds, not {value!r}")
        if self.min_duration > self.max_duration:
            raise OptionError(
                f"min_duration is {self.min_duration:g}, above max_duration, {self.max_duration:g}"
            )


def milliseconds(seconds: float) -> int:
    return round(1000 * seconds)
