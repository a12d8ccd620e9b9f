"""`compress`: from a text to candidates."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gistfit.engines.base import Candidate
from gistfit.engines.compress.knapsack import ChainTable
from gistfit.engines.compress.passage import SPACE, STYLES, Passage, describe
from gistfit.engines.compress.picker import PICKER, Floats, Picker
from gistfit.engines.compress.rules import forbidden_links
from gistfit.engines.compress.selection import one_pass_sentences, shortlist, whole_sentences
from gistfit.engines.compress.writing import Writer
from gistfit.engines.runtime import Graph, PieceTable
from gistfit.limits.budget import Budget
from gistfit.models.folder import COMMON_WORDS, ModelFolder
from gistfit.options import Options, Style
from gistfit.text.function_words import is_function_word
from gistfit.text.sentences import Sentence
from gistfit.text.source import Source

# Over this limit, a text too long for one pass is summarized in whole sentences.
LONGEST_CHAIN = 400
_LARGEST_ROOM = 4000
_TOPIC_ROOM = 45
_PICKER_SHARE = 0.025  # Of a sentence's lead over the rest, for each character that is kept of it.
_NOT_LATIN = "the model reads only English, so whole sentences were kept"


class CompressEngine:
    name = "compress"

    def __init__(self, folder: ModelFolder) -> None:
        self.graph, self.pieces = Graph.load(folder), PieceTable.load(folder)
        self.picker = Picker.load(self.pieces, folder.read(PICKER))
        self.common_words = frozenset(folder.read_words(COMMON_WORDS))

    def is_published(self, options: Options) -> bool:
        return False

    def read(self, source: Source, largest: Budget, options: Options) -> "CompressReading":
        return CompressReading(self, source, largest)


class CompressReading:
    def __init__(self, engine: CompressEngine, source: Source, largest: Budget) -> None:
        self._engine, self._source, self._largest = engine, source, largest
        self._one_pass = one_pass_sentences(source)
        self._shortlists: dict[Style, tuple[Sentence, ...]] = {}
        self._searches: dict[tuple[Sentence, ...], ChainSearch | None] = {}

    def propose(self, budget: Budget, style: Style) -> Iterator[Candidate]:
        if not self._source.is_latin:
            candidate = whole_sentences(self._source, self._sentence_scores[style], budget)
            yield candidate._replace(warnings=(_NOT_LATIN,))
            return
        if self._one_pass is None and budget.limit > LONGEST_CHAIN:
            candidate = whole_sentences(self._source, self._sentence_scores[style], budget)
            if 2 * budget.measure(candidate.text) >= min(budget.limit, 2 * LONGEST_CHAIN):
                yield candidate
        search = self._search(style)
        if search:
            yield from search.candidates(budget, style)

    @cached_property
    def _sentence_scores(self) -> dict[Style, Floats]:
        return self._engine.picker.scores(self._source)

    def _search(self, style: Style) -> "ChainSearch | None":
        if style not in self._shortlists:
            sentences = self._one_pass
            if sentences is None:
                limit = min(self._largest.limit, LONGEST_CHAIN)
                sentences = shortlist(self._source, self._sentence_scores[style], limit)
            self._shortlists[style] = tuple(sentences)
        key = self._shortlists[style]
        if key not in self._searches:
            self._searches[key] = self._new_search(key)
        return self._searches[key]

    def _new_search(self, sentences: tuple[Sentence, ...]) -> "ChainSearch | None":
        passage = Passage.of(self._source, sentences)
        if not passage.words:
            return None
        bonuses = {style: self._word_bonuses(passage, sentences, style) for style in STYLES}
        return ChainSearch(self._engine, passage, self._largest, bonuses)

    def _word_bonuses(
        self, passage: Passage, sentences: tuple[Sentence, ...], style: Style
    ) -> Floats:
        """The link scorer sees only the shortlist, and the picker has seen the whole text."""
        if self._one_pass is not None:
            return np.zeros(len(passage.words), np.float32)
        numbers = [bisect_left(self._source.sentences, sentence) for sentence in sentences]
        scores = self._sentence_scores[style][numbers][passage.sentence_of]
        sizes = np.array([len(word.text) + 1 for word in passage.words], np.float32)
        bonuses: Floats = _PICKER_SHARE * sizes * (scores - scores.mean())
        return bonuses


class ChainSearch:
    """One pass of the encoder over a passage, and a table of chains for each style."""

    def __init__(
        self,
        engine: CompressEngine,
        passage: Passage,
        largest: Budget,
        word_bonuses: Mapping[Style, Floats],
    ) -> None:
        ids, traits, anchors, marks, kinds = describe(passage, engine.pieces.tokenizer)
        self._scores = engine.graph.run(
            vectors=engine.pieces.vectors(ids),
            traits=traits,
            anchors=anchors,
            marks=marks,
            kinds=kinds,
        )
        self._passage, self._largest, self._word_bonuses = passage, largest, word_bonuses
        self._forbidden = forbidden_links(passage)
        self._writer = Writer(passage, engine.common_words)
        self._tables: dict[Style, ChainTable] = {}
        self._written: dict[tuple[Style, int], Candidate | None] = {}

    def candidates(self, budget: Budget, style: Style) -> Iterator[Candidate]:
        """The best chain of each length that fits. Those that reach the minimum come first."""
        scores = self._table(style).best_by_cost[: budget.limit + 1]
        costs = np.flatnonzero(scores > -np.inf)
        for cost in costs[np.lexsort((-scores[costs], costs < budget.minimum))].tolist():
            if (style, cost) not in self._written:
                self._written[style, cost] = self._write(style, cost)
            if candidate := self._written[style, cost]:
                yield candidate

    def _table(self, style: Style) -> ChainTable:
        if style not in self._tables:
            scores = np.where(self._forbidden, -np.inf, self._scores[:, :, STYLES.index(style)])
            scores[:, 1:-1] += self._word_bonuses[style][:, None]
            costs = self._writer.costs(self._largest, style)
            room = min(max(self._largest.limit, _TOPIC_ROOM), _LARGEST_ROOM)
            self._tables[style] = ChainTable(_without_outscored(scores, costs), costs, room)
        return self._tables[style]

    def _write(self, style: Style, cost: int) -> Candidate | None:
        """The chain as text, unless it is a stray word or two that merely happen to fit."""
        table, words = self._table(style), self._passage.words
        chain = table.chain(cost)
        content = {node for node, _ in chain if not is_function_word(words[node - 1].text)}
        if len(chain) == 1 and self._passage.is_part_of_name(chain[0].node - 1):
            return None
        if len(chain) <= 2:
            topic_cost = int(table.best_by_cost[: _TOPIC_ROOM + 1].argmax())
            if cost <= _TOPIC_ROOM:
                content &= {node for node, _ in table.chain(topic_cost)}
        return self._writer.write(chain, style) if content else None


def _without_outscored(scores: Floats, costs: NDArray[np.int64]) -> Floats:
    """Strike out each punctuation mark that a better one of the same cost makes needless."""
    marks, prices = scores[..., SPACE + 1 :], costs[..., SPACE + 1 :]
    best = marks.argmax(axis=-1)[..., None]
    same_price = prices == np.take_along_axis(prices, best, axis=-1)
    marks[same_price & (np.arange(marks.shape[-1]) != best)] = -np.inf
    return scores
