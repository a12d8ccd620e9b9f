"""A beam search that never passes the limit, and ends only where the text is finished."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from gistfit.engines.causal.tokens import MOST_NEW_TOKENS
from gistfit.engines.rewrite.predictions import Line, Prediction, Predictions
from gistfit.engines.rewrite.wording import Prices, Wording
from gistfit.limits.budget import Budget
from gistfit.options import Style
from gistfit.text.finishing import is_finished

BEAM = 6
_LEAST_LIKELY_END = math.log(0.02)
_FAR_BEHIND = 8.0
_BONUS_PER_CHARACTER = 0.05


class Draft(NamedTuple):
    score: float = 0.0
    log_probability: float = 0.0
    text: str = ""
    tokens: Line = ()


@dataclass(frozen=True)
class Search:
    predictions: Predictions
    wording: Wording
    budget: Budget
    style: Style
    prices: Prices

    def run(self) -> list[str]:
        """Finished texts that fit, best first."""
        live, finished = [Draft()], dict[str, float]()
        while live and len(live[0].tokens) < MOST_NEW_TOKENS:
            predicted = self.predictions.after([draft.tokens for draft in live])
            hopes: list[Draft] = []
            for draft, prediction in zip(live, predicted, strict=True):
                if prediction.end > _LEAST_LIKELY_END and is_finished(draft.text, self.style):
                    score = self._score(draft.text, draft.log_probability + prediction.end, True)
                    finished[draft.text] = max(score, finished.get(draft.text, -math.inf))
                hopes += self._extended(draft, prediction)
            live = self._best(hopes, max(finished.values(), default=-math.inf))
        allowed = (text for text, score in finished.items() if score > -math.inf)
        return sorted(allowed, key=finished.__getitem__, reverse=True)

    def _extended(self, draft: Draft, prediction: Prediction) -> Iterator[Draft]:
        """Each is scored as if its new token had no price."""
        for token, log_probability in prediction.likeliest:
            if token not in self.predictions.tokens.special:
                tokens = (*draft.tokens, token)
                text = self.predictions.tokens.decode(tokens)
                gain = log_probability + _BONUS_PER_CHARACTER * (len(text) - len(draft.text))
                total = draft.log_probability + log_probability
                yield Draft(draft.score + gain, total, text, tokens)

    def _best(self, hopes: list[Draft], best: float) -> list[Draft]:
        """Pricing and counting are slow, so they stop once no hope could enter the beam."""
        beam: list[Draft] = []
        for hope in sorted(hopes, reverse=True):
            if hope.score < best - _FAR_BEHIND or (len(beam) == BEAM and hope < beam[-1]):
                break
            text = hope.text
            is_one_line = text.isprintable() and "  " not in text and not text.startswith(" ")
            if is_one_line and self.budget.fits(text):
                draft = hope._replace(score=self._score(text, hope.log_probability, False))
                beam, best = sorted([*beam, draft], reverse=True)[:BEAM], max(best, draft.score)
        return [draft for draft in beam if draft.score > best - _FAR_BEHIND]

    def _score(self, text: str, log_probability: float, is_whole: bool) -> float:
        price = self.wording.price(text, self.prices, is_whole=is_whole)
        return log_probability - price + _BONUS_PER_CHARACTER * len(text)
