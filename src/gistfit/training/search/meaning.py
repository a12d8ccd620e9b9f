"""Meaning of a text as the idf-weighted sum of static word vectors."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 300
# Spans a whole headline, yet keeps the count linear in the length of longer texts.
WINDOW = 15
POWER_STEPS = 3


class Meaning:
    """Unit word vectors and idf weights for ids below `size`."""

    def __init__(self, texts: Sequence[Sequence[int]], size: int) -> None:
        frequency = np.bincount([word for text in texts for word in set(text)], minlength=size)
        self._idf = np.log2(len(texts) / np.maximum(frequency, 1))
        self._vectors = _word_vectors(texts, size)

    def gram(self, words: Sequence[str], ids: NDArray[np.int64]) -> NDArray[np.float64]:
        """Return the dot products of the words' weighted vectors, which is all a cosine needs."""
        vectors = self._vectors[ids].astype(np.float64)
        cosines = vectors @ vectors.T
        # Unknown words, mostly names, have no vector. This gives each a direction of its own.
        spelling = np.array([words.index(word) for word in words])
        cosines[spelling[:, None] == spelling] = 1.0
        weights = self._idf[ids]
        gram: NDArray[np.float64] = cosines * np.outer(weights, weights)
        return gram


def _word_vectors(texts: Sequence[Sequence[int]], size: int) -> NDArray[np.float32]:
    """Factorise the positive pointwise mutual information of words by subspace iteration."""
    rows, columns, counts = _cooccurrences(texts, size)
    totals = np.bincount(rows, weights=counts, minlength=size)
    information = np.log(counts * totals.sum() / (totals[rows] * totals[columns]))
    positive = information > 0
    rows, columns = rows[positive], columns[positive]
    values = information[positive].astype(np.float32)
    spans = [slice(*span) for span in pairwise(np.searchsorted(rows, np.arange(size + 1)))]

    basis = np.random.default_rng(0).standard_normal((size, DIMENSIONS), dtype=np.float32)
    for _ in range(POWER_STEPS):
        basis = _orthonormalise(np.stack([values[span] @ basis[columns[span]] for span in spans]))
    # Scaling by the singular values would let a few broad topics drown the words themselves.
    norms = np.linalg.norm(basis, axis=1, keepdims=True)
    basis /= np.maximum(norms, 1e-12)
    return basis


def _cooccurrences(
    texts: Sequence[Sequence[int]], size: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Return the rows (ascending), columns and counts of a symmetric sparse matrix."""
    stream = np.array([word for text in texts for word in text], dtype=np.int64)
    owner = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    pairs = [stream * size + stream]
    for gap in range(1, WINDOW + 1):
        together = owner[:-gap] == owner[gap:]
        left, right = stream[:-gap][together], stream[gap:][together]
        pairs += [left * size + right, right * size + left]
    keys, counts = np.unique(np.concatenate(pairs), return_counts=True)
    return keys // size, keys % size, counts


def _orthonormalise(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return a basis of the column space. Unlike QR, this adds no noise when the rank is low."""
    wide = matrix.astype(np.float64)
    squares, directions = np.linalg.eigh(wide.T @ wide)
    kept = squares > 1e-10 * squares.max(initial=0.0)
    basis: NDArray[np.float32] = matrix @ (directions[:, kept] / np.sqrt(squares[kept])).astype(
        np.float32
    )
    return basis
