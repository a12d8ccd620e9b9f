"""The links that are open in a passage, and their scores."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gistfit.runtime.pieces import Floats, Ints


class Links(NamedTuple):
    """Links between `nodes` nodes, sorted by the node that they reach."""

    nodes: int
    sources: Ints
    targets: Ints
    scores: Floats  # [..., joints, links]. A joint that the rules forbid scores -inf.

    def with_bonuses(self, bonuses: ArrayLike, *, are_for_opening: bool = False) -> Self:
        """Return the same links, with `bonuses` [..., words] for reaching each word.

        With `are_for_opening`, a word earns its bonus only as the first of a chain.
        """
        by_word = np.asarray(bonuses, np.float32)
        by_node = np.zeros((*by_word.shape[:-1], 1, self.nodes), np.float32)
        by_node[..., 0, 1:-1] = by_word
        by_link = by_node.take(self.targets, axis=-1)
        if are_for_opening:
            by_link *= self.sources == 0
        return self._replace(scores=self.scores + by_link)


def ends_of(is_open: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    """Return the sources and targets of the links in a mask [sources, targets], by target."""
    targets, sources = np.nonzero(is_open.T)
    return np.ascontiguousarray(sources), np.ascontiguousarray(targets)
