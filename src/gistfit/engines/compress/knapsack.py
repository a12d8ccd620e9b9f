"""The exact search for the best chain of links at every cost."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gistfit.caching import cached_property
from gistfit.engines.compress.links import Links
from gistfit.runtime.pieces import Ints


class Link(NamedTuple):
    """Arriving at `node` by the joint of this number."""

    node: int
    joint: int


Chain = tuple[Link, ...]  # The links into each kept word.


class ChainTable:
    """`table[j, c]` is the best score of a chain from the start to node `j` that costs exactly `c`.

    The links' scores and `costs` are [joints, links]. The scores do not depend on the room, so one
    table answers every smaller room as well.
    """

    def __init__(self, links: Links, costs: Ints, room: int) -> None:
        nodes, (joints, count) = links.nodes, costs.shape
        # Each open joint of each link, still sorted by the node that it reaches.
        opened = np.flatnonzero((links.scores > -np.inf).T)
        numbers = opened // joints
        self._joints, sources = opened - numbers * joints, links.sources[numbers]
        places = self._joints * count + numbers
        self._scores, prices = links.scores.take(places), costs.take(places)
        self._bounds: list[int] = links.targets[numbers].searchsorted(np.arange(nodes + 1)).tolist()

        # The rows lie end to end, each after a margin of -inf. A link's window on them is its
        # source's row, moved right by its cost.
        self._margin = min(int(prices.max(initial=0)), room) + 1
        self._width = self._margin + room + 1
        self._cells = np.full(nodes * self._width, -np.inf, np.float32)
        self._starts = sources * self._width + self._margin - np.minimum(prices, self._margin)
        # This is `sliding_window_view`, less its slow checks.
        shape, strides = (len(self._cells) - room, room + 1), self._cells.strides * 2
        windows = np.ndarray(shape, np.float32, self._cells, strides=strides)
        table = self._cells.reshape(nodes, -1)[:, self._margin :]
        table[0, 0] = 0
        gains = self._scores[:, None]
        for row, (first, end) in zip(table, pairwise(self._bounds), strict=True):
            if first < end:
                arrivals = windows[self._starts[first:end]]
                arrivals += gains[first:end]
                np.maximum.reduce(arrivals, out=row)
        self.best_by_cost: NDArray[np.float32] = table[-1]
        self._steps: dict[tuple[int, int], tuple[Link, int, int]] = {}

    def best_costs(self, least: int, most: int) -> Iterator[int]:
        """Yield each chain's cost up to `most`: best first, but any under `least` last."""
        yield from (cost for cost in self._ranking if least <= cost <= most)
        yield from (cost for cost in self._ranking if cost < least and cost <= most)

    @cached_property
    def _ranking(self) -> list[int]:
        costs = np.flatnonzero(self.best_by_cost > -np.inf)
        ranking: list[int] = costs[np.argsort(-self.best_by_cost[costs], kind="stable")].tolist()
        return ranking

    def chain(self, cost: int) -> list[Link]:
        """Return the links into each word of the best chain of exactly this cost."""
        links = []
        node = len(self._bounds) - 2
        while node:
            link, node, cost = self._steps.get((node, cost)) or self._step_back(node, cost)
            links.append(link)
        return links[:0:-1]

    def _step_back(self, node: int, cost: int) -> tuple[Link, int, int]:
        """Return the best link into this cell, and the cell it leaves. Chains share steps."""
        first, end = self._bounds[node : node + 2]
        arrivals = self._cells[cost:].take(self._starts[first:end])
        arrivals += self._scores[first:end]
        best = first + int(arrivals.argmax())
        source, column = divmod(self._starts.item(best) + cost, self._width)
        step = Link(node, self._joints.item(best)), source, column - self._margin
        self._steps[node, cost] = step
        return step
