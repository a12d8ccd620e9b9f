"""Texts and their labelled lines as arrays, made once before training. This needs no torch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import cache, partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tqdm import tqdm

from gistfit.engines.best.pieces import read_tokenizer, text_pieces
from gistfit.engines.compress.passage import SPACE, STYLES, Passage, describe, link_kinds, marks_of
from gistfit.engines.compress.sentence_ranker import SentenceRanker
from gistfit.engines.compress.shortlist import one_pass_sentences, shortlist
from gistfit.files.pairs import Pair
from gistfit.markup.cleaning import clean
from gistfit.parallel import process_pool, usable_cores
from gistfit.runtime.folder import ModelFolder
from gistfit.text.source import Source
from gistfit.text.words import words_of
from gistfit.training.chains.labels import find_chain, style_of
from gistfit.training.chains.targets import Labelled, labelled_lines

LARGEST_LIMIT = 600  # It bounds the knapsack's table. A longer deletion is not learnt.
_MOST_LINES = 20  # In one example. A text with more is split.
_TEXTS_PER_TASK = 2000

Array = NDArray[Any]


class Spelt(NamedTuple):
    """A passage in one network's pieces."""

    ids: Array  # [pieces]
    anchors: Array  # [nodes, 3]
    details: Array  # A student's traits [pieces, 3], or the teacher's spelling [nodes, pieces].


Speller = Callable[[Passage], Spelt]


class Line(NamedTuple):
    label: Labelled
    style: int
    chain: Array  # As in `knapsack`. It is all 0 for a summary that is no deletion.


class Example(NamedTuple):
    text: str
    spelt: tuple[Spelt, ...]  # For the network in training, and then for its mentor.
    marks: Array  # [nodes]
    kinds: Array  # [nodes, nodes]
    costs: Array  # [nodes]
    lines: tuple[Line, ...]  # A bare text has none.
    is_english: bool = True


def student_speller(tokenizer: Tokenizer) -> Speller:
    return partial(_for_student, tokenizer)


def teacher_speller(tokenizer_file: Path) -> Speller:
    return partial(_for_teacher, tokenizer_file)


def passage_of(text: str) -> Passage:
    source = Source(text)
    return Passage.of(source, source.sentences)


def make_examples(
    pairs: Sequence[Pair], spellers: Sequence[Speller], ranker_folder: Path
) -> list[Example]:
    """Return the examples of the pairs that have words, and keep a usable label if they had any.

    The sentence ranker of `ranker_folder` narrows a long labelled text, as it would in use.
    """
    tasks = [pairs[at : at + _TEXTS_PER_TASK] for at in range(0, len(pairs), _TEXTS_PER_TASK)]
    work, processes = partial(_examples, spellers, ranker_folder), min(len(tasks), usable_cores())
    with process_pool(processes) if processes > 1 else nullcontext() as pool:
        made = pool.map(work, tasks) if pool else map(work, tasks)
        return list(chain(*tqdm(made, "reading texts", len(tasks), disable=len(tasks) < 2)))


def _examples(
    spellers: Sequence[Speller], ranker_folder: Path, pairs: Sequence[Pair]
) -> list[Example]:
    ranker = cache(lambda: SentenceRanker(ModelFolder(ranker_folder)))
    examples = []
    for pair in pairs:
        source, labels = Source(clean(pair.text, "auto").text), list(labelled_lines(pair))
        if labels and one_pass_sentences(source) is None:
            source = _shortlisted(source, ranker())
        passage = Passage.of(source, source.sentences)
        if passage.words:
            spelt = tuple(speller(passage) for speller in spellers)
            costs = np.array([0, *passage.sizes, 0], np.int32)
            kinds = link_kinds(passage)
            bare = Example(source.text, spelt, marks_of(passage).astype(np.int8), kinds, costs, ())
            bare = bare._replace(is_english=not labels or source.is_english)
            groups = _in_groups([*_lines(passage, costs, labels)]) if labels else [()]
            examples += [bare._replace(lines=group) for group in groups]
    return examples


def _lines(passage: Passage, costs: Array, labels: Sequence[Labelled]) -> Iterator[Line]:
    """Yield each summary and each other deletion, with a limit that has room for it."""
    for label in labels:
        links = find_chain(passage, words_of(label.line)) or []
        style, vector = STYLES.index(style_of(label.line)), np.zeros(len(costs), np.int8)
        for node, joint in links:
            vector[node], vector[-1] = 1 + joint, 1
        cost = sum(int(costs[node]) + (joint != SPACE) for node, joint in links)
        limit = max(min(label.limit, LARGEST_LIMIT), cost - 1 + style)
        if (links or label.is_summary) and limit <= LARGEST_LIMIT:
            yield Line(label._replace(limit=limit), style, vector)


def _in_groups(lines: Sequence[Line]) -> list[tuple[Line, ...]]:
    """Return the lines in groups of about `_MOST_LINES`. The rivals for one limit stay together."""
    groups: list[tuple[Line, ...]] = []
    for _, same_limit in groupby(lines, lambda line: line.label.limit):
        rivals = tuple(same_limit)
        if groups and len(groups[-1]) + len(rivals) <= _MOST_LINES:
            groups[-1] += rivals
        else:
            groups += [rivals[at : at + _MOST_LINES] for at in range(0, len(rivals), _MOST_LINES)]
    return groups


def _shortlisted(source: Source, ranker: SentenceRanker) -> Source:
    chosen = shortlist(source, ranker.scores(source))
    lines = (("\n\n" if s.opens_line else " ") + source.line(s, finished=False) for s in chosen)
    return Source("".join(lines).strip())


def _for_student(tokenizer: Tokenizer, passage: Passage) -> Spelt:
    ids, traits, anchors, _, _ = describe(passage, tokenizer)
    return Spelt(ids.astype(np.int32), anchors.astype(np.int16), traits.astype(np.int8))


# A tokenizer that is sent to another process loses its settings, so each reads the file.
_teacher_tokenizer = cache(read_tokenizer)


def _for_teacher(tokenizer_file: Path, passage: Passage) -> Spelt:
    pieces = text_pieces(passage, _teacher_tokenizer(tokenizer_file))
    return Spelt(*(array.astype(np.int32) for array in pieces))
