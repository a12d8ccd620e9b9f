"""The link scorer: one pass of the encoder over a passage, and a score for each open link."""

from typing import NamedTuple

import numpy as np

from gistfit.engines.compress.constraints import forbidden_links
from gistfit.engines.compress.links import Links, ends_of
from gistfit.engines.compress.passage import JOINTS, STYLES, Features, Kinds, Passage, describe
from gistfit.options import Device, Style
from gistfit.runtime.encoder import open_encoder
from gistfit.runtime.folder import GRAPH, ModelFolder
from gistfit.runtime.graphs import Graph, PieceTable
from gistfit.runtime.pieces import Floats, Ints

LINK_HEAD = "link_head.onnx"


class Encoded(NamedTuple):
    links: Links  # Their scores are [styles, joints, links].
    word_vectors: Floats  # For the folder's reranker, if it has one.
    kinds: Kinds


class LinkScorer:
    def __init__(self, folder: ModelFolder, device: Device = "auto") -> None:
        self._network = (_Format1Network if folder.format == 1 else _Network)(folder, device)
        self.pieces = PieceTable.load(folder)

    def read(self, passage: Passage) -> Encoded:
        features, forbidden = describe(passage, self.pieces.tokenizer), forbidden_links(passage)
        nodes, (sources, targets) = len(forbidden), ends_of(np.logical_not(forbidden.all(axis=-1)))
        vectors = self.pieces.vectors(features.ids)
        scores, word_vectors = self._network.run(vectors, features, sources, targets)
        by_joint = forbidden.T.reshape(len(JOINTS), -1).take(targets * nodes + sources, axis=1)
        np.copyto(scores, -np.inf, where=by_joint)
        return Encoded(Links(nodes, sources, targets, scores), word_vectors, features.kinds)

    def scores(self, passage: Passage, style: Style) -> Floats:
        """Return [nodes, nodes, joints], with -inf for each link that is not open."""
        nodes, sources, targets, scores = self.read(passage).links
        table = np.full((nodes, nodes, len(JOINTS)), -np.inf, np.float32)
        table[sources, targets] = scores[STYLES.index(style)].T
        return table


class _Network:
    """The head runs on the CPU on any device, since it is too little work to send to a GPU."""

    def __init__(self, folder: ModelFolder, device: Device) -> None:
        self._encode = open_encoder(folder.checked_path(GRAPH), device)
        self._head = Graph(folder.read(LINK_HEAD))

    def run(self, vectors: Floats, text: Features, sources: Ints, targets: Ints) -> list[Floats]:
        """Return the links' scores, and the word vectors."""
        return self._head.outputs(
            states=self._encode(vectors, text.traits),
            anchors=text.anchors,
            marks=text.marks,
            sources=sources,
            targets=targets,
            kinds=text.kinds[sources, targets].astype(np.int64),
        )


class _Format1Network:
    """One graph, which scores every pair of nodes and has no word vectors."""

    def __init__(self, folder: ModelFolder, device: Device) -> None:
        self._graph = Graph.load(folder, device)

    def run(self, vectors: Floats, text: Features, sources: Ints, targets: Ints) -> list[Floats]:
        scores = self._graph.run(
            vectors=vectors,
            traits=text.traits,
            anchors=text.anchors,
            marks=text.marks,
            kinds=text.kinds.astype(np.int64),
        )
        return [scores[sources, targets].transpose(1, 2, 0), np.empty(0, np.float32)]
