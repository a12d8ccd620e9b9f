"""The first stage for a long text: scoring every sentence, in linear time."""

import io
import math
from collections.abc import Iterator
from itertools import accumulate, chain, islice, pairwise

import numpy as np

from gistfit.caching import cached_property
from gistfit.engines.compress.passage import STYLES
from gistfit.engines.compress.term_table import TermTable
from gistfit.options import Style
from gistfit.runtime.folder import ModelFolder
from gistfit.runtime.graphs import PieceTable
from gistfit.runtime.pieces import Floats, markers_of, pieces_of
from gistfit.runtime.products import product
from gistfit.text.source import Source

SENTENCE_RANKER = "picker.npz"
TRAIT_COUNT, PLACE_TRAIT = 16, 4  # The second is the index of "log of place".
_BLOCK = 2048
_READ_CHARACTERS = 300
# Logs and listings repeat a few templates; prose, which the weights learnt from, seldom does.
_ROUTINE_REPEATS, _ROUTINE_PRICE = 5, 12.0


class SentenceRanker:
    """A small network over each sentence's place, its ties to the rest, and its mean piece."""

    def __init__(self, folder: ModelFolder, pieces: PieceTable | None = None) -> None:
        self._pieces = pieces or PieceTable.load(folder)
        self._stored = folder.read(SENTENCE_RANKER)

    @cached_property
    def _weights(self) -> dict[str, Floats]:
        """A short text never needs them, and starts sooner without."""
        return dict(np.load(io.BytesIO(self._stored)))

    def scores(self, source: Source) -> dict[Style, Floats]:
        """Return how much each sentence has to give to a summary, as a logit for each style."""
        weights, terms, blocks = self._weights, TermTable(source), []
        for features in sentence_features(source, self._pieces, terms):
            hidden = product(features, weights["hidden.weight"]) + weights["hidden.bias"]
            direct = product(features[:, :TRAIT_COUNT], weights["direct.weight"])
            blocks.append(product(np.maximum(hidden, 0), weights["out.weight"]) + direct)
        scores = np.concatenate(blocks) - _ROUTINE_PRICE * _routine_shares(terms)[:, None]
        return dict(zip(STYLES, scores.T, strict=True))


def sentence_features(
    source: Source, pieces: PieceTable, terms: TermTable | None = None
) -> Iterator[Floats]:
    """Yield arrays [sentences, traits + width], a block at a time so that memory stays small."""
    traits = _traits(source, terms or TermTable(source))
    for first in range(0, len(traits), _BLOCK):
        block = slice(first, first + _BLOCK)
        lines = [source.text[s.start : s.end][:_READ_CHARACTERS] for s in source.sentences[block]]
        yield np.concatenate([traits[block], _meanings(lines, pieces)], axis=1)


def _traits(source: Source, terms: TermTable) -> Floats:
    """Return the array [sentences, traits]."""
    text, sentences, count = source.text, source.sentences, len(source.sentences)
    number = np.arange(count)
    starts, ends, opens_line, _ = np.array(sentences, np.int64).reshape(-1, 4).T
    lines = (text[sentence.start : sentence.end] for sentence in sentences)
    capitals = [sum([word[0].isupper() for word in line.split()[1:]]) for line in lines]

    sentence_of, term = terms.content()
    opening = terms.content_of(text[:_READ_CHARACTERS])
    _, firsts, holders = np.unique(term, return_index=True, return_counts=True)
    ties = np.bincount(sentence_of, np.log(holders)[term], count) / math.log(max(count, 1) + 1)
    size = terms.by_sentence(sentence_of) + 2
    traits = {  # The weights know them by this order.
        "is first": number == 0,
        "is second": number == 1,
        "is third": number == 2,
        "is last": number == count - 1,
        "log of place": np.log1p(np.minimum(number, 50)) / 2,
        "log of offset": np.log1p(np.minimum(starts, 6000) / 100) / 2,
        "share of sentences before": number / count,
        "log of sentence count": np.log(np.full(count, min(count, 60))) / 3,
        "log of length": np.log1p(np.minimum(ends - starts, _READ_CHARACTERS) / 20),
        "is short": ends - starts < 40,
        "opens a line": opens_line,
        "mean tie": 4 * ties / size,
        "log of all ties": np.log1p(ties),
        "share of new terms": terms.by_sentence(sentence_of[firsts]) / size,
        "share of opening terms": terms.by_sentence(sentence_of[np.isin(term, opening)]) / size,
        "share of capitals": capitals / (size + 4),
    }
    return np.array([*traits.values()], np.float32).T


def _meanings(lines: list[str], pieces: PieceTable) -> Floats:
    """Return the scaled sum [lines, width] of each line's pieces."""
    words = [line.split(" ") for line in lines]
    found = iter(pieces_of(pieces.tokenizer, list(chain.from_iterable(words))))
    start, end = markers_of(pieces.tokenizer)
    spelt = [[start, *chain.from_iterable(islice(found, len(line))), end] for line in words]
    used, rows = np.unique(np.fromiter(chain.from_iterable(spelt), np.int64), return_inverse=True)
    vectors, bounds = pieces.vectors(used), pairwise(accumulate(map(len, spelt), initial=0))
    return np.array([vectors.take(rows[a:b], 0).sum(0) * (3 / math.sqrt(b - a)) for a, b in bounds])


def _routine_shares(terms: TermTable) -> Floats:
    """Return, for each sentence, how far its word pairs are ones that many sentences share."""
    sentence_of, pair = terms.pairs()
    common = sentence_of[np.bincount(pair)[pair] >= _ROUTINE_REPEATS]
    shares = terms.by_sentence(common) / np.maximum(terms.by_sentence(sentence_of), 1)
    routine: Floats = np.clip(2 * shares.astype(np.float32) - 0.8, 0, 1)
    return routine
