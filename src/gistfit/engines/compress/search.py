"""The chains of one passage, best first, as candidates."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from gistfit.engines.compress.kept_phrases import Contracted
from gistfit.engines.compress.knapsack import Chain, ChainTable
from gistfit.engines.compress.passage import SPACE, STYLES, Passage
from gistfit.engines.compress.rivals import Rival
from gistfit.engines.compress.writing import Writer
from gistfit.limits.budget import Budget
from gistfit.options import Style
from gistfit.runtime.pieces import Floats, Ints

_LARGEST_ROOM = 4000
_TOPIC_CHARACTERS = 46


class ChainSearch:
    """A table of chains for each style, which serves every limit up to `largest`."""

    def __init__(self, contracted: Contracted, writer: Writer, largest: Budget) -> None:
        self._contracted, self._writer, self._largest = contracted, writer, largest
        self._topic_room = largest.steps_for(_TOPIC_CHARACTERS)
        self._tables: dict[Style, ChainTable] = {}
        self._costs: dict[Style, Ints] = {}
        self._rivals: dict[tuple[Style, int], Rival | None] = {}

    def ranked(self, budget: Budget, style: Style) -> Iterator[Rival]:
        """Yield the best chain of each cost within the room. Those under the minimum come last."""
        table = self._table(style)
        for cost in table.best_costs(budget.least, budget.room):
            if (style, cost) not in self._rivals:
                self._rivals[style, cost] = self._rival(table, cost, style)
            if rival := self._rivals[style, cost]:
                yield rival._replace(is_short=True) if cost < budget.least else rival

    @property
    def passage(self) -> Passage:
        """The words that it chooses among, in which each kept phrase is one."""
        return self._contracted.passage

    def steered(self, bonuses: ArrayLike) -> "ChainSearch":
        """Return a search over the same links, in which each word of `passage` has a bonus."""
        links = self._contracted.links.with_bonuses(bonuses)
        search = ChainSearch(self._contracted._replace(links=links), self._writer, self._largest)
        search._costs = self._costs
        return search

    def _table(self, style: Style) -> ChainTable:
        if style not in self._tables:
            links = self._contracted.links
            if style not in self._costs:
                self._costs[style] = self._writer.costs(self._largest, style, links)
            costs = self._costs[style]
            room = min(max(self._largest.room, self._topic_room), _LARGEST_ROOM)
            scores = _without_outscored(links.scores[STYLES.index(style)], costs)
            self._tables[style] = ChainTable(links._replace(scores=scores), costs, room)
        return self._tables[style]

    def _rival(self, table: ChainTable, cost: int, style: Style) -> Rival | None:
        chain = tuple(table.chain(cost))
        if self._is_stray(table, chain, cost):
            return None
        written, score = self._writer.write(chain, style), float(table.best_by_cost[cost])
        return Rival(written, self._contracted.expanded(chain), score, is_short=False)

    def _is_stray(self, table: ChainTable, chain: Chain, cost: int) -> bool:
        """Return whether this is a word or two that merely fit, and miss what the text is about."""
        passage = self._contracted.passage
        if len(chain) == 1 and passage.is_part_of_name(chain[0].node - 1):
            return True
        nodes = [link.node for link in chain]
        if len(chain) <= 2 and cost <= self._topic_room:
            topic_cost = int(table.best_by_cost[: self._topic_room + 1].argmax())
            nodes = [link.node for link in table.chain(topic_cost) if link.node in nodes]
        return all(passage.is_function_word(passage.words[node - 1].text) for node in nodes)


def _without_outscored(scores: Floats, costs: Ints) -> Floats:
    """Return the scores, less each mark that a better one of the same cost makes needless."""
    scores = scores.copy()
    marks, prices = scores[SPACE + 1 :], costs[SPACE + 1 :]
    is_outscored = marks < marks.max(axis=0)
    best_price = np.where(is_outscored, 0, prices).max(axis=0)  # That of the best mark.
    np.putmask(marks, is_outscored & (prices == best_price), -np.inf)
    return scores
