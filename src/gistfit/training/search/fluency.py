"""Fluency of a word sequence under a forward and a backward trigram model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.float64]

BOUNDARY = 0
DISCOUNT = 0.9


@dataclass(frozen=True)
class _Level:
    """The discounted n-grams of one order. An n-gram's key is its ids as digits in base `size`."""

    size: int
    grams: Ids
    shares: Floats
    contexts: Ids
    leftovers: Floats

    @classmethod
    def count(cls, keys: Ids, size: int) -> "_Level":
        grams, counts = np.unique(keys, return_counts=True)
        contexts, owner, kinds = np.unique(grams // size, return_inverse=True, return_counts=True)
        totals = np.bincount(owner, weights=counts)
        shares = (counts - DISCOUNT) / totals[owner]
        return cls(size, grams, shares, contexts, DISCOUNT * kinds / totals)

    def leftover(self, contexts: Ids) -> Floats:
        """Return the mass each context leaves to the order below: all of it, if never seen."""
        return _look_up(self.contexts, self.leftovers, contexts, 1.0)

    def share(self, contexts: Ids, words: Ids) -> Floats:
        """Return the mass this order itself gives each word after its context."""
        return _look_up(self.grams, self.shares, contexts * self.size + words, 0.0)


def _look_up(keys: Ids, values: Floats, wanted: Ids, default: float) -> Floats:
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], default)


class TrigramModel:
    """An interpolated Kneser-Ney model over ids below `size`, where 0 is the boundary."""

    def __init__(self, texts: Sequence[Sequence[int]], size: int) -> None:
        stream = np.array(
            [word for text in texts for word in (BOUNDARY, BOUNDARY, *text)] + [BOUNDARY],
            dtype=np.int64,
        )
        keys = (stream[:-2] * size + stream[1:-1]) * size + stream[2:]
        # Two boundaries in a row only separate one text from the next.
        keys = keys[keys % size**2 != 0]
        self._size = size
        self._trigrams = _Level.count(keys, size)
        # Lower orders count the distinct words an n-gram follows, not its occurrences.
        self._bigrams = _Level.count(self._trigrams.grams % size**2, size)
        self._unigrams = _Level.count(self._bigrams.grams % size, size)

    def log_probs(self, ids: Ids) -> Floats:
        """Return `log p(ids[k] | ids[i], ids[j])` at `[i, j, k]`."""
        nothing = np.zeros(1, dtype=np.int64)
        one = self._unigrams.share(nothing, ids) + self._unigrams.leftover(nothing) / self._size
        last = ids[:, None]
        two = self._bigrams.share(last, ids) + self._bigrams.leftover(last) * one
        pairs = last * self._size + ids
        leftover = self._trigrams.leftover(pairs)
        three = leftover[:, :, None] * two
        # Few pairs were ever seen, and skipping the others saves most of the look-ups.
        seen = leftover < 1.0
        three[seen] += self._trigrams.share(pairs[seen][:, None], ids)
        return np.log(three)


class Fluency:
    """A trigram model for each reading direction."""

    def __init__(self, texts: Sequence[Sequence[int]], size: int) -> None:
        self._forward = TrigramModel(texts, size)
        self._backward = TrigramModel([text[::-1] for text in texts], size)

    def table(self, ids: Ids) -> Floats:
        """Tabulate what each three consecutive positions add to a candidate's log-probability.

        Position 0 is the start, 1 to n are the words and n + 1 is the end. Summing over the
        triples of `start, start, words..., end, end` gives the mean of both directions'
        log-probabilities. Further ends add nothing, so they can serve as padding.
        """
        padded = np.concatenate(([BOUNDARY], ids, [BOUNDARY]))
        forward = self._forward.log_probs(padded)
        backward = self._backward.log_probs(padded).transpose()
        forward[:, -1, -1] = 0.0
        backward[0, 0, :] = 0.0
        backward[-1, -1, -1] = 0.0
        return np.ascontiguousarray((forward + backward) / 2)
