"""The chains of one passage, best first, as candidates."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gistfit.engines.base import Candidate
from gistfit.engines.compress.evidence import Evidence
from gistfit.engines.compress.knapsack import ChainTable, Link
from gistfit.engines.compress.passage import SPACE, STYLES, Passage
from gistfit.engines.compress.picker import Floats
from gistfit.engines.compress.writing import Writer
from gistfit.engines.pieces import Ints
from gistfit.limits.budget import Budget
from gistfit.options import Style
from gistfit.text.function_words import is_function_word

_LARGEST_ROOM = 4000
_TOPIC_CHARACTERS = 46


class Found(NamedTuple):
    rank: tuple[bool, bool, float]  # Lower is better: misses the minimum, is a reserve, -score.
    candidate: Candidate
    chain: tuple[Link, ...]


class ChainSearch:
    """A table of chains for each style, from scores [nodes, nodes, styles, joints]."""

    def __init__(
        self,
        passage: Passage,
        scores: Floats,
        writer: Writer,
        largest: Budget,
        evidence: Evidence | None = None,
    ) -> None:
        self.passage, self._scores, self._writer, self._largest = passage, scores, writer, largest
        self._evidence = evidence
        self._topic_room = largest.steps_for(_TOPIC_CHARACTERS)
        self._tables: dict[Style, ChainTable] = {}
        self._costs: dict[Style, Ints] = {}
        self._found: dict[tuple[Style, int], Found | None] = {}
        self._described: dict[tuple[Style, tuple[Link, ...]], tuple[Floats, float, int]] = {}

    def ranked(self, budget: Budget, style: Style) -> Iterator[Found]:
        """The best chain of each length that fits. Those that reach the minimum come first."""
        for cost in self._table(style).best_costs(budget.least, budget.room):
            if (style, cost) not in self._found:
                self._found[style, cost] = self._write(style, cost)
            if found := self._found[style, cost]:
                yield found._replace(rank=(True, *found.rank[1:])) if cost < budget.least else found

    def evidence(
        self, chains: Sequence[tuple[Link, ...]], room: int, characters: int, style: Style
    ) -> Floats:
        """A row for each chain: what it is in itself, and how it stands among those that fit."""
        log_total = np.logaddexp.reduce(self._table(style).best_by_cost[: room + 1])
        rows = []
        for chain in chains:
            own, score, cost = self._describe(chain, style)
            odds = min(score - log_total, 0)
            standing = [1, math.log(characters), cost / room, odds, math.exp(odds), score / cost]
            rows.append(np.concatenate([standing, own], dtype=np.float32))
        return np.array(rows)

    def _describe(self, chain: tuple[Link, ...], style: Style) -> tuple[Floats, float, int]:
        assert self._evidence, "a model with a judge has a parser"
        if (style, chain) not in self._described:
            nodes = [0, *(node for node, _ in chain), len(self._scores) - 1]
            places = nodes[:-1], nodes[1:], [*(joint for _, joint in chain), SPACE]
            links = self._scores[:, :, STYLES.index(style)][places]
            cost = int(self._costs[style][places].sum())
            self._described[style, chain] = self._evidence.of(chain, links), links.sum(), cost
        return self._described[style, chain]

    def _table(self, style: Style) -> ChainTable:
        if style not in self._tables:
            scores = self._scores[:, :, STYLES.index(style)].copy()
            costs = self._costs[style] = self._writer.costs(self._largest, style)
            room = min(max(self._largest.room, self._topic_room), _LARGEST_ROOM)
            self._tables[style] = ChainTable(_without_outscored(scores, costs), costs, room)
        return self._tables[style]

    def _write(self, style: Style, cost: int) -> Found | None:
        """The chain as text, unless it is a stray word or two that merely happen to fit."""
        table, words = self._table(style), self.passage.words
        chain = table.chain(cost)
        content = {node for node, _ in chain if not is_function_word(words[node - 1].text)}
        if len(chain) == 1 and self.passage.is_part_of_name(chain[0].node - 1):
            return None
        if len(chain) <= 2:
            topic_cost = int(table.best_by_cost[: self._topic_room + 1].argmax())
            if cost <= self._topic_room:
                content &= {node for node, _ in table.chain(topic_cost)}
        if not content:
            return None
        score = float(table.best_by_cost[cost])
        candidate = self._writer.write(chain, style)._replace(score=score)
        return Found((False, False, -score), candidate, tuple(chain))


def _without_outscored(scores: Floats, costs: Ints) -> Floats:
    """Strike out each punctuation mark that a better one of the same cost makes needless."""
    marks, prices = scores[..., SPACE + 1 :], costs[..., SPACE + 1 :]
    best = marks.argmax(axis=-1)[..., None]
    same_price = prices == np.take_along_axis(prices, best, axis=-1)
    marks[same_price & (np.arange(marks.shape[-1]) != best)] = -np.inf
    return scores
