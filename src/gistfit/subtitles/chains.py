"""The compress model's search over whole sentences, in which only one cue pays or loses words.

Left to itself the model writes a summary, which is no longer speech. Here it may jump only over
spare words and over whole phrases.
"""

from collections.abc import Container, Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from gistfit.engines.compress.knapsack import ChainTable
from gistfit.engines.compress.links import Links, ends_of
from gistfit.engines.compress.passage import Passage
from gistfit.subtitles.cuts import Omission, omit
from gistfit.subtitles.spare import phrases, spare_runs
from gistfit.text.function_words import is_negation
from gistfit.text.words import Word

Scores = NDArray[np.float32]

_LEAST_KEPT = 0.45  # Of the cue's characters.
_LARGEST_LOSS = 4  # Of score, for each run left out. It was fitted as those of spare words were.
_MOST_CHAINS = 12


def best_chains(
    passage: Passage, scores: Scores, cue: range, room: int, kept: Container[int]
) -> Iterator[tuple[Omission, ...]]:
    """The omissions of the chains that fit in `room`, best first."""
    links = scores.max(axis=-1)
    steps = np.nan_to_num(links.diagonal(1), neginf=0)  # What the speaker said is never forbidden.
    gains = np.full_like(links, -np.inf)
    gains[np.arange(len(steps)), np.arange(len(steps)) + 1] = 0
    omissions = {}
    for (before, after), omission in _jumps(passage, scores, cue, kept):
        loss = steps[before:after].sum() - links[before, after]
        # A clause after a comma may say much, but its sentence stands without it.
        is_last_clause = passage.words[before - 1].mark and passage.closes_sentence(after - 2)
        if loss <= _LARGEST_LOSS or (before and is_last_clause and loss < np.inf):
            omissions[before, after] = omission
            gains[before, after] = -max(loss, 0) - (omission.end - omission.start) / 10
    sizes = [len(w.text + w.after) + 1 if w.start in cue else 0 for w in passage.words]
    sources, targets = ends_of(gains > -np.inf)
    allowed = Links(len(links), sources, targets, gains[None, sources, targets])
    table = ChainTable(allowed, np.array([0, *sizes, 0])[None, targets], room + 1)
    least = int(_LEAST_KEPT * sum(sizes))
    for cost in (least + np.argsort(-table.best_by_cost[least:])[:_MOST_CHAINS]).tolist():
        if table.best_by_cost[cost] > -np.inf:
            nodes = [0, *(link.node for link in table.chain(cost)), len(links) - 1]
            yield tuple(omissions[link] for link in pairwise(nodes) if link in omissions)


def _jumps(
    passage: Passage, scores: Scores, cue: range, kept: Container[int]
) -> Iterator[tuple[tuple[int, int], Omission]]:
    """Each link that may be taken over some of the cue's words, and what it deletes."""
    first = 0
    for _, members in groupby(passage.sentence_of):
        words = passage.words[first : first + len(list(members))]
        for start, end in [*(run[:2] for run in spare_runs(words, ())), *phrases(words)]:
            link = first + start, first + end + 1
            omission = omit(words, start, end, scores[link])
            if omission and omission.lies_in(cue) and _may_go(words[start:end], kept):
                yield link, omission
        first += len(words)


def _may_go(words: Sequence[Word], kept: Container[int]) -> bool:
    return not any(w.enclosures or is_negation(w.text) or w.start in kept for w in words)
