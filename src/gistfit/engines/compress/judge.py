"""The judge: the chance that a reader accepts a chain, from a model fitted to readers' marks."""

import io
import math
from collections.abc import Iterator
from itertools import islice
from typing import Self

import numpy as np

from gistfit.engines.compress.passage import STYLES
from gistfit.engines.compress.picker import Floats
from gistfit.engines.compress.search import ChainSearch, Found
from gistfit.limits.budget import Budget
from gistfit.options import Style

JUDGE = "judge.npy"
QUESTIONS = "gtp"  # Is it grammatical? If so, is it true? If so, has it the main point?
RIVALS = 6
WEIGHT = 20.0  # Of the log of the chance, beside the chain's own score.
_SURE = 0.85  # A first chain this good stands, which saves describing its rivals.


class Judge:
    """A logistic model for each question. `weights` are [styles, evidence, questions]."""

    def __init__(self, weights: Floats) -> None:
        self._weights = weights

    @classmethod
    def load(cls, content: bytes) -> Self:
        return cls(np.load(io.BytesIO(content)))

    def log_chances(self, evidence: Floats, style: Style) -> Floats:
        """For each row of evidence, the log of the chance of a yes to every question."""
        # Not a matrix product, whose rounding would depend on the number of rows.
        logits = (evidence[..., None] * self._weights[STYLES.index(style)]).sum(1)
        logs: Floats = -np.logaddexp(0, -logits).sum(-1)
        return logs

    def ranked(
        self, search: ChainSearch, budget: Budget, characters: int, style: Style
    ) -> Iterator[Found]:
        """The search's chains, each with its confidence, and the best few in the judge's order."""

        def judged(chains: list[Found], is_reserve: bool = False) -> list[Found]:
            rows = search.evidence([each.chain for each in chains], budget.room, characters, style)
            logs = self.log_chances(rows, style).tolist() if chains else []
            return [_with_verdict(*each, is_reserve) for each in zip(chains, logs, strict=True)]

        chains = search.ranked(budget, style)
        rivals = judged(list(islice(chains, 1)))
        if rivals and (rivals[0].candidate.confidence or 0) >= _SURE:
            yield rivals.pop()
        rivals += judged(list(islice(chains, RIVALS - 1)))
        yield from sorted(rivals, key=lambda each: each.rank)
        for reserve in chains:
            yield from judged([reserve], is_reserve=True)


def _with_verdict(found: Found, log_chance: float, is_reserve: bool) -> Found:
    score, confidence = found.candidate.score + WEIGHT * log_chance, math.exp(log_chance)
    candidate = found.candidate._replace(score=score, confidence=round(confidence, 3))
    return Found((found.rank[0], is_reserve, -score), candidate, found.chain)
