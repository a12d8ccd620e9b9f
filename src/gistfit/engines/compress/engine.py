"""`compress`: from a text to candidates."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from heapq import merge

import numpy as np

from gistfit.engines.base import Candidate
from gistfit.engines.compress.clauses import by_clauses
from gistfit.engines.compress.evidence import Evidence
from gistfit.engines.compress.judge import JUDGE, Judge, JudgedSearch
from gistfit.engines.compress.keeping import contract, holding_sentences, placings
from gistfit.engines.compress.passage import STYLES, Passage
from gistfit.engines.compress.picker import PICKER, Floats, Picker
from gistfit.engines.compress.scoring import LinkScorer
from gistfit.engines.compress.search import ChainSearch
from gistfit.engines.compress.selection import one_pass_sentences, shortlist, whole_sentences
from gistfit.engines.compress.writing import Writer
from gistfit.limits.budget import Budget
from gistfit.models.folder import COMMON_WORDS, OTHER_LANGUAGES, ModelFolder
from gistfit.options import Device, Options, Style
from gistfit.text.sentences import Sentence
from gistfit.text.source import Source

# Over this many characters, a text too long for one pass is summarized in whole sentences.
LONGEST_CHAIN = 400
_PICKER_SHARE = 0.025  # Of a sentence's lead over the rest, for each character that is kept of it.
_KEPT_LEAD = 3.0
_OPENING_LEAD = 2.0  # A search result says what a page is about, as its title and first lines do.


class CompressEngine:
    name = "compress"

    def __init__(self, folder: ModelFolder, device: Device = "auto") -> None:
        self.scorer = LinkScorer(folder, device)
        self.picker = Picker.load(self.scorer.pieces, folder.read(PICKER))
        self.judge = Judge.load(folder.read(JUDGE)) if folder.has(JUDGE) else None
        self.common_words = frozenset(folder.read_words(COMMON_WORDS))
        self.reads_any_language = bool(folder.settings.get(OTHER_LANGUAGES))

    def is_published(self, options: Options) -> bool:
        return False

    def read(self, source: Source, largest: Budget, options: Options) -> "CompressReading":
        return CompressReading(self, source, largest, options)


class CompressReading:
    def __init__(
        self, engine: CompressEngine, source: Source, largest: Budget, options: Options
    ) -> None:
        self._engine, self._source, self._largest = engine, source, largest
        self._phrases = options.keep
        self._is_for_search = options.destination in ("seo-title", "seo-description")
        self._one_pass = one_pass_sentences(source)
        self._largest_style = options.style_at(largest.characters(source.text))

    def propose(self, budget: Budget, style: Style) -> Iterator[Candidate]:
        source = self._source
        if not (source.is_english or self._engine.reads_any_language):
            yield from by_clauses(source, self._sentence_scores[style], budget, style)
            return
        room = budget.characters(source.text)
        if self._one_pass is None and room > LONGEST_CHAIN:
            candidate = whole_sentences(source, self._sentence_scores[style], budget)
            if 2 * len(candidate.text) >= min(room, 2 * LONGEST_CHAIN):
                yield candidate
        ranked = (search.candidates(budget, room, style) for search in self._judged)
        yield from (candidate for _, candidate in merge(*ranked, key=lambda each: each[0]))

    @cached_property
    def _judged(self) -> list[JudgedSearch]:
        return [JudgedSearch(search, self._engine.judge) for search in self.searches]

    @cached_property
    def _sentence_scores(self) -> dict[Style, Floats]:
        by_style = self._engine.picker.scores(self._source)
        for scores in by_style.values() if self._is_for_search else ():
            scores += _OPENING_LEAD / (1 + np.arange(len(scores)) // 2)
        for scores in by_style.values() if self._phrases else ():
            holders = holding_sentences(self._source, scores, self._phrases)
            scores[holders] = scores.max() + _KEPT_LEAD
        return by_style

    @cached_property
    def searches(self) -> list[ChainSearch]:
        """They serve every limit and style, so a long text's shortlist is the largest limit's."""
        sentences = self._one_pass
        if sentences is None:
            limit = min(self._largest.characters(self._source.text), LONGEST_CHAIN)
            sentences = shortlist(self._source, self._sentence_scores[self._largest_style], limit)
        return list(self._new_searches(tuple(sentences)))

    def _new_searches(self, sentences: tuple[Sentence, ...]) -> Iterator[ChainSearch]:
        """One search for each placing of the kept phrases, all from one pass of the encoder."""
        source, passage = self._source, Passage.of(self._source, sentences)
        if not passage.words:
            return
        scores, parse = self._engine.scorer.read(passage)
        if self._one_pass is None:
            bonuses = [self._word_bonuses(passage, sentences, style) for style in STYLES]
            scores[:, 1:-1] += np.stack(bonuses, axis=1)[..., None]
        for runs in placings(source, passage, self._phrases):
            words, links, arcs = contract(source, passage, scores, parse, runs)
            writer = Writer(words, self._engine.common_words)
            evidence = Evidence(words, arcs) if arcs else None
            yield ChainSearch(words, links, writer, self._largest, evidence)

    def _word_bonuses(
        self, passage: Passage, sentences: tuple[Sentence, ...], style: Style
    ) -> Floats:
        """The link scorer sees only the shortlist, and the picker has seen the whole text."""
        numbers = [bisect_left(self._source.sentences, sentence) for sentence in sentences]
        scores = self._sentence_scores[style][numbers][passage.sentence_of]
        sizes = np.array([len(word.text) + 1 for word in passage.words], np.float32)
        bonuses: Floats = _PICKER_SHARE * sizes * (scores - scores.mean())
        return bonuses
