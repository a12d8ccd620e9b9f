"""Chains that fit, and their order once a reranker has read them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gistfit.engines.base import Candidate
from gistfit.engines.compress.knapsack import Chain
from gistfit.engines.compress.verdicts import Calibration, Verdict
from gistfit.runtime.pieces import Floats

RIVALS = 8  # The most chains that the reranker chooses among at once.
# A chain may overtake the first if its score is within this reach, which grows with the first's
# doubt. On 4,000 everyday texts that finds the winner of all eight 99.8% of the time.
_LEAST_REACH, _REACH_OF_DOUBT = 2.0, 10.0


class Rival(NamedTuple):
    candidate: Candidate
    chain: Chain  # Over the words of the passage, with each kept phrase spelt out.
    score: float  # The sum of its links' scores.
    is_short: bool  # It misses the minimum.
    is_sound: bool = True  # Main point aside. A reranker may find otherwise.


def reranked(rivals: Sequence[Rival], verdicts: Floats, calibration: Calibration) -> list[Rival]:
    """Return the rivals best first. Each candidate gains its confidence, and its merit as score."""
    scored = []
    for rival, verdict in zip(rivals, Verdict.each_of(verdicts), strict=True):
        candidate, chain, score, is_short, _ = rival
        confidence = round(calibration.confidence(verdict), 3)
        candidate = candidate._replace(score=verdict.merit(score), confidence=confidence)
        scored.append(Rival(candidate, chain, score, is_short, verdict.is_sound))
    return sorted(scored, key=_by_merit)


def best_first(
    rivals: Iterator[Rival], rerank: Callable[[list[Rival]], list[Rival]]
) -> Iterator[Rival]:
    """Yield the rivals in a reranker's order, group by group, having it read as few as will do."""
    following = next(rivals, None)
    while following:
        (first,) = rerank([following])
        others: list[Rival] = []
        doubt = 1 - (first.candidate.confidence or 0)
        least = first.score - _LEAST_REACH - _REACH_OF_DOUBT * doubt
        while (following := next(rivals, None)) and len(others) < RIVALS - 1:
            if following.score < least or following.is_short != first.is_short:
                break
            others.append(following)
        yield from sorted([first, *(others and rerank(others))], key=_by_merit)


def _by_merit(rival: Rival) -> tuple[bool, float]:
    return rival.is_short, -rival.candidate.score
