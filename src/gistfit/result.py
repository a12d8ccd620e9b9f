"""What a call returns."""

from dataclasses import dataclass
from typing import Literal

How = Literal["unchanged", "compressed", "rewritten", "cut", "empty"]
Span = tuple[int, int]


@dataclass(frozen=True)
class Result:
    """A text that fits, and how it got there. `str(result)` is the text.

    Attributes:
        text: At most `limit` long.
        length: The text's length in `unit`.
        limit: The `max` that was asked for.
        unit: What `length` and `limit` count. "chars" are code points, as `len` counts.
        engine: The engine that wrote the text, or None if none did.
        how: "unchanged" is the caller's own string. "compressed" lost words, markup or spacing.
            "rewritten" has new or reordered words. "cut" is the last resort, and may stop
            mid-sentence. "empty" means that the input has no content or that nothing fits.
        spans: The `(start, end)` offsets of what was kept, in the caller's own string.
        warnings: One sentence for each promise that had to give way.
    """

    text: str
    length: int
    limit: int
    unit: str
    engine: str | None
    how: How
    spans: tuple[Span, ...] = ()
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.text
