"""The judge: the chance that a reader accepts a chain, from a model fitted to readers' marks."""

import io
import math
from collections.abc import Iterator
from itertools import islice
from operator import mul
from typing import Self

import numpy as np

from gistfit.engines.base import Candidate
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
_STANDING = 6  # The numbers that `ChainSearch.standing` gives.

Ranked = tuple[tuple[bool, bool, float], Candidate]


class Judge:
    """A logistic model for each question. `weights` are [styles, evidence, questions].

    The evidence is a chain's standing, which depends on the limit, and then its description.
    """

    def __init__(self, weights: Floats) -> None:
        by_style = dict(zip(STYLES, weights, strict=True))
        self._standing = {style: each[:_STANDING].T.tolist() for style, each in by_style.items()}
        self._description = {style: each[_STANDING:] for style, each in by_style.items()}

    @classmethod
    def load(cls, content: bytes) -> Self:
        return cls(np.load(io.BytesIO(content)))

    def own_logits(self, description: Floats, style: Style) -> list[float]:
        logits: list[float] = (description @ self._description[style]).tolist()
        return logits

    def log_chance(self, own_logits: list[float], standing: list[float], style: Style) -> float:
        """Of a yes to every question. A ladder asks at every limit, where numpy would be slower."""
        total = 0.0
        for own, weights in zip(own_logits, self._standing[style], strict=True):
            logit = own + sum(map(mul, weights, standing))
            total += min(logit, 0) - math.log1p(math.exp(-abs(logit)))
        return total


class JudgedSearch:
    """A search's chains, each with its confidence, and the best few in the judge's order."""

    def __init__(self, search: ChainSearch, judge: Judge | None) -> None:
        self._search, self._judge = search, judge
        self._own_logits: dict[tuple[Style, int], list[float]] = {}

    def ranked(self, budget: Budget, characters: int, style: Style) -> Iterator[Found]:
        chains = self._search.ranked(budget, style)
        if self._judge is None:
            yield from chains
            return
        judged = (self._judged(self._judge, each, budget, characters, style) for each in chains)
        rivals = list(islice(judged, 1))
        if rivals and (rivals[0].confidence or 0) >= _SURE:
            yield rivals.pop()
        rivals += islice(judged, RIVALS - 1)
        yield from sorted(rivals, key=lambda each: each.rank)
        yield from (each._replace(is_reserve=True) for each in judged)

    def candidates(self, budget: Budget, characters: int, style: Style) -> Iterator[Ranked]:
        """A chain is written out only when its turn comes."""
        for found in self.ranked(budget, characters, style):
            yield found.rank, self._search.write(found, style)

    def _judged(
        self, judge: Judge, found: Found, budget: Budget, characters: int, style: Style
    ) -> Found:
        if (key := (style, found.cost)) not in self._own_logits:
            description = self._search.description(found.chain, style)
            self._own_logits[key] = judge.own_logits(description, style)
        standing = self._search.standing(found, budget.room, characters, style)
        log_chance = judge.log_chance(self._own_logits[key], standing, style)
        score, confidence = found.score + WEIGHT * log_chance, round(math.exp(log_chance), 3)
        return Found(found.chain, found.cost, score, found.is_short, confidence=confidence)
