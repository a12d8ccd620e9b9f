"""Turning words into the subword pieces that a pretrained encoder reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Ints = NDArray[np.int64]

MAX_PIECES = 512
_PIECES_PER_UNIT = 5
_CHARACTERS_PER_UNIT = 40


class Pieces(NamedTuple):
    """Piece ids between the start and end markers, and where each unit's pieces lie."""

    ids: Ints
    starts: Ints
    ends: Ints  # Equal to `starts` for a unit with no pieces.


def split_pieces(tokenizer: Tokenizer, units: Sequence[str]) -> Pieces:
    """Encode at most `MAX_PIECES - 2` units. Long ones lose their tails, so all of them fit."""
    clipped = [unit[:_CHARACTERS_PER_UNIT] for unit in units]
    encoding = tokenizer.encode(clipped, is_pretokenized=True)
    ids = np.array(encoding.ids, dtype=np.int64)
    owners = np.array(encoding.word_ids[1:-1], dtype=np.int64)
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
    most = _PIECES_PER_UNIT
    while most > 1 and (ranks < most).sum() + 2 > MAX_PIECES:
        most -= 1
    kept = ranks < most
    bounds = np.searchsorted(owners[kept], np.arange(len(units) + 1)).astype(np.int64) + 1
    return Pieces(np.concatenate([ids[:1], ids[1:-1][kept], ids[-1:]]), bounds[:-1], bounds[1:])
