"""Text that can be edited and still say where each part of it came from."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass

Edit = tuple[int, int, str]
"""Put the string in place of ``text[start:end]``."""


class _Layer:
    """Where the text after one round of edits lies in the text before it."""

    def __init__(self) -> None:
        # Arrays, since there can be an edit for every other character of a long text.
        self.new_starts = array("q", [0])
        self.new_ends = array("q", [0])
        self.old_starts = array("q", [0])
        self.old_ends = array("q", [0])

    def add(self, start: int, end: int, length: int) -> None:
        new_start = self.new_ends[-1] + start - self.old_ends[-1]
        self.new_starts.append(new_start)
        self.new_ends.append(new_start + length)
        self.old_starts.append(start)
        self.old_ends.append(end)

    def origin(self, index: int) -> tuple[int, int]:
        """Return the span that became the character at ``index``."""
        edit = bisect_right(self.new_starts, index) - 1
        if index < self.new_ends[edit]:
            return self.old_starts[edit], self.old_ends[edit]
        old = self.old_ends[edit] + index - self.new_ends[edit]
        return old, old + 1


@dataclass(frozen=True)
class Traced:
    """A text and the edits that led to it."""

    text: str
    layers: tuple[_Layer, ...] = ()

    def edit(self, edits: Iterable[Edit]) -> "Traced":
        """Apply edits, which must be in order and must not overlap."""
        layer = None  # Most rounds change nothing.
        parts: list[str] = []
        done = 0
        for start, end, replacement in edits:
            if replacement != self.text[start:end]:
                parts += self.text[done:start], replacement
                layer = layer or _Layer()
                layer.add(start, end, len(replacement))
                done = end
        if layer is None:
            return self
        parts.append(self.text[done:])
        return Traced("".join(parts), (*self.layers, layer))

    def sub(self, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str]) -> "Traced":
        """Replace every match, as ``re.sub`` does."""
        return self.edit((*match.span(), replace(match)) for match in pattern.finditer(self.text))

    def swap(self, old: str, new: str) -> "Traced":
        """Exchange characters one for one, which moves no offset."""
        if not any(each in self.text for each in old):
            return self
        return Traced(self.text.translate(str.maketrans(old, new)), self.layers)

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the span of the first text that became ``text[start:end]``."""
        for layer in reversed(self.layers):
            first = layer.origin(start)[0]
            start, end = first, layer.origin(end - 1)[1] if end > start else first
        return start, end
