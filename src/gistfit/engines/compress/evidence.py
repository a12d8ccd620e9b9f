"""What the judge sees of a chain: the links that it takes, and what they do to the parse.

A link sees only its own two ends. These numbers see the whole chain, so they can tell that a kept
verb lost its object, or that a sentence has no subject.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gistfit.engines.compress.knapsack import Link
from gistfit.engines.compress.passage import COLON, COMMA, JOINTS, SEMICOLON, SPACE, STOP, Passage
from gistfit.engines.compress.picker import Floats
from gistfit.text.function_words import normal

_ROOT, _SUBJECT, _PRONOUN_SUBJECT = 1, 2, 3  # Among the roles of training/compress/syntax.py.
_LOOKS_BACK = frozenset(
    "it its they their them this that these those he she his her and but so also however instead "
    "otherwise then such both which".split()
)


class Parse(NamedTuple):
    """The chances of each node's head [nodes, nodes] and of its role [nodes, roles]."""

    heads: Floats
    roles: Floats


class Evidence:
    """Describes any chain of one passage."""

    def __init__(self, passage: Passage, parse: Parse) -> None:
        self._passage = passage
        self._dependents, self._roles = parse.heads[1:-1, 1:-1].T.copy(), parse.roles[1:-1]
        self._subjects = self._roles[:, _SUBJECT] + self._roles[:, _PRONOUN_SUBJECT]
        self._keys = [normal(word.text) for word in passage.words]
        self._sizes = Counter(passage.sentence_of)

    def of(self, chain: Sequence[Link], links: Floats) -> Floats:
        """`links` are the scores of the chain's links, with the one to the end."""
        scores = links.tolist()
        inner = scores[1:-1] or scores
        losses = sum(score for score in inner if score < 0)
        ends = [scores[0], scores[-1], min(inner), losses, sum(scores) / len(scores)]
        return np.concatenate(
            ([*ends, *self._shape(chain)], *self._syntax(chain)), dtype=np.float32
        )

    def _shape(self, chain: Sequence[Link]) -> list[float]:
        passage, words = self._passage, self._passage.words
        kept = [node - 1 for node, _ in chain]
        jumps = splices = long_jumps = lost_marks = 0
        new_marks = [0] * len(JOINTS)
        openers, closers = [kept[0]], [kept[-1]]
        for (before, after), (_, joint) in zip(pairwise(kept), chain[1:], strict=True):
            new_marks[joint] += words[before].mark != JOINTS[joint].strip()
            if joint in (STOP, COLON, SEMICOLON):
                openers.append(after)
                closers.append(before)
            elif after > before + 1:
                jumps += 1
                long_jumps += after > before + 4
                splices += passage.sentence_of[before] != passage.sentence_of[after]
                lost_marks += joint == SPACE and any(w.mark for w in words[before:after])
        sentences = {passage.sentence_of[index] for index in kept}
        unexplained = sum(
            self._keys[index] in _LOOKS_BACK
            and passage.sentence_of[index] - 1 not in {-1, *sentences}
            for index in openers
        )
        said = [self._keys[index] for index in kept if passage.is_content[index]]
        return [
            *(jumps, long_jumps, splices, lost_marks, unexplained),
            *(new_marks[joint] for joint in (SPACE, COMMA, STOP, COLON, SEMICOLON)),
            sum(not words[index].mark and not passage.closes_sentence(index) for index in closers),
            sum(not passage.opens_sentence(index) for index in openers),
            *(len(openers), len(sentences), 0 in sentences, passage.sentence_of[-1] in sentences),
            *(len(said) - len(set(said)), len(said) / len(kept), jumps == 0),
            *map(math.log, (len(kept), len(words), passage.sentence_of[-1] + 1)),
        ]

    def _syntax(self, chain: Sequence[Link]) -> tuple[Floats, list[float]]:
        """By role: words that lost their head, words that a head lost, and those at each seam."""
        kept = [node - 1 for node, _ in chain]
        starts = [place for place, link in enumerate(chain) if link.joint >= STOP or not place]
        seams = [
            (before.node - 1, after.node - 1)
            for before, after in pairwise(chain)
            if after.node > before.node + 1 and after.joint < STOP
        ]
        indices = np.array(kept)
        has_head = self._dependents[indices].sum(0)
        shares = np.zeros((6, len(self._keys)), np.float32)
        headless, lost, openers, closers, before_seams, after_seams = shares
        headless[indices] = 1 - has_head[indices]
        lost[:], lost[indices] = has_head, 0
        for place in starts:
            openers[kept[place]] = closers[kept[place - 1]] = 1
        for before, after in seams:
            before_seams[before] = after_seams[after] = 1
        cores = [(self._subjects * has_head)[indices], self._roles[indices, _ROOT]]
        subjects, roots = (1 - np.maximum.reduceat(cores, starts, axis=1)).tolist()
        counts = Counter(self._passage.sentence_of[index] for index in kept)
        share = sum(count**2 / self._sizes[each] for each, count in counts.items()) / len(kept)
        lacking = [sum(subjects), sum(roots), sum(map(min, subjects, roots))]
        return (shares @ self._roles).ravel(), [*lacking, share]
