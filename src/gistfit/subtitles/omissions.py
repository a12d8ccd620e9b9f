"""What each sentence of the speech can do without, priced by the compress model's link scores."""

import os
from collections.abc import Container, Iterator
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from gistfit.caching import cached_property
from gistfit.engines.compress.passage import MAX_WORDS, Passage
from gistfit.engines.compress.scoring import LinkScorer
from gistfit.meaning.check import find_faults
from gistfit.runtime.folder import ModelFolder, shipped
from gistfit.subtitles.chains import Scores, best_chains
from gistfit.subtitles.cuts import Omission, omit
from gistfit.subtitles.spare import Kind, spare_runs
from gistfit.text.function_words import normal
from gistfit.text.sentences import Sentence
from gistfit.text.source import Source

# For each kind of run: its price, and the most that the sentence's score may fall without it.
# Past these falls, over one in seven model-labelled omissions of validation speech were faulty.
_TERMS: dict[Kind, tuple[float, float]] = {
    "filler": (0.5, np.inf),
    "aside": (1, np.inf),
    "padding": (2, 6),
    "detail": (4, 5),
}
_MEMORY = 400  # The characters of speech that a viewer still has in mind.
_PASSAGES_KEPT = 4


class Omissions:
    def __init__(self, speech: Source, model: str | os.PathLike[str] | None) -> None:
        self._speech, self._model = speech, model
        self._found: dict[Sentence, list[Omission]] = {}
        # A long sentence runs over many cues, each of which may ask for its scores.
        self._scores = lru_cache(_PASSAGES_KEPT)(self._scores_of)

    def spare(self, start: int, end: int) -> list[Omission]:
        """The words that add little, in this part of the speech."""
        for sentence in self._speech.sentences_under([(start, end)]):
            if sentence not in self._found:
                self._found[sentence] = list(self._find(sentence))
        return [
            omission
            for sentence in self._speech.sentences_under([(start, end)])
            for omission in self._found[sentence]
            if omission.lies_in(range(start, end))
        ]

    def compressions(
        self, start: int, end: int, room: int, kept: Container[int]
    ) -> Iterator[tuple[Omission, ...]]:
        """Ways to bring this part within `room` that also drop whole phrases, best first."""
        sentences = self._speech.sentences_under([(start, end)])
        passage = Passage.of(self._speech, sentences)
        if 0 < len(passage.words) < MAX_WORDS:
            yield from best_chains(passage, self._scores(*sentences), range(start, end), room, kept)

    def are_faithful(self, omissions: list[Omission], start: int, end: int) -> bool:
        """Whether the sentences over this part still claim the same, with all of these gone."""
        sentences = self._speech.sentences_under([(start, end)])
        first, last = sentences[0].start, sentences[-1].end
        cuts = sorted(each[:2] for each in omissions if first <= each.start < last)
        edges = [first, *(edge for cut in cuts for edge in cut), last]
        spans = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
        text = "".join(self._speech.text[a:b] for a, b in spans)
        return not find_faults(self._speech, text, spans)

    @cached_property
    def _scorer(self) -> LinkScorer:
        return LinkScorer(ModelFolder(self._model)) if self._model else _shipped_scorer()

    def _scores_of(self, *sentences: Sentence) -> Scores:
        return self._scorer.scores(Passage.of(self._speech, sentences), "sentence")

    def _find(self, sentence: Sentence) -> Iterator[Omission]:
        passage = Passage.of(self._speech, [sentence])
        earlier = self._speech.text[max(0, sentence.start - _MEMORY) : sentence.start]
        said = set(pairwise(word.strip(".,;:!?") for word in normal(earlier).split()))
        runs = list(spare_runs(passage.words, said))
        if not runs:
            return
        scores = self._scores(sentence)
        links = scores.max(axis=-1)
        for run in runs:
            price, largest_loss = _TERMS[run.kind]
            # Word n is node n + 1.
            jump = float(links[run.start, run.end + 1])
            loss = float(links.diagonal(1)[run.start : run.end + 1].sum()) - jump
            omission = omit(passage.words, run.start, run.end, scores[run.start, run.end + 1])
            if omission and jump > -np.inf and loss <= largest_loss:
                yield omission._replace(price=price + min(max(loss, 0), 6) / 3)


@cache
def _shipped_scorer() -> LinkScorer:
    return LinkScorer(ModelFolder(shipped("compress")))
