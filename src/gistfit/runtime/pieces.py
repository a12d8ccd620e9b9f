"""Turning words into the subword pieces that a pretrained encoder reads."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

MAX_PIECES = 512
_PIECES_PER_UNIT = 5
_CHARACTERS_PER_UNIT = 40
_MOST_KNOWN_WORDS = 30_000


class Pieces(NamedTuple):
    """Piece ids between the start and end markers, and where each unit's pieces lie."""

    ids: Ints
    starts: Ints
    ends: Ints  # Equal to `starts` for a unit with no pieces.


def split_pieces(tokenizer: Tokenizer, units: Sequence[str]) -> Pieces:
    """Encode at most `MAX_PIECES - 2` units. Long ones lose their tails, so all of them fit."""
    whole = pieces_of(tokenizer, [unit[:_CHARACTERS_PER_UNIT] for unit in units])
    most = _PIECES_PER_UNIT
    spelt = [pieces[:most] for pieces in whole]
    while most > 1 and sum(map(len, spelt)) + 2 > MAX_PIECES:
        most -= 1
        spelt = [pieces[:most] for pieces in spelt]
    start, end = markers_of(tokenizer)
    bounds = np.fromiter(accumulate(map(len, spelt), initial=1), np.int64)
    return Pieces(np.array([start, *chain(*spelt), end], np.int64), bounds[:-1], bounds[1:])


def pieces_of(tokenizer: Tokenizer, words: Sequence[str]) -> list[Sequence[int]]:
    """Return the pieces of each word. The tokenizer is slow, so it is asked only about new ones."""
    known = _known_words(tokenizer)
    found = list(map(known.get, words))
    new: dict[str, list[int]] = {w: [] for w, old in zip(words, found, strict=True) if old is None}
    if new:
        encoding = tokenizer.encode(list(new), is_pretokenized=True, add_special_tokens=False)
        by_number = list(new.values())
        numbers = cast(list[int], encoding.word_ids)  # Only a special piece has no word.
        for number, piece in zip(numbers, encoding.ids, strict=True):
            by_number[number].append(piece)
        if len(known) > _MOST_KNOWN_WORDS:
            known.clear()
        known.update(zip(new, map(tuple, by_number), strict=True))
    return [new[word] if old is None else old for word, old in zip(words, found, strict=True)]


@lru_cache(maxsize=8)
def _known_words(tokenizer: Tokenizer) -> dict[str, tuple[int, ...]]:
    return {}


@lru_cache(maxsize=8)
def markers_of(tokenizer: Tokenizer) -> tuple[int, int]:
    """Return the pieces that start and end a text."""
    start, end = tokenizer.encode("").ids
    return start, end
