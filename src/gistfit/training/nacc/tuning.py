"""Validating NACC, and choosing the bonus that its decoder gives each character."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from gistfit.engines.nacc.engine import NaccReading, Vocabulary, leading_tokens
from gistfit.engines.nacc.tokens import Token
from gistfit.evaluation import rouge
from gistfit.limits.budget import Budget
from gistfit.options import Options
from gistfit.pairs import Pair
from gistfit.text.source import Source

DEFAULT_BONUS = 0.3
_BONUSES = (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 1.0)


def tune_bonus(
    predict: Callable[[list[Token]], NDArray[np.float32]],
    vocabulary: Vocabulary,
    pairs: Sequence[Pair],
    limit: int,
) -> tuple[float, float]:
    """The best bonus at this limit, and its mean of ROUGE-1, 2 and L F1."""
    budget, totals = Budget(limit), np.zeros(len(_BONUSES))
    for pair in pairs:
        source = Source(pair.text)
        tokens = leading_tokens(source)
        if not tokens:
            continue
        reading = NaccReading(source, tokens, predict(tokens), vocabulary, budget, Options(), 0)
        for index, bonus in enumerate(_BONUSES):
            reading.bonus = bonus
            scores = rouge.score(next(reading.propose(budget, "headline")).text, pair.summaries)
            totals[index] += (scores.rouge1.f1 + scores.rouge2.f1 + scores.rougeL.f1) / 3
    return _BONUSES[totals.argmax()], 100 * float(totals.max()) / len(pairs)
