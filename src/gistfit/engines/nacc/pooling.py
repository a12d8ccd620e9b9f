"""Making the best single path a better guess at the best summary.

CTC spreads a word's probability over several slots. A single path sees only one of them, so it
takes a blank instead, or else takes the word twice.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gistfit.engines.nacc.tokens import RESERVED
from gistfit.text.function_words import is_function_word
from gistfit.text.stems import stem

_LEAST_MASS = 0.003


class Filling(NamedTuple):
    """How hard the exact decoder is pushed to use its room, in log-probability."""

    blank_price: float = 2.0
    bonus: float = 0.1  # For each character.


def pool_words(
    log_probs: NDArray[np.float32], spelling: Callable[[int], str]
) -> NDArray[np.float32]:
    """Move all the mass of each content word, in any inflection, to its likeliest form and slot."""
    mass = np.exp(log_probs).sum(axis=0)
    mass[: len(RESERVED)] = 0
    forms = defaultdict(list)
    for column in np.flatnonzero(mass > _LEAST_MASS).tolist():
        word = spelling(column)
        if word[0].isalnum() and not is_function_word(word):
            forms[stem(word)].append(column)
    masses = {column: mass.item(column) for columns in forms.values() for column in columns}
    best = [max(columns, key=masses.__getitem__) for columns in forms.values()]
    totals = [min(1, sum(map(masses.__getitem__, columns))) for columns in forms.values()]
    pooled = log_probs.copy()
    pooled[:, list(masses)] = -np.inf
    if best:
        pooled[log_probs[:, best].argmax(axis=0), best] = np.log(totals)
    return pooled
