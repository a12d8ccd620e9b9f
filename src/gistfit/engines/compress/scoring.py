"""The link scorer: one pass of the encoder over a passage."""

import numpy as np
from numpy.typing import NDArray

from gistfit.engines.compress.evidence import Parse
from gistfit.engines.compress.passage import STYLES, Passage, describe
from gistfit.engines.compress.rules import forbidden_links
from gistfit.engines.runtime import Graph, PieceTable
from gistfit.models.folder import ModelFolder
from gistfit.options import Device, Style


class LinkScorer:
    def __init__(self, folder: ModelFolder, device: Device = "auto") -> None:
        self._graph, self.pieces = Graph.load(folder, device), PieceTable.load(folder)

    def read(self, passage: Passage) -> tuple[NDArray[np.float32], Parse | None]:
        """Scores [nodes, nodes, styles, joints], and the parse if the model learnt to make one.

        A link that the rules forbid scores -inf.
        """
        ids, traits, anchors, marks, kinds = describe(passage, self.pieces.tokenizer)
        vectors = self.pieces.vectors(ids)
        scores, *parse = self._graph.outputs(
            vectors=vectors, traits=traits, anchors=anchors, marks=marks, kinds=kinds
        )
        np.copyto(scores, -np.inf, where=forbidden_links(passage)[:, :, None])
        return scores, Parse(*parse) if parse else None

    def scores(self, passage: Passage, style: Style) -> NDArray[np.float32]:
        return self.read(passage)[0][:, :, STYLES.index(style)]
