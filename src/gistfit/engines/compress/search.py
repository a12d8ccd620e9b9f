"""The chains of one passage, best first, as candidates."""

from collections.abc import Iterator

import numpy as np

from gistfit.engines.base import Candidate
from gistfit.engines.compress.knapsack import ChainTable
from gistfit.engines.compress.passage import SPACE, STYLES, Passage
from gistfit.engines.compress.picker import Floats
from gistfit.engines.compress.writing import Writer
from gistfit.engines.pieces import Ints
from gistfit.limits.budget import Budget
from gistfit.options import Style
from gistfit.text.function_words import is_function_word

_LARGEST_ROOM = 4000
_TOPIC_CHARACTERS = 46

Rank = tuple[bool, float]  # Lower is better: whether it misses the minimum, and minus its score.


class ChainSearch:
    """A table of chains for each style, from scores [nodes, nodes, styles, joints]."""

    def __init__(self, passage: Passage, scores: Floats, writer: Writer, largest: Budget) -> None:
        self._passage, self._scores, self._writer, self._largest = passage, scores, writer, largest
        self._topic_room = largest.steps_for(_TOPIC_CHARACTERS)
        self._tables: dict[Style, ChainTable] = {}
        self._written: dict[tuple[Style, int], Candidate | None] = {}

    def ranked(self, budget: Budget, style: Style) -> Iterator[tuple[Rank, Candidate]]:
        """The best chain of each length that fits. Those that reach the minimum come first."""
        scores = self._table(style).best_by_cost[: budget.room + 1]
        costs = np.flatnonzero(scores > -np.inf)
        for cost in costs[np.lexsort((-scores[costs], costs < budget.least))].tolist():
            if (style, cost) not in self._written:
                self._written[style, cost] = self._write(style, cost)
            if candidate := self._written[style, cost]:
                yield (cost < budget.least, -float(scores[cost])), candidate

    def _table(self, style: Style) -> ChainTable:
        if style not in self._tables:
            scores = self._scores[:, :, STYLES.index(style)].copy()
            costs = self._writer.costs(self._largest, style)
            room = min(max(self._largest.room, self._topic_room), _LARGEST_ROOM)
            self._tables[style] = ChainTable(_without_outscored(scores, costs), costs, room)
        return self._tables[style]

    def _write(self, style: Style, cost: int) -> Candidate | None:
        """The chain as text, unless it is a stray word or two that merely happen to fit."""
        table, words = self._table(style), self._passage.words
        chain = table.chain(cost)
        content = {node for node, _ in chain if not is_function_word(words[node - 1].text)}
        if len(chain) == 1 and self._passage.is_part_of_name(chain[0].node - 1):
            return None
        if len(chain) <= 2:
            topic_cost = int(table.best_by_cost[: self._topic_room + 1].argmax())
            if cost <= self._topic_room:
                content &= {node for node, _ in table.chain(topic_cost)}
        score = float(table.best_by_cost[cost])
        return self._writer.write(chain, style)._replace(score=score) if content else None


def _without_outscored(scores: Floats, costs: Ints) -> Floats:
    """Strike out each punctuation mark that a better one of the same cost makes needless."""
    marks, prices = scores[..., SPACE + 1 :], costs[..., SPACE + 1 :]
    best = marks.argmax(axis=-1)[..., None]
    same_price = prices == np.take_along_axis(prices, best, axis=-1)
    marks[same_price & (np.arange(marks.shape[-1]) != best)] = -np.inf
    return scores
