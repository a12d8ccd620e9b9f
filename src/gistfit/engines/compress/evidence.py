"""What the judge sees of a chain: the links that it takes, and what they do to the parse.

A link sees only its own two ends. These numbers see the whole chain, so they can tell that a kept
verb lost its object, or that a sentence has no subject.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gistfit.engines.compress.knapsack import Link
from gistfit.engines.compress.passage import COLON, COMMA, JOINTS, SEMICOLON, SPACE, STOP, Passage
from gistfit.engines.compress.picker import Floats
from gistfit.text.function_words import is_function_word, normal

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
        self._heads, self._roles = parse.heads[1:-1, 1:-1], parse.roles[1:-1]
        self._keys = [normal(word.text) for word in passage.words]
        self._sentence_of = np.array(passage.sentence_of)
        self._is_content = np.array([not is_function_word(key) for key in self._keys])

    def of(self, chain: Sequence[Link], links: Floats) -> Floats:
        """`links` are the scores of the chain's links, with the one to the end."""
        inner = links[1:-1] if len(chain) > 1 else links
        ends = [links[0], links[-1], inner.min(), np.minimum(inner, 0).sum(), links.mean()]
        parts = (ends, self._shape(chain), self._syntax(chain))
        return np.concatenate(parts, dtype=np.float32)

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
        said = [self._keys[index] for index in kept if self._is_content[index]]
        return [
            *(jumps, long_jumps, splices, lost_marks, unexplained),
            *(new_marks[joint] for joint in (SPACE, COMMA, STOP, COLON, SEMICOLON)),
            sum(not words[index].mark and not passage.closes_sentence(index) for index in closers),
            sum(not passage.opens_sentence(index) for index in openers),
            *(len(openers), len(sentences), 0 in sentences, passage.sentence_of[-1] in sentences),
            *(len(said) - len(set(said)), len(said) / len(kept), jumps == 0),
            *np.log([len(kept), len(words), passage.sentence_of[-1] + 1]),
        ]

    def _syntax(self, chain: Sequence[Link]) -> Floats:
        """By role: words that lost their head, words that a head lost, and those at each seam."""
        kept = np.array([node - 1 for node, _ in chain])
        joints = np.array([joint for _, joint in chain])
        is_kept = np.zeros(len(self._keys), np.float32)
        is_kept[kept] = 1
        has_head = self._heads @ is_kept
        roles = self._roles[kept]
        opens = np.append(True, joints[1:] >= STOP)
        closes = np.append(opens[1:], True)
        seams = np.flatnonzero((np.diff(kept) > 1) & ~opens[1:])
        subjects = (roles[:, _SUBJECT] + roles[:, _PRONOUN_SUBJECT]) * has_head[kept]
        cores = np.maximum.reduceat([subjects, roles[:, _ROOT]], np.flatnonzero(opens), axis=1)
        sentences = self._sentence_of[kept]
        shares = np.bincount(sentences)[sentences] / np.bincount(self._sentence_of)[sentences]
        return np.concatenate(
            [
                (1 - has_head[kept]) @ roles,
                ((1 - is_kept) * has_head) @ self._roles,
                opens @ roles,
                closes @ roles,
                roles[seams].sum(0),
                roles[seams + 1].sum(0),
                (1 - cores).sum(1),
                [(1 - cores.max(0)).sum(), shares.mean()],
            ]
        )
