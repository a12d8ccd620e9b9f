"""The score that the search maximises: `log(1 / perplexity) + exponent * log((1 + cos) / 2)`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gistfit.training.search.fluency import BOUNDARY, Fluency
from gistfit.training.search.meaning import Meaning

UNKNOWN = BOUNDARY + 1
PUNCTUATION = frozenset(
    ('"', "'", "''", "`", "``", "!", "=", "-", "--", ",", "?", ".", "-lrb-", "-rrb-", "\\/")
)

# Both were chosen on Gigaword's validation set. The published exponent, 12, suits sent2vec.
EXPONENT = 24.0
LEAD_HALF_LIFE = 12.0


@dataclass(frozen=True, eq=False)
class Objective:
    """Fluency and meaning, as learnt from unpaired texts.

    `exponent` weighs meaning against fluency. `lead_half_life` departs from the published
    objective: a source word's part in the meaning to keep halves every so many words, since news
    puts its point first. `dataclasses.replace` changes either without fitting again.
    """

    vocabulary: dict[str, int] = field(repr=False)
    fluency: Fluency
    meaning: Meaning
    exponent: float = EXPONENT
    lead_half_life: float | None = None

    def __post_init__(self) -> None:
        if not self.exponent >= 0:
            raise ValueError(f"exponent must be at least 0, not {self.exponent}")
        if self.lead_half_life is not None and not self.lead_half_life > 0:
            raise ValueError(f"lead_half_life must be positive or None, not {self.lead_half_life}")

    @classmethod
    def fit(
        cls,
        corpus: Sequence[Sequence[str]],
        *,
        exponent: float = EXPONENT,
        lead_half_life: float | None = None,
    ) -> "Objective":
        """Fit on lower-cased texts whose punctuation is split off and whose digits are `#`."""
        vocabulary: dict[str, int] = {}
        texts = []
        for tokens in corpus:
            if isinstance(tokens, str):
                raise TypeError("corpus must hold sequences of tokens, not strings")
            words = [token for token in tokens if token not in PUNCTUATION]
            if words:
                texts.append(
                    [vocabulary.setdefault(word, UNKNOWN + 1 + len(vocabulary)) for word in words]
                )
        if not texts:
            raise ValueError("corpus must hold at least one word")
        size = UNKNOWN + 1 + len(vocabulary)
        return cls(vocabulary, Fluency(texts, size), Meaning(texts, size), exponent, lead_half_life)


class Scorer:
    """The objective for one source of n words, tabulated to score many candidates at once.

    A candidate is an ascending row of positions from 1 to n, padded with `end`.
    """

    def __init__(self, objective: Objective, words: Sequence[str]) -> None:
        ids = np.array([objective.vocabulary.get(word, UNKNOWN) for word in words], dtype=np.int64)
        self.end = len(words) + 1
        self._exponent = objective.exponent
        self._triples = objective.fluency.table(ids).ravel()
        self._gram = np.pad(objective.meaning.gram(words, ids), 1)
        source = np.ones(self.end + 1)
        if objective.lead_half_life is not None:
            source[1:] = 0.5 ** (np.arange(self.end) / objective.lead_half_life)
        self._towards_source = self._gram @ source / _root(source @ self._gram @ source)

    def __call__(self, candidates: NDArray[np.int64]) -> NDArray[np.float64]:
        """Score `[candidates, slots]` positions; a candidate without words scores `-inf`."""
        count, slots = candidates.shape
        base = self.end + 1
        path = np.zeros((slots + 4, count), dtype=np.int64)
        path[2:-2] = candidates.T
        path[-2:] = self.end
        log_prob = self._triples.take((path[:-2] * base + path[1:-1]) * base + path[2:]).sum(axis=0)
        words = (path[2:-2] < self.end).sum(axis=0)

        chosen = np.zeros((count, base))
        chosen[np.arange(count), path[2:-2]] = 1.0
        norm = _root(np.einsum("ij,ij->i", chosen @ self._gram, chosen))
        similarity = np.maximum((1 + chosen @ self._towards_source / norm) / 2, 1e-12)
        # The boundary is one more token to predict.
        scores = log_prob / (words + 1) + self._exponent * np.log(similarity)
        return np.where(words > 0, scores, -np.inf)


def _root(square: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return a norm that is safe to divide by: a word found in every text weighs nothing."""
    return np.sqrt(np.maximum(square, 1e-12))
