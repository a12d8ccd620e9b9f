"""What the countdown model expects next, after any draft."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gistfit.engines.causal.branches import Branches, Position, log_softmax
from gistfit.engines.causal.decoder import Floats
from gistfit.engines.rewrite.countdown import features
from gistfit.options import Style

Line = tuple[int, ...]

_LEAST_LIKELY = -8.0
_TOKENS_TRIED = 10
_MOST_AT_ONCE = 96  # Each token's logits take 200 kB.


class Prediction(NamedTuple):
    likeliest: list[tuple[int, float]]  # Tokens, with their log-probabilities.
    end: float


class Predictions:
    """For one countdown. Lines that start alike share the work on that opening."""

    def __init__(self, branches: Branches, room: float, style: Style) -> None:
        branches.crop()
        self.tokens = branches.tokens
        self._branches, self._room, self._style = branches, room, style
        self._places: dict[Line, tuple[int, ...]] = {}  # Of each line's tokens, in the branches.
        self.known: dict[Line, Prediction] = {}

    def learn(self, lines: Sequence[Line]) -> None:
        """One pass. Each line is a token longer than a known one, or than an earlier one here."""
        for line, scores in zip(lines, self._run(lines), strict=True):
            self.known[line] = Prediction(_likeliest(scores), float(scores[self.tokens.end]))

    def likelihoods(self, lines: Sequence[Line]) -> list[float]:
        """Of each whole line, with its end."""
        ended = [(*line, self.tokens.end) for line in lines]
        following: dict[Line, set[int]] = defaultdict(set)
        for line in ended:
            for count, token in enumerate(line):
                following[line[:count]].add(token)
        openings, scores = sorted(following), dict[Line, float]()
        for first in range(0, len(openings), _MOST_AT_ONCE):
            chunk = openings[first : first + _MOST_AT_ONCE]
            for opening, row in zip(chunk, self._run(chunk), strict=True):
                scores |= {(*opening, token): float(row[token]) for token in following[opening]}
        return [sum(scores[line[: end + 1]] for end in range(len(line))) for line in ended]

    def _run(self, lines: Sequence[Line]) -> Floats:
        """One pass, for the log-probabilities [lines, vocabulary] of what follows each."""
        positions = []
        for place, line in enumerate(lines, len(self._branches)):
            ancestors = self._places[line[:-1]] if line else ()
            self._places[line] = (*ancestors, place)
            token = line[-1] if line else self._branches.first_token
            remaining = self._room - len(self.tokens.decode(line))
            positions.append(Position(token, ancestors, features(remaining, self._style)))
        return log_softmax(self._branches.extend(positions))


def _likeliest(scores: Floats) -> list[tuple[int, float]]:
    tokens = np.flatnonzero(scores > _LEAST_LIKELY)
    tokens = tokens[np.argsort(-scores[tokens])[:_TOKENS_TRIED]]
    return list(zip(tokens.tolist(), scores[tokens].tolist(), strict=True))
