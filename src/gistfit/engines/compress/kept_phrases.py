"""Kept phrases. Each becomes one word, spelt as in the source, that no link may jump over."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from gistfit.engines.compress.knapsack import Chain, Link
from gistfit.engines.compress.links import Links
from gistfit.engines.compress.passage import JOINT_OF_MARK, JOINTS, STOP, Passage
from gistfit.runtime.pieces import Floats
from gistfit.text.phrases import phrase_pattern
from gistfit.text.scripts import on_one_line
from gistfit.text.source import Source
from gistfit.text.words import Word

_MOST_PLACINGS = 4

Run = tuple[int, int, int, int]  # The first and last word, and the span of the source.


class Contracted(NamedTuple):
    """A passage and its links, with each kept phrase as one required word."""

    passage: Passage
    links: Links
    # For each word: its first node in the whole passage, and the links into the rest of a phrase.
    origins: Sequence[tuple[int, Chain]] = ()

    def expanded(self, chain: Chain) -> Chain:
        """Return the same chain over the words of the whole passage."""
        if not self.origins:
            return chain
        links: list[Link] = []
        for node, joint in chain:
            first, rest = self.origins[node - 1]
            links += [Link(first, joint), *rest]
        return tuple(links)


def placings(passage: Passage, phrases: Sequence[str]) -> Iterator[list[Run]]:
    """Yield a few ways to choose one place for each phrase, earliest first."""
    places = [list(islice(_runs(passage, phrase), _MOST_PLACINGS)) for phrase in phrases]
    for choice in islice(product(*places), _MOST_PLACINGS):
        runs: list[Run] = []
        for first, last, start, end in sorted(choice):
            if runs and first <= runs[-1][1]:
                before = runs.pop()
                first, last = before[0], max(last, before[1])
                start, end = min(start, before[2]), max(end, before[3])
            runs.append((first, last, start, end))
        yield runs


def contract(passage: Passage, links: Links, runs: Sequence[Run]) -> Contracted:
    if not runs:
        return Contracted(passage, links)
    words, spans = list(passage.words), [(n, n) for n in range(len(passage.words))]
    for first, last, start, end in reversed(runs):
        words[first : last + 1] = [
            _as_one_word(passage.source, words[first : last + 1], start, end)
        ]
        spans[first : last + 1] = [(first, last)]
    starts = (n for n, (first, _) in enumerate(spans) if first in passage.line_starts)
    sentence_of = [passage.sentence_of[first] for first, _ in spans]
    joints = [JOINT_OF_MARK.get(word.mark, STOP) for word in passage.words]
    origins = [
        (first + 1, tuple(Link(index + 2, joints[index]) for index in range(first, last)))
        for first, last in spans
    ]
    return Contracted(
        replace(passage, words=words, sentence_of=sentence_of, line_starts=frozenset(starts)),
        _through(passage, links, runs),
        origins,
    )


def _through(passage: Passage, links: Links, runs: Sequence[Run]) -> Links:
    """Return the links that neither jump over a run nor meet its inside, with each run one node."""
    sources, targets = links.sources, links.targets
    is_kept, is_new_node = np.ones(len(sources), bool), np.ones(links.nodes, bool)
    for first, last, *_ in runs:
        is_kept &= (targets <= first + 1) | (sources >= last + 1)
        is_new_node[first + 2 : last + 2] = False
    sources, targets, scores = sources[is_kept], targets[is_kept], links.scores[..., is_kept]
    for first, last, *_ in runs:
        if last > first and _has_opening_capital(passage, first):
            is_no_stop = np.arange(len(JOINTS))[:, None] != STOP
            np.copyto(scores, -np.inf, where=is_no_stop & (targets == first + 1) & (sources > 0))
    numbers = is_new_node.cumsum() - 1
    return Links(int(is_new_node.sum()), numbers[sources], numbers[targets], scores)


def holding_sentences(source: Source, scores: Floats, phrases: Sequence[str]) -> list[int]:
    """Return, for each phrase, the number of the best sentence that holds it."""
    lines = [source.text[sentence.start : sentence.end] for sentence in source.sentences]
    holders = (
        [n for n, line in enumerate(lines) if phrase_pattern(phrase).search(line)]
        for phrase in phrases
    )
    return [numbers[scores[numbers].argmax()] for numbers in holders if numbers]


def _has_opening_capital(passage: Passage, index: int) -> bool:
    """Return whether the word may owe its capital to a stop. A kept phrase is never recased."""
    is_capital = passage.words[index].text[0].isupper()
    return is_capital and passage.opens_sentence(index) and not passage.is_part_of_name(index)


def _runs(passage: Passage, phrase: str) -> Iterator[Run]:
    words, reach = passage.words, len(phrase)
    span = max(0, words[0].start - reach), words[-1].end + reach
    for match in phrase_pattern(phrase).finditer(passage.source.text, *span):
        start, end = match.span()
        inside = [n for n, word in enumerate(words) if word.start < end and start < word.end]
        if inside:
            first, last = inside[0], inside[-1]
            yield first, last, min(start, words[first].start), max(end, words[last].end)


def _as_one_word(source: Source, words: Sequence[Word], start: int, end: int) -> Word:
    """Return the phrase as one word, with any brackets and quotation marks that it holds."""
    text, last = on_one_line(source.text[start:end]), words[-1]
    around = tuple(
        each
        for each in words[0].enclosures
        if each in last.enclosures and each.opener not in text and each.closer not in text
    )
    return replace(last, text=text, start=start, end=end, enclosures=around)
