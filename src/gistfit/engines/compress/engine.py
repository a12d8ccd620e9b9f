"""`compress`: from a text to candidates."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from heapq import merge
from itertools import islice
from pathlib import Path

import numpy as np

from gistfit.caching import cached_property
from gistfit.engines.base import Candidate, Shunning
from gistfit.engines.compress import multilingual
from gistfit.engines.compress.clauses import by_clauses
from gistfit.engines.compress.kept_phrases import contract, holding_sentences, placings
from gistfit.engines.compress.passage import STYLES, Passage
from gistfit.engines.compress.reranker import CHAIN_READER, SmallReranker, SmallReranking
from gistfit.engines.compress.rivals import RIVALS, Rival, best_first, reranked
from gistfit.engines.compress.scoring import Encoded, LinkScorer
from gistfit.engines.compress.search import ChainSearch
from gistfit.engines.compress.sentence_ranker import SentenceRanker
from gistfit.engines.compress.shortlist import one_pass_sentences, shortlist, whole_sentences
from gistfit.engines.compress.topic import Topic
from gistfit.engines.compress.verdicts import Reranking
from gistfit.engines.compress.writing import Writer
from gistfit.limits.budget import Budget
from gistfit.options import Device, Options, Style
from gistfit.runtime.folder import COMMON_WORDS, OTHER_LANGUAGES, ModelFolder
from gistfit.runtime.pieces import Floats
from gistfit.text.sentences import Sentence
from gistfit.text.source import Source

# Over this many characters, a text too long for one pass is summarized in whole sentences.
LONGEST_CHAIN = 400
# Each kept character of a sentence earns this share of its lead over the other sentences.
_SENTENCE_SHARE = 0.0125
# A shunned word pays the low price first, at which a line may still name its subject again.
_SHUNNED_PRICES = (4.0, 8.0)
_MOSTLY_SHUNNED = 0.5
_SHUNNED_SENTENCE_PRICE = 30.0
_SHORTEST_NARROWED = 80  # Characters. A topic that comes up later is only mentioned in passing.
_KEPT_LEAD, _TOPIC_LEAD = 3.0, 6.0
_OPENING_LEAD = 2.0  # A search result says what a page is about, as its title and first lines do.


class CompressEngine:
    name = "compress"

    def __init__(self, folder: ModelFolder, device: Device = "auto") -> None:
        self.scorer = LinkScorer(folder, device)
        self.sentence_ranker = SentenceRanker(folder, self.scorer.pieces)
        self.reranker = SmallReranker(folder) if folder.has(CHAIN_READER) else None
        self.common_words = frozenset(folder.read_words(COMMON_WORDS))
        self.reads_any_language = bool(folder.settings.get(OTHER_LANGUAGES))
        self._device = device

    def prepare(self) -> None:
        """Fetch now whatever a later text might need."""
        if not self.reads_any_language:
            multilingual.whole_folder()

    @cached_property
    def _for_other_languages(self) -> "CompressEngine | None":
        folder = multilingual.whole_folder()
        return _shared_engine(folder.path, self._device) if folder else None

    def read(self, source: Source, largest: Budget, options: Options) -> "CompressReading":
        is_for_other = not self.reads_any_language and multilingual.reads(source)
        engine = self._for_other_languages if is_for_other else None
        return CompressReading(engine or self, source, largest, options)


@cache
def _shared_engine(path: Path, device: Device) -> CompressEngine:
    with (folder := ModelFolder(path)).blamed():
        return CompressEngine(folder, device)


class CompressReading:
    """Its chains run through `sentences`, which by default are all that one pass can read."""

    def __init__(
        self,
        engine: CompressEngine,
        source: Source,
        largest: Budget,
        options: Options,
        sentences: Sequence[Sentence] = (),
    ) -> None:
        self._engine, self._source, self._largest = engine, source, largest
        self._options, self._chosen = options, sentences
        self._phrases, self._topic = (
            options.keep,
            Topic(options.about, source) if options.about else None,
        )
        self._favours_opening = options.rules.favours_opening
        self._is_readable = source.is_english or engine.reads_any_language
        self._one_pass = one_pass_sentences(source)

    def propose(self, budget: Budget, style: Style) -> Iterator[Candidate]:
        yield from self.whole_parts(budget, style)
        reading = self.at(budget)
        rivals = reading.rivals(budget, style)
        rerank = partial(reading.reranked, budget=budget, style=style)
        # Later groups are read only if the pipeline refuses every chain before them.
        yield from (rival.candidate for rival in best_first(rivals, rerank))

    def propose_without(self, budget: Budget, style: Style, shun: Shunning) -> Iterator[Candidate]:
        yield from self.whole_parts(budget, style, shun)
        for rivals in self.at(budget).groups_without(budget, style, shun):
            yield from (rival.candidate for rival in rivals)

    def at(self, budget: Budget) -> "CompressReading":
        """Return the reading from where the topic comes up, if that fills the room, or this one."""
        if narrowed := self._from_topic:
            room = max(budget.characters(self._source.text), _SHORTEST_NARROWED)
            return narrowed if sum(narrowed.passage.sizes) > room else self
        return self

    def whole_parts(
        self, budget: Budget, style: Style, shun: Shunning | None = None
    ) -> Iterator[Candidate]:
        """Yield whole sentences or clauses, where they beat any chain. They have no confidence."""
        source, room = self._source, budget.characters(self._source.text)
        if self._is_readable and (self._one_pass is not None or room <= LONGEST_CHAIN):
            return
        scores = self._sentence_scores[style]
        if shun:
            shunned = [shun(source.text[each.start : each.end]) for each in source.sentences]
            scores = scores - _SHUNNED_SENTENCE_PRICE * np.array(shunned, np.float32)
        if not self._is_readable:
            yield from by_clauses(source, scores, budget, style)
            return
        candidate = whole_sentences(source, scores, budget)
        if 2 * len(candidate.text) >= min(room, 2 * LONGEST_CHAIN):
            yield candidate

    def rivals(self, budget: Budget, style: Style) -> Iterator[Rival]:
        """Yield the distinct chains of `passage` that fit, by their own scores.

        If the best one does not name the topic, they are the sound ones that do, if there are any.
        """
        topic = self._topic
        best = next(_distinct(self._searches, budget, style), None) if topic else None
        if topic and best and not topic.is_named(best.candidate.text):
            rivals = _distinct(self._naming_searches, budget, style)
            naming = (rival for rival in rivals if topic.is_named(rival.candidate.text))
            as_long = (rival for rival in naming if rival.is_short == best.is_short)
            if sound := self._sound(as_long, budget, style):
                return iter(sound)
        return _distinct(self._searches, budget, style)

    def groups_without(self, budget: Budget, style: Style, shun: Shunning) -> Iterator[list[Rival]]:
        """Yield, for each price, the sound chains with little of what is shunned, best first."""
        shunned = [(s, np.array([shun(w.text) for w in s.passage.words])) for s in self._searches]
        for price in _SHUNNED_PRICES:
            searches = (search.steered(-price * shares) for search, shares in shunned)
            rivals = _distinct(searches, budget, style)
            fresh = (rival for rival in rivals if shun(rival.candidate.text) < _MOSTLY_SHUNNED)
            yield self._sound(fresh, budget, style)

    def reranked(self, rivals: list[Rival], budget: Budget, style: Style) -> list[Rival]:
        """Return these in the small reranker's order, or as they are if the model has none."""
        if not (self._engine.reranker and self._reranking):
            return rivals
        chains, room = [rival.chain for rival in rivals], budget.characters(self._source.text)
        verdicts = self._reranking.verdicts(chains, room, style)
        return reranked(rivals, verdicts, self._engine.reranker.calibration)

    def _sound(self, rivals: Iterator[Rival], budget: Budget, style: Style) -> list[Rival]:
        """Return those of the first few that read well and are true, best first."""
        group = list(islice(rivals, RIVALS))
        return group and [each for each in self.reranked(group, budget, style) if each.is_sound]

    @cached_property
    def passage(self) -> Passage:
        sentences = self._chosen or self._one_pass
        if sentences is None:
            sentences = shortlist(self._source, self._sentence_scores)
        return Passage.of(self._source, sentences)

    @cached_property
    def _from_topic(self) -> "CompressReading | None":
        if not (self._topic and self._is_readable):
            return None
        sentences = self._topic.without_preamble(self.passage.sentences, self._phrases)
        if len(sentences) == len(self.passage.sentences):
            return None
        return CompressReading(self._engine, self._source, self._largest, self._options, sentences)

    @cached_property
    def _sentence_scores(self) -> dict[Style, Floats]:
        by_style = self._engine.sentence_ranker.scores(self._source)
        for scores in by_style.values() if self._favours_opening else ():
            scores += _OPENING_LEAD / (1 + np.arange(len(scores)) // 2)
        if self._topic:
            leads = _TOPIC_LEAD * self._topic.closeness(self._source.sentences)
            by_style = {style: scores + leads for style, scores in by_style.items()}
        for scores in by_style.values() if self._phrases else ():
            holders = holding_sentences(self._source, scores, self._phrases)
            scores[holders] = scores.max() + _KEPT_LEAD
        return by_style

    @cached_property
    def _encoded(self) -> Encoded:
        encoded = self._engine.scorer.read(self.passage)
        links = encoded.links
        if self._one_pass is None:
            links = links.with_bonuses([self._word_bonuses(style) for style in STYLES])
        if self._topic:
            links = self._topic.steer(self.passage, links)
        return encoded._replace(links=links)

    @cached_property
    def _reranking(self) -> Reranking | None:
        reranker = self._engine.reranker
        return SmallReranking(reranker, self.passage, self._encoded) if reranker else None

    @cached_property
    def _searches(self) -> list[ChainSearch]:
        """One search for each placing of the kept phrases, all from one pass of the encoder."""
        if not (self._is_readable and self.passage.words):
            return []
        placed = (
            contract(self.passage, self._encoded.links, runs)
            for runs in placings(self.passage, self._phrases)
        )
        words = self._engine.common_words
        return [ChainSearch(each, Writer(each.passage, words), self._largest) for each in placed]

    @cached_property
    def _naming_searches(self) -> list[ChainSearch]:
        topic, searches = self._topic, self._searches
        bonuses = [(search, topic.name_bonuses(search.passage)) for search in searches if topic]
        return [search.steered(each) for search, each in bonuses if each.any()]

    def _word_bonuses(self, style: Style) -> Floats:
        """Return each word's bonus from the sentence ranker, which alone saw the whole text."""
        numbers = [
            bisect_left(self._source.sentences, sentence) for sentence in self.passage.sentences
        ]
        scores = self._sentence_scores[style][numbers][self.passage.sentence_of]
        sizes = np.array(self.passage.sizes, np.float32)
        bonuses: Floats = _SENTENCE_SHARE * sizes * (scores - scores.mean())
        return bonuses


def _distinct(searches: Iterable[ChainSearch], budget: Budget, style: Style) -> Iterator[Rival]:
    ranked = (search.ranked(budget, style) for search in searches)
    seen = set()
    for rival in merge(*ranked, key=lambda rival: (rival.is_short, -rival.score)):
        if (text := rival.candidate.text) not in seen and budget.fits(text):
            seen.add(text)
            yield rival
