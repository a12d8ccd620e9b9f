"""The small reranker, which reads a chain from the states that the encoder gave its words."""

from collections.abc import Sequence

import numpy as np

from gistfit.engines.compress.knapsack import Chain, Link
from gistfit.engines.compress.passage import SPACE, STYLES, Kinds, Passage
from gistfit.engines.compress.scoring import Encoded
from gistfit.engines.compress.verdicts import ASK_FEATURES, Calibration, asks_of
from gistfit.options import Style
from gistfit.runtime.folder import ModelFolder
from gistfit.runtime.graphs import Graph
from gistfit.runtime.pieces import Floats, Ints

CHAIN_READER, VERDICT_HEAD = "chain_reader.onnx", "verdict_head.onnx"
# A chain is judged at this many neighbouring limits at once. It costs little more than one, and
# saves a ladder most of its calls.
_LIMITS_AT_ONCE = 8
_OFFSETS = np.arange(1, _LIMITS_AT_ONCE + 1)[:, None]


def chain_steps(chain: Sequence[Link], kinds: Kinds) -> Ints:
    """Return [links, 4]: the two nodes, the joint and the kind of each link, the last included."""
    steps: list[int] = []
    before = 0
    for node, joint in (*chain, (len(kinds) - 1, SPACE)):
        steps += before, node, joint, kinds.item(before, node)
        before = node
    return np.array(steps, np.int64).reshape(-1, 4)


class SmallReranker:
    """It runs on the CPU on any device, since a chain is too little work to send to a GPU."""

    def __init__(self, folder: ModelFolder) -> None:
        self.chain_reader = Graph(folder.read(CHAIN_READER))
        self.verdict_head = Graph(folder.read(VERDICT_HEAD))
        self.calibration = Calibration.of(folder.settings)


class SmallReranking:
    """The limit enters only the verdict head, so a ladder reads each distinct chain once."""

    def __init__(self, reranker: SmallReranker, passage: Passage, encoded: Encoded) -> None:
        self._reranker, self._passage = reranker, passage
        self._vectors, self._kinds = encoded.word_vectors, encoded.kinds
        self._summaries: dict[tuple[Chain, Style], Floats] = {}
        self._verdicts: dict[tuple[Style, int], dict[Chain, Floats]] = {}

    def verdicts(self, chains: Sequence[Chain], characters: int, style: Style) -> Floats:
        block, place = divmod(characters - 1, _LIMITS_AT_ONCE)
        known = self._verdicts.setdefault((style, block), {})
        if new := [chain for chain in chains if chain not in known]:
            asks = asks_of(self._passage, new, block * _LIMITS_AT_ONCE + _OFFSETS, style)
            summaries = [self._summary(chain, style) for chain in new]
            found = self._reranker.verdict_head.run(
                summaries=np.concatenate(summaries * _LIMITS_AT_ONCE),
                asks=asks.reshape(-1, ASK_FEATURES),
            )
            known.update((chain, found[number :: len(new)]) for number, chain in enumerate(new))
        return np.array([known[chain][place] for chain in chains])

    def _summary(self, chain: Chain, style: Style) -> Floats:
        """Return a chain's summary. Each is read alone, so no rival changes its rounding."""
        if (chain, style) not in self._summaries:
            self._summaries[chain, style] = self._reranker.chain_reader.run(
                vectors=self._vectors,
                steps=chain_steps(chain, self._kinds)[None, None],
                styles=np.array([[STYLES.index(style)]], np.int64),
            )[0]
        return self._summaries[chain, style]
