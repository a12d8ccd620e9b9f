"""The room that an engine may fill."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from gistfit.caching import Memo, cached_property
from gistfit.limits.editorial import Refusal
from gistfit.limits.units import CHARS, Unit, amount

_SAMPLE = 2000


class Limit(NamedTuple):
    unit: Unit
    most: int


@dataclass(frozen=True)
class Budget:
    """Limits that must all hold for a text once it is finished. Engines never count for themselves.

    Most counts are no sums over words, so `cost` and `room` only steer a search, by the one limit
    that is the `guide`. `fits` decides.
    """

    limit: int
    minimum: int = 0
    unit: Unit = CHARS
    others: tuple[Limit, ...] = ()  # Further lengths.
    shapes: tuple[Limit, ...] = ()  # Limits that no search steers by, such as lines and SMS parts.
    minimum_unit: Unit | None = None  # By default, `unit`.
    prefix: str = ""
    suffix: str = ""
    respell: Callable[[str], str] = str  # For the text between the affixes.
    lay_out: Callable[[str], str] = str  # For the whole.
    guide: Limit | None = None  # By default, `limit` and `unit`.
    refuses: tuple[Refusal, ...] = ()  # Editorial rules. A text that breaks one still fits.
    # The budgets that `replace` makes share this, as a ladder counts the same texts at each limit.
    _memo: Memo = field(default_factory=Memo, compare=False, repr=False)

    @cached_property
    def lengths(self) -> tuple[Limit, ...]:
        return (Limit(self.unit, self.limit), *self.others)

    @cached_property
    def limits(self) -> tuple[Limit, ...]:
        return self.lengths + self.shapes

    def __str__(self) -> str:
        return " and ".join(amount(most, unit.name) for unit, most in self.lengths)

    def finish(self, text: str) -> str:
        """What is sent."""
        return self._memo[self.lay_out, self.prefix + self.respelt(text) + self.suffix]

    def respelt(self, text: str) -> str:
        return self._memo[self.respell, text]

    def measure(self, text: str) -> int:
        return self._memo[self.unit.measure, self.finish(text)]

    def fits(self, text: str) -> bool:
        return self.holds(self.finish(text))

    def holds(self, finished: str) -> bool:
        for unit, most in self.limits:  # noqa: SIM110  A generator would take twice the time.
            if self._memo[unit.measure, finished] > most:
                return False
        return True

    def is_reached(self, text: str) -> bool:
        unit = self.minimum_unit or self.unit
        return not self.minimum or self._memo[unit.measure, self.finish(text)] >= self.minimum

    @cached_property
    def steering(self) -> Limit:
        return self.guide or self.limits[0]

    def cost(self, piece: str) -> int:
        """The steps that a mark, or a word with its space before it, adds to a text."""
        return self.steering.unit.cost(self.respell(piece))

    def cost_of_line(self, line: str) -> int:
        """The `cost` of a whole sentence after another, which is worth remembering."""
        return self._memo[self.steering.unit.cost, self.respelt(" " + line)]

    @cached_property
    def room(self) -> int:
        """The most that the costs of a text may add up to. Its first word pays for a space too."""
        return self._steps(self.steering.most)

    @cached_property
    def least(self) -> int:
        """About the cost at which a text reaches the minimum."""
        unit, guide = self.minimum_unit or self.unit, self.steering.unit
        length = self.minimum * (guide.usual_density / unit.usual_density)
        return self._steps(length) if self.minimum else 0

    def steps_for(self, characters: int) -> int:
        """About the cost of this many characters of English."""
        unit = self.steering.unit
        return round(characters * unit.usual_density / unit.step)

    def characters(self, text: str) -> int:
        """About how many characters of a text like this one fit between the affixes."""
        return self.characters_within(self.steering, text)

    def characters_within(self, limit: Limit, text: str) -> int:
        unit, sample = limit.unit, self.respelt(text[:_SAMPLE])
        left = limit.most - self._memo[unit.count, self.prefix + self.suffix]
        # A character that the guide prices out says nothing about the rest.
        density = min(self._memo[unit.density, sample or "a"], 8 * unit.usual_density)
        return max(1, int(left / density))

    def _steps(self, length: float) -> int:
        unit = self.steering.unit
        left = length - self._memo[unit.count, self.prefix + "a" + self.suffix]
        return max(0, int(left / unit.step) + self._memo[unit.cost, " a"])
