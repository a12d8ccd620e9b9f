"""The exact search for the best chain of links at every cost."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gistfit.engines.pieces import Ints


class Link(NamedTuple):
    """Arriving at `node` by the joint of this number."""

    node: int
    joint: int


class ChainTable:
    """`table[j, c]` is the best score of a chain from the start to node `j` that costs exactly `c`.

    `scores` and `costs` are [nodes, nodes, joints], for links from the first node to the second,
    and a forbidden link scores -inf. The scores do not depend on the room, so one table answers
    every smaller room as well.
    """

    def __init__(self, scores: NDArray[np.float32], costs: Ints, room: int) -> None:
        nodes = len(scores)
        # Arrival first, so that the links into one node are contiguous.
        self._scores = np.ascontiguousarray(scores.transpose(1, 0, 2))
        margin = min(int(costs.max()), room) + 1
        self._shifts = margin - np.minimum(costs.transpose(1, 0, 2), margin)
        padded = np.full((nodes, margin + room + 1), -np.inf, np.float32)
        # windows[i, margin - cost] is row i moved right by that cost.
        self._windows = sliding_window_view(padded, room + 1, axis=1)
        self._margin = margin
        table = padded[:, margin:]
        table[0, 0] = 0
        self._open = [np.nonzero(self._scores[j, :j] > -np.inf) for j in range(nodes)]
        for j in range(1, nodes):
            sources, joints = self._open[j]
            if len(sources):
                arrivals = self._windows[sources, self._shifts[j, sources, joints]]
                arrivals += self._scores[j, sources, joints, None]
                table[j] = arrivals.max(axis=0)
        self.best_by_cost: NDArray[np.float32] = table[-1]

    def chain(self, cost: int) -> list[Link]:
        """The links into each word of the best chain of exactly this cost."""
        links = []
        node = len(self._scores) - 1
        while node:
            sources, joints = self._open[node]
            shifts = self._shifts[node, sources, joints]
            arrivals = self._windows[sources, shifts, cost] + self._scores[node, sources, joints]
            best = int(arrivals.argmax())
            links.append(Link(node, int(joints[best])))
            node, cost = int(sources[best]), cost - self._margin + int(shifts[best])
        return links[:0:-1]
