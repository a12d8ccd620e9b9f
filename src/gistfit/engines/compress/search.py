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

_LARGEST_ROOM = 4000
_TOPIC_CHARACTERS = 46


class Found(NamedTuple):
    chain: tuple[Link, ...]
    cost: int
    score: float
    is_short: bool = False  # It misses the minimum.
    is_reserve: bool = False
    confidence: float | None = None

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """Lower is better."""
        return self.is_short, self.is_reserve, -self.score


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
        self._found: dict[tuple[Style, int], Found | None] = {}
        self._written: dict[tuple[Style, int], Candidate] = {}

    def ranked(self, budget: Budget, style: Style) -> Iterator[Found]:
        """The best chain of each length that fits. Those that reach the minimum come first."""
        for cost in self._table(style).best_costs(budget.least, budget.room):
            if (style, cost) not in self._found:
                self._found[style, cost] = self._trace(style, cost)
            if found := self._found[style, cost]:
                yield found._replace(is_short=True) if cost < budget.least else found

    def write(self, found: Found, style: Style) -> Candidate:
        if (style, found.cost) not in self._written:
            self._written[style, found.cost] = self._writer.write(found.chain, style)
        written = self._written[style, found.cost]
        return written._replace(score=found.score, confidence=found.confidence)

    def priced(self, chain: Sequence[Link], style: Style) -> Found:
        """Any chain, whether or not it is the best of its cost."""
        places = self._places(chain)
        score = self._scores[:, :, STYLES.index(style)][places].sum()
        cost = self._writer.costs(self._largest, style)[places].sum()
        return Found(tuple(chain), int(cost), float(score))

    def description(self, chain: Sequence[Link], style: Style) -> Floats:
        """What a chain is in itself."""
        assert self._evidence, "a model with a judge has a parser"
        links = self._scores[:, :, STYLES.index(style)][self._places(chain)]
        return self._evidence.of(chain, links)

    def standing(self, found: Found, room: int, characters: int, style: Style) -> list[float]:
        """How a chain stands among those that fit."""
        totals = self._table(style).log_totals
        odds = min(found.score - totals[min(room, len(totals) - 1)], 0)
        cost = found.cost
        return [1, math.log(characters), cost / room, odds, math.exp(odds), found.score / cost]

    def _places(self, chain: Sequence[Link]) -> tuple[Ints, Ints, Ints]:
        nodes, joints = np.array([(0, SPACE), *chain, (len(self._scores) - 1, SPACE)]).T
        return nodes[:-1], nodes[1:], joints[1:]

    def _table(self, style: Style) -> ChainTable:
        if style not in self._tables:
            scores = self._scores[:, :, STYLES.index(style)].copy()
            costs = self._writer.costs(self._largest, style)
            room = min(max(self._largest.room, self._topic_room), _LARGEST_ROOM)
            self._tables[style] = ChainTable(_without_outscored(scores, costs), costs, room)
        return self._tables[style]

    def _trace(self, style: Style, cost: int) -> Found | None:
        """The best chain of this cost, unless it is a stray word or two that merely fit."""
        table = self._table(style)
        chain = table.chain(cost)
        content = {node for node, _ in chain if self.passage.is_content[node - 1]}
        if len(chain) == 1 and self.passage.is_part_of_name(chain[0].node - 1):
            return None
        if len(chain) <= 2 and cost <= self._topic_room:
            topic_cost = int(table.best_by_cost[: self._topic_room + 1].argmax())
            content &= {node for node, _ in table.chain(topic_cost)}
        return Found(tuple(chain), cost, float(table.best_by_cost[cost])) if content else None


def _without_outscored(scores: Floats, costs: Ints) -> Floats:
    """Strike out each punctuation mark that a better one of the same cost makes needless."""
    marks, prices = scores[..., SPACE + 1 :], costs[..., SPACE + 1 :]
    best = marks.argmax(axis=-1)[..., None]
    same_price = prices == np.take_along_axis(prices, best, axis=-1)
    marks[same_price & (np.arange(marks.shape[-1]) != best)] = -np.inf
    return scores
