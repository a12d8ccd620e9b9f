"""Deleting a run of words so that the punctuation and the capitals that are left are right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gistfit.engines.compress.passage import COMMA, SPACE
from gistfit.text.words import Word


class Omission(NamedTuple):
    """Leaving out `start:end` of the speech, and giving the letter at `capital` a capital."""

    start: int
    end: int
    capital: int | None = None
    price: float = 0

    def lies_in(self, cue: range) -> bool:
        return self.start in cue and (self.capital or self.end - 1) in cue


def omit(
    words: Sequence[Word], start: int, end: int, joints: NDArray[np.float32]
) -> Omission | None:
    """Leave out `words[start:end]` of a sentence. `joints` scores the link that jumps them."""
    first, last, is_ending = words[start], words[end - 1], end == len(words)
    if (is_ending and not start) or (last.after.strip(",") and not is_ending):
        return None
    past_comma = last.end + (last.after == ",")
    if not start:
        takes_capital = first.text[0].isupper() and words[end].text.islower()
        return Omission(first.start, past_comma, words[end].start if takes_capital else None)
    before = words[start - 1]
    if before.after.strip(",") or (before.after and last.mark == "?"):
        return None  # In "It is late, of course?", the last words do the asking.
    wants_comma = joints[COMMA] > joints[SPACE]
    if is_ending or (last.after and not before.after and wants_comma):
        return Omission(before.end, last.end)
    if before.after and last.after and not wants_comma:
        return Omission(before.end, past_comma)
    return Omission(first.start, past_comma)
