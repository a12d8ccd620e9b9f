"""What NACC's networks read, and what their logits mean. Training and inference share this."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from gistfit.engines.nacc.tokens import END, START, UNKNOWN, Token, output_columns
from gistfit.engines.pieces import Ints, split_pieces


def word_ids(tokens: Sequence[Token], vocabulary: dict[str, int]) -> Ints:
    """The published network's input: one id for each slot."""
    return np.array([START, *(vocabulary.get(t.form, UNKNOWN) for t in tokens), END], np.int64)


def piece_ids(tokens: Sequence[Token], tokenizer: Tokenizer) -> tuple[Ints, Ints]:
    """The pointer network's input: piece ids, and the piece at which each slot lies."""
    pieces = split_pieces(tokenizer, [token.form for token in tokens])
    return pieces.ids, np.array([0, *pieces.starts, len(pieces.ids) - 1], np.int64)


def add_pointers(
    logits: NDArray[np.float32], tokens: Sequence[Token], vocabulary: dict[str, int]
) -> NDArray[np.float32]:
    """Log-probabilities [slots, words + tokens], with the ways to write one spelling added up."""
    words = len(vocabulary)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    merged = np.zeros((len(logits), words + len(tokens)), np.float32)
    merged[:, :words] = weights[:, :words]
    # The first and last slots hold markers, which nothing points to.
    np.add.at(merged.T, output_columns(tokens, vocabulary), weights[:, words + 1 : -1].T)
    with np.errstate(divide="ignore"):
        log_probs: NDArray[np.float32] = np.log(merged / merged.sum(axis=1, keepdims=True))
    return log_probs
