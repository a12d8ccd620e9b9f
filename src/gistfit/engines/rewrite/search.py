"""A beam search that never passes the limit, and ends only where the text is finished."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from gistfit.engines.causal.base_model import MOST_NEW_TOKENS, BaseModel
from gistfit.engines.rewrite.countdown import LONGEST, Branches, Position
from gistfit.engines.rewrite.wording import Prices, Wording
from gistfit.limits.budget import Budget
from gistfit.options import Style
from gistfit.text.finishing import is_finished

BEAM = 6
_TOKENS_TRIED = 10
_LEAST_LIKELY_END = math.log(0.02)
_FAR_BEHIND = 8.0
_BONUS_PER_UNIT = 0.05


class Draft(NamedTuple):
    score: float = 0.0
    log_probability: float = 0.0
    text: str = ""
    tokens: tuple[int, ...] = ()
    places: tuple[int, ...] = ()  # In the branches.


@dataclass(frozen=True)
class Search:
    base: BaseModel
    wording: Wording
    budget: Budget
    style: Style
    prices: Prices
    told: float = 1.0  # The share of the limit that the countdown starts from.

    def run(self, branches: Branches) -> list[str]:
        """Finished texts that fit, best first."""
        branches.clear()
        start = self.told * min(self.budget.limit, LONGEST)
        live, finished = [Draft()], dict[str, float]()
        while live and len(live[0].tokens) < MOST_NEW_TOKENS:
            held = len(branches)
            positions = [
                Position(
                    draft.tokens[-1] if draft.tokens else branches.first_token,
                    draft.places,
                    start - self.budget.measure(draft.text),
                    self.style,
                )
                for draft in live
            ]
            scores = branches.extend(positions).log_softmax(-1)
            likeliest, ends = scores.topk(_TOKENS_TRIED), scores[:, self.base.end_token].tolist()
            longer: list[Draft] = []
            for row, draft in enumerate(live):
                if ends[row] > _LEAST_LIKELY_END and is_finished(draft.text, self.style):
                    score = self._score(draft.text, draft.log_probability + ends[row], True)
                    finished[draft.text] = max(score, finished.get(draft.text, -math.inf))
                tried = zip(
                    likeliest.indices[row].tolist(), likeliest.values[row].tolist(), strict=True
                )
                longer += self._extended(draft._replace(places=(*draft.places, held + row)), tried)
            best = max([*finished.values(), *(draft.score for draft in longer)], default=0)
            live = sorted(
                (each for each in longer if each.score > best - _FAR_BEHIND), reverse=True
            )
            del live[BEAM:]
        allowed = (text for text, score in finished.items() if score > -math.inf)
        return sorted(allowed, key=finished.__getitem__, reverse=True)

    def _extended(self, draft: Draft, tried: Iterator[tuple[int, float]]) -> Iterator[Draft]:
        for token, log_probability in tried:
            if token in self.base.special_tokens or log_probability < -_FAR_BEHIND:
                continue
            tokens = (*draft.tokens, token)
            text, total = self.base.decode(tokens), draft.log_probability + log_probability
            is_one_line = text.isprintable() and "  " not in text and not text.startswith(" ")
            if is_one_line and self.budget.fits(text):
                yield Draft(self._score(text, total, False), total, text, tokens, draft.places)

    def _score(self, text: str, log_probability: float, is_whole: bool) -> float:
        price = self.wording.price(text, self.prices, is_whole=is_whole)
        return log_probability - price + _BONUS_PER_UNIT * self.budget.measure(text)
