"""What became of one row, for one output."""

from typing import NamedTuple

from gistfit.result import DOUBTFUL

COPIED, FAILED, SKIPPED = "copied", "failed", "skipped"


class Outcome(NamedTuple):
    """It is stored in checkpoints as a JSON array, so a change here is a new format there.

    Attributes:
        status: A result's `how`, or one of the three above.
        text: The new cell, or None if there is none.
        remarks: What the closing report counts, each to follow "3 rows".
        is_transient: Whether another try might succeed.
    """

    status: str
    text: str | None = None
    error: str = ""
    warnings: tuple[str, ...] = ()
    confidence: float | None = None
    remarks: tuple[str, ...] = ()
    is_transient: bool = False

    @property
    def needs_review(self) -> bool:
        return self.status == "cut" or (self.confidence is not None and self.confidence < DOUBTFUL)


Outcomes = list[Outcome]
"""A row's, one for each target."""
