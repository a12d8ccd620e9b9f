"""Checking a trained reranker on held-back texts, and calibrating its confidence."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from torch import Tensor

from gistfit.engines.compress.verdicts import Calibration, Verdict
from gistfit.files.pairs import Pair
from gistfit.runtime.pieces import Floats
from gistfit.training.chains.batches import Batch, Pieces
from gistfit.training.chains.examples import Example
from gistfit.training.chains.reading import Reading
from gistfit.training.chains.targets import labelled_lines
from gistfit.training.loop import mixed_precision

FEWEST_MARKS, FEWEST_OF_EACH = 100, 15  # To calibrate on: in all, and both sound and faulty.
_HELD_BACK_ONE_IN, _MOST_HELD_BACK, _FEWEST_TO_SPLIT = 10, 500, 50  # Of texts.


# A reranker that does worse is not to be trusted. Marks are the noisier test.
LEAST_AUC_BY_MARKS, LEAST_AUC_BY_MENTOR = 0.7, 0.8


class Checked(NamedTuple):
    """A reranker's verdicts on some lines, beside the chance that each is sound."""

    verdicts: Floats  # [lines, 4]
    are_sound: Floats  # [lines]: 1 or 0 by a reader, or a mentor's confidence.

    @property
    def logits(self) -> NDArray[np.float64]:
        return np.array([verdict.logit for verdict in Verdict.each_of(self.verdicts)])

    def auc(self) -> float:
        """Return how often a sound line is given more confidence than a faulty one.

        No order can reach 1 on a mentor's chances, so there the scale ends at the mentor's own.
        """
        lead = _lead_over_chance(self.logits, self.are_sound)
        return (1 + lead / max(_lead_over_chance(self.are_sound, self.are_sound), 1e-9)) / 2

    def calibration(self) -> Calibration:
        """Return the line that fits best. It is flat for a reranker that knows nothing."""
        logits = self.logits

        def loss(line: NDArray[np.float64]) -> float:
            fitted = line[0] * logits + line[1]
            # A slight pull towards no change keeps the line finite where it could be perfect.
            pull = ((line[0] - 1) ** 2 + line[1] ** 2) / 10
            return float((np.logaddexp(0, fitted) - self.are_sound * fitted).sum() + pull)

        slope, shift = minimize(loss, Calibration(), bounds=[(0, None), (None, None)]).x
        return Calibration(round(float(slope), 3), round(float(shift), 3))


def hold_back(pairs: Sequence[Pair], validation: Sequence[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Return the pairs to train on, and those to check the reranker on.

    The check takes `validation`, and one text in ten as well if that is absent or short of marks.
    """
    texts = {pair.text for pair in pairs}
    is_covered = has_enough_marks(validation) or (validation and not has_enough_marks(pairs))
    if is_covered or len(texts) < _FEWEST_TO_SPLIT:
        return list(pairs), list(validation)
    marked = {pair.text for pair in pairs if pair.marks}
    # A hash makes the same choice when a run resumes, and a like one when the data has grown.
    candidates = marked if len(marked) >= _FEWEST_TO_SPLIT else texts
    order = sorted(candidates, key=lambda text: (zlib.crc32(text.encode(errors="replace")), text))
    held = set(order[: min(len(order) // _HELD_BACK_ONE_IN, _MOST_HELD_BACK)])
    held_pairs = dict.fromkeys(pair for pair in pairs if pair.text in held)
    return [pair for pair in pairs if pair.text not in held], [*validation, *held_pairs]


def can_calibrate(examples: Iterable[Example]) -> bool:
    return _are_enough([line.label.is_sound for each in examples for line in each.lines])


@torch.no_grad()
def check_by_marks(read: Callable[[Batch, Pieces], Reading], batches: Iterable[Batch]) -> Checked:
    parts = []
    for batch in batches:
        lines = batch.lines
        if (is_marked := ~lines.are_sound.isnan()).any():
            with mixed_precision(batch.nodes.device):
                verdicts = read(batch, batch.pieces[0]).rerank_lines(lines)
            parts.append((verdicts[is_marked], lines.are_sound[is_marked]))
    return Checked(*joined(parts))


def joined(parts: Iterable[tuple[Tensor, Tensor]]) -> list[Floats]:
    return [torch.cat(column).float().cpu().numpy() for column in zip(*parts, strict=True)]


def has_enough_marks(pairs: Iterable[Pair]) -> bool:
    marked = (pair for pair in pairs if pair.marks)
    return _are_enough([line.is_sound for pair in marked for line in labelled_lines(pair)])


def _lead_over_chance(scores: NDArray[np.floating], are_sound: Floats) -> float:
    """Return how many more pairs of a sound and a faulty line are in order than out of it."""
    _, ranks = np.unique(scores, return_inverse=True)
    sound, faulty = np.bincount(ranks, are_sound), np.bincount(ranks, 1 - are_sound)
    return float(sound @ faulty.cumsum() - faulty @ sound.cumsum())


def _are_enough(are_sound: list[float]) -> bool:
    sound, faulty = are_sound.count(1), are_sound.count(0)
    return sound + faulty >= FEWEST_MARKS and min(sound, faulty) >= FEWEST_OF_EACH
