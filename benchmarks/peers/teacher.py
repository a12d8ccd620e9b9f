"""The large reranker of `best`, as its training network runs it: in float32, in torch."""

from collections.abc import Sequence

import numpy as np
import torch

from gistfit.engines.compress.knapsack import Chain
from gistfit.engines.compress.passage import STYLES, Passage, link_kinds, marks_of
from gistfit.options import Device, Style
from gistfit.parallel import usable_cores
from gistfit.runtime.folder import ModelFolder
from gistfit.runtime.pieces import Floats
from gistfit.training.chains.batches import collate
from gistfit.training.chains.examples import Example
from gistfit.training.compress.mentors import load_mentor


class TorchReranker:
    """It stands in for `LargeReranker`, so it reads the same chains, with the adapter merged in."""

    def __init__(self, folder: ModelFolder, device: Device) -> None:
        torch.set_num_threads(usable_cores())
        self._device = torch.device(device)
        self._teacher = load_mentor(folder, self._device)
        self.calibration = self._teacher.calibration

    @torch.inference_mode()
    def verdicts(
        self, passage: Passage, chains: Sequence[Chain], characters: int, style: Style
    ) -> Floats:
        spelt, costs = (self._teacher.speller(passage),), np.array([0, *passage.sizes, 0])
        example = Example("", spelt, marks_of(passage), link_kinds(passage), costs, ())
        batch = collate([example], self._device)
        vectors = torch.zeros(1, len(chains), len(costs), dtype=torch.long)
        for vector, chain in zip(vectors[0], chains, strict=True):
            for node, joint in chain:
                vector[node], vector[-1] = 1 + joint, 1
        asks = (torch.full((1, len(chains)), each) for each in (STYLES.index(style), characters))
        return self._teacher.read(batch, batch.pieces[0]).rerank(vectors, *asks)[0].numpy()
