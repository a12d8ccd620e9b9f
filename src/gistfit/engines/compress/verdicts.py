"""What a reranker is asked about a chain, and what its answer is worth.

A verdict is four numbers: the logits that a reader finds the line grammatical, true and to the
point, and a grade from 1 to 5. Arrays of verdicts have them on the last axis.
"""

import math
from collections.abc import Sequence
from operator import mul
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from gistfit.engines.compress.knapsack import Chain
from gistfit.engines.compress.passage import SPACE, STYLES, Passage
from gistfit.options import Style
from gistfit.runtime.pieces import Floats, Ints

CALIBRATION = "calibration"  # The setting of a model folder that holds one.
STARTING_VERDICT = (2.5, 2.5, 1.0, 3.2)  # An average line's. A reranker's heads add to it.
# A line's worth, in nats, is these weights on the logs of its three chances and on its grade.
CHANCE_WEIGHTS, GRADE_WEIGHT = (1.0, 2.0, 1.0), 0.7
CHAIN_SHARE, WORTH_SHARE = 0.2, 3.0  # Rivals are ranked by this mix, their merit.
# A line that was steered off the main point must be grammatical and true, and not far off it.
_LEAST_SOUND, _LEAST_POINT = 0.91, 0.3

# Each of three measures is spread over evenly spaced knots: the least, the most, and how many.
_KNOTS = {
    "log of the limit": (math.log(12), math.log(400), 9),
    "share of the limit used": (0.2, 1.0, 7),
    "share of the text that fits": (0.0, 1.0, 6),
}
_LEAST, _MOST, _COUNTS = np.array(list(_KNOTS.values())).T
_MEASURE_OF_KNOT = np.repeat(np.arange(len(_KNOTS)), _COUNTS.astype(int))
_KNOT = np.concatenate([np.linspace(*knots) for knots in _KNOTS.values()])
_SPACING = ((_MOST - _LEAST) / (_COUNTS - 1))[_MEASURE_OF_KNOT]
_IS_STYLE = np.eye(len(STYLES))
ASK_FEATURES = len(_KNOT) + len(STYLES)


class Verdict(NamedTuple):
    """One verdict, with the logs of its three chances. A few are quicker in plain numbers."""

    grammatical: float
    true: float
    to_the_point: float
    grade: float

    @classmethod
    def each_of(cls, verdicts: Floats) -> list[Self]:
        rows = verdicts.tolist()
        return [cls(_log_chance(g), _log_chance(t), _log_chance(p), n) for g, t, p, n in rows]

    @property
    def worth(self) -> float:
        """How good the line is, in nats."""
        chances: float = sum(map(mul, CHANCE_WEIGHTS, self))
        return chances + GRADE_WEIGHT * self.grade

    def merit(self, chain_score: float) -> float:
        """Return what rivals are ranked by."""
        return CHAIN_SHARE * chain_score + WORTH_SHARE * self.worth

    @property
    def is_sound(self) -> bool:
        """Whether the line is good enough, given that it need not have the main point."""
        is_near_point = math.exp(self.to_the_point) >= _LEAST_POINT
        return is_near_point and math.exp(self.grammatical + self.true) >= _LEAST_SOUND

    @property
    def logit(self) -> float:
        """The logit of the product of the three chances."""
        log_chance = min(self.grammatical + self.true + self.to_the_point, -1e-6)
        return log_chance - math.log(-math.expm1(log_chance))


class Reranking(Protocol):
    """A reranker's view of one passage."""

    def verdicts(self, chains: Sequence[Chain], characters: int, style: Style) -> Floats:
        """Return [chains, 4] for a limit of this many characters."""


class Calibration(NamedTuple):
    """A line through the logit of a reranker's own confidence, fitted to readers' marks."""

    slope: float = 1.0
    shift: float = 0.0

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Self:
        return cls(*map(float, settings.get(CALIBRATION, ())))

    def confidence(self, verdict: Verdict) -> float:
        """Return the chance that a reader says yes to all three questions."""
        return math.exp(_log_chance(self.slope * verdict.logit + self.shift))


def ask_features(
    limit: ArrayLike, chain_cost: ArrayLike, text_cost: ArrayLike, style: int | Ints
) -> Floats:
    """Return [..., ASK_FEATURES]. Lengths are in characters, and `style` indexes `STYLES`.

    The shape is that of `limit` and `chain_cost`, broadcast together.
    """
    used = np.divide(chain_cost, limit)
    measures = np.empty((*used.shape, len(_KNOTS)))
    measures[..., 0], measures[..., 1] = np.log(limit), used
    measures[..., 2] = np.divide(limit, text_cost)
    measures = np.minimum(np.maximum(measures, _LEAST), _MOST).take(_MEASURE_OF_KNOT, axis=-1)
    features = np.empty((*used.shape, ASK_FEATURES), np.float32)
    features[..., : len(_KNOT)] = np.maximum(1 - np.abs(measures - _KNOT) / _SPACING, 0)
    features[..., len(_KNOT) :] = _IS_STYLE[style]
    return features


def asks_of(
    passage: Passage, chains: Sequence[Chain], characters: ArrayLike, style: Style
) -> Floats:
    """Return `ask_features` [..., chains, ASK_FEATURES] for chains of one passage."""
    sizes = passage.sizes
    costs = [sum([sizes[node - 1] + (joint != SPACE) for node, joint in each]) for each in chains]
    return ask_features(characters, costs, sum(sizes), STYLES.index(style))


def _log_chance(logit: float) -> float:
    return min(logit, 0) - math.log1p(math.exp(-abs(logit)))
