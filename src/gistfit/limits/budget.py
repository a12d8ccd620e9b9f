"""The room that an engine may fill."""

from dataclasses import dataclass
from typing import Self

from gistfit.errors import OptionError
from gistfit.options import whole_number


@dataclass(frozen=True)
class Budget:
    """A limit, a minimum, and the measure of both. Engines never count for themselves."""

    limit: int
    minimum: int = 0
    unit: str = "chars"

    @classmethod
    def checked(cls, limit: object, minimum: int | None = None) -> Self:
        budget = cls(whole_number("max", limit), int(minimum or 0))
        if budget.minimum > budget.limit:
            raise OptionError(f"min ({budget.minimum}) is more than max ({budget.limit})")
        return budget

    def measure(self, text: str) -> int:
        """The length of a finished string, and the cost of a word or a joint in a search."""
        return len(text)

    def fits(self, text: str) -> bool:
        return self.measure(text) <= self.limit

    def is_reached(self, text: str) -> bool:
        return self.measure(text) >= self.minimum
