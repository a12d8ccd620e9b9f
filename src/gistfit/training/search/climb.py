"""First-choice hill climbing over subsets of a sentence's words, with all restarts in step."""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from gistfit.training.search.objective import PUNCTUATION, Objective, Scorer

# [candidates, slots], in the form that Scorer takes.
Candidates = NDArray[np.int64]

# The fluency table is cubic in the words, and the published effort grows faster still.
# The caps on effort leave it as published up to 13 words out of 50.
MAX_WORDS = 100
MAX_RESTARTS = 300
MAX_STEPS = 1000
ENUMERATION_BATCH = 4096


def search_by_words(
    tokens: Sequence[str], objective: Objective, words: int, seed: int
) -> list[int]:
    """Return the ascending indices of the best `words` tokens found, or all if there are fewer.

    Punctuation is never chosen. Only the first `max(MAX_WORDS, words)` other tokens are read.
    """
    if words < 0:
        raise ValueError(f"words must be at least 0, not {words}")
    indices = _word_indices(tokens)[: max(MAX_WORDS, words)]
    if words == 0 or len(indices) <= words:
        return indices[:words]
    score = Scorer(objective, [tokens[index] for index in indices])
    restarts, steps = _effort(len(indices), words)
    if comb(len(indices), words) <= restarts * steps:
        best = _best_of(score, _subsets(range(1, score.end), [words], score.end))
    else:
        best = _climb_by_words(score, words, restarts, steps, np.random.default_rng(seed))
    return [indices[position - 1] for position in best]


def search_by_characters(
    tokens: Sequence[str], objective: Objective, limit: int, seed: int
) -> list[int]:
    """Return the ascending indices of the best tokens found that, joined by spaces, fit `limit`.

    Punctuation is never chosen. Only the first `MAX_WORDS` other tokens are read, and if they all
    fit they are all returned. The result is empty only if none of them fits.
    """
    if limit < 0:
        raise ValueError(f"limit must be at least 0, not {limit}")
    indices = _word_indices(tokens)[:MAX_WORDS]
    # By position, so that padding is free. Each word pays for a space, and the room has one spare.
    costs = np.array([0, *(len(tokens[index]) + 1 for index in indices), 0])
    room = limit + 1
    if costs.sum() <= room:
        return indices
    usable = np.flatnonzero((costs > 0) & (costs <= room))
    if len(usable) == 0:
        return []
    score = Scorer(objective, [tokens[index] for index in indices])
    sizes = range(1, int((np.sort(costs[usable]).cumsum() <= room).sum()) + 1)
    restarts, steps = _effort(len(usable), round(min(room / costs[usable].mean(), len(usable))))
    if sum(comb(len(usable), size) for size in sizes) <= restarts * steps:
        subsets = _subsets(usable.tolist(), sizes, score.end)
        best = _best_of(score, subsets[costs[subsets].sum(axis=1) <= room])
    else:
        rng = np.random.default_rng(seed)
        starts = _random_fills(costs, room, restarts, rng)[:, : sizes[-1]]
        best = _climb_by_characters(score, starts, costs, room, steps, rng)
    return [indices[position - 1] for position in best if position < score.end]


def _word_indices(tokens: Sequence[str]) -> list[int]:
    if isinstance(tokens, str):
        raise TypeError("tokens must be a sequence of tokens, not a string")
    return [index for index, token in enumerate(tokens) if token not in PUNCTUATION]


def _effort(source: int, target: int) -> tuple[int, int]:
    """Return the published restarts and steps: 0.035 and 0.1 times `source * target**2`."""
    scale = source * target**2
    return min(max(35 * scale // 1000, 1), MAX_RESTARTS), min(max(scale // 10, 1), MAX_STEPS)


def _subsets(positions: Sequence[int], sizes: Sequence[int], end: int) -> Candidates:
    return np.array(
        [
            subset + (end,) * (sizes[-1] - size)
            for size in sizes
            for subset in combinations(positions, size)
        ],
        dtype=np.int64,
    )


def _best_of(score: Scorer, candidates: Candidates) -> list[int]:
    batches = np.array_split(candidates, len(candidates) // ENUMERATION_BATCH + 1)
    scores = np.concatenate([score(batch) for batch in batches])
    return [int(position) for position in candidates[scores.argmax()]]


def _climb(
    score: Scorer, states: Candidates, steps: int, propose: Callable[[Candidates, int], Candidates]
) -> list[int]:
    """Take each proposal that scores no lower, so the best state seen is one of the last."""
    # Column-major order makes the many sums over short rows quicker.
    states = np.asfortranarray(states)
    scores = score(states)
    for step in range(steps):
        proposals = propose(states, step)
        proposals.sort(axis=1)
        proposed = score(proposals)
        np.copyto(states, proposals, where=(proposed >= scores)[:, None])
        np.maximum(scores, proposed, out=scores)
    return [int(position) for position in states[scores.argmax()]]


def _climb_by_words(
    score: Scorer, words: int, restarts: int, steps: int, rng: np.random.Generator
) -> list[int]:
    """Climb by swapping one chosen word for one unchosen word."""
    source = score.end - 1
    rows, slots = np.arange(restarts), np.arange(words)
    leaving = rng.integers(words, size=(steps, restarts))
    ranks = rng.integers(1, source - words + 1, size=(steps, restarts))

    def propose(states: Candidates, step: int) -> Candidates:
        # The r-th unchosen position is r plus the number of chosen positions before it.
        entering = ranks[step] + (states - slots <= ranks[step, :, None]).sum(axis=1)
        proposals = states.copy(order="F")
        proposals[rows, leaving[step]] = entering
        return proposals

    starts = np.sort(rng.random((restarts, source)).argsort(axis=1)[:, :words] + 1, axis=1)
    return _climb(score, starts, steps, propose)


def _random_fills(
    costs: NDArray[np.int64], room: int, count: int, rng: np.random.Generator
) -> Candidates:
    """Go through the words in `count` random orders, taking every word that still fits."""
    end = len(costs) - 1
    orders = rng.random((count, end - 1)).argsort(axis=1) + 1
    left = np.full(count, room)
    for column in orders.T:
        column[costs[column] > left] = end
        left -= costs[column]
    return np.sort(orders, axis=1)


def _climb_by_characters(
    score: Scorer,
    starts: Candidates,
    costs: NDArray[np.int64],
    room: int,
    steps: int,
    rng: np.random.Generator,
) -> list[int]:
    """Climb by swaps, insertions and deletions that stay within the room."""
    restarts, slots = starts.shape
    rows = np.arange(restarts)
    fractions = rng.random((steps, restarts))
    drawn = rng.integers(1, score.end, size=(steps, restarts))

    def propose(states: Candidates, step: int) -> Candidates:
        # The drawn word replaces a chosen word or the first padding slot, which inserts it.
        # If it is already chosen, the slot is emptied instead.
        open_slots = np.minimum((states < score.end).sum(axis=1) + 1, slots)
        slot = (fractions[step] * open_slots).astype(np.int64)
        taken = (states == drawn[step, :, None]).any(axis=1)
        proposals = states.copy(order="F")
        proposals[rows, slot] = np.where(taken, score.end, drawn[step])
        return np.where((costs.take(proposals).sum(axis=1) <= room)[:, None], proposals, states)

    return _climb(score, starts, steps, propose)
