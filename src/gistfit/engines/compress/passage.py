"""The words that the link scorer reads in one pass, and the arrays that describe them.

Node 0 is the start, nodes 1 to n are the words, and node n + 1 is the end.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from gistfit.caching import cached_property
from gistfit.options import Style
from gistfit.runtime.pieces import Ints, split_pieces
from gistfit.text.function_words import is_function_word
from gistfit.text.sentences import Sentence
from gistfit.text.source import Source
from gistfit.text.words import DASH, Word

MAX_WORDS = 200
JOINTS = (" ", ", ", ". ", ": ", "; ")
SPACE, COMMA, STOP, COLON, SEMICOLON = range(5)
STYLES: tuple[Style, ...] = ("headline", "sentence")

MARKS = ("", ",", ".", ":", ";", "?", "!", DASH)
JOINT_OF_MARK = {"": SPACE, ",": COMMA, ":": COLON, DASH: COLON, ";": SEMICOLON}  # Else STOP.
TRAITS = 12  # A word has a shape, a place and a recurrence. Trait 0 is for pieces that open none.
_LOWER, _TITLE, _UPPER, _MIXED, _INSIDE, _OPENS_SENTENCE, _OPENS_LINE = range(1, 8)
_ONLY, _FIRST_OF_TWO, _FIRST_OF_MANY, _REPEAT = range(8, TRAITS)
_DISTANCES = np.array([1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 50, 80])
LINK_KINDS = (len(_DISTANCES) + 1) * 3 * 2
_NODES = np.arange(MAX_WORDS + 2, dtype=np.int16)
_DISTANCE_OF_GAP = np.searchsorted(_DISTANCES, _NODES).astype(np.int8)
_DISTANCE_OF_PAIR = _DISTANCE_OF_GAP.take(_NODES - _NODES[:, None], mode="clip")

Kinds = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Passage:
    source: Source
    sentences: Sequence[Sentence]
    words: list[Word]
    sentence_of: list[int]
    line_starts: frozenset[int]

    @classmethod
    def of(cls, source: Source, sentences: Sequence[Sentence]) -> Self:
        """Return the first `MAX_WORDS` words of these sentences."""
        words: list[Word] = []
        sentence_of: list[int] = []
        line_starts = set()
        for number, sentence in enumerate(sentences):
            if sentence.opens_line:
                line_starts.add(len(words))
            words += source.words(sentence)[: MAX_WORDS - len(words)]
            sentence_of += [number] * (len(words) - len(sentence_of))
            if len(words) == MAX_WORDS:
                break
        return cls(source, sentences, words, sentence_of, frozenset(line_starts))

    @cached_property
    def sentence_starts(self) -> frozenset[int]:
        """The index of each sentence's first word, and the one after the last word of all."""
        numbers = self.sentence_of
        return frozenset((*(bisect_left(numbers, each) for each in set(numbers)), len(numbers)))

    def opens_sentence(self, index: int) -> bool:
        return index in self.sentence_starts

    def closes_sentence(self, index: int) -> bool:
        return index + 1 in self.sentence_starts

    @cached_property
    def asks(self) -> list[bool]:
        """For each word, whether its sentence is a question."""
        last_marks = dict(zip(self.sentence_of, (word.mark for word in self.words), strict=True))
        return [last_marks[sentence] == "?" for sentence in self.sentence_of]

    @cached_property
    def lowered(self) -> list[str]:
        return [word.text.lower() for word in self.words]

    @cached_property
    def sizes(self) -> list[int]:
        """For each word, its characters with one space."""
        return [len(word.text) + 1 for word in self.words]

    def is_function_word(self, word: str) -> bool:
        grammar = self.source.grammar
        return grammar.cannot_end_line(word.lower()) if grammar else is_function_word(word)

    def is_part_of_name(self, index: int) -> bool:
        """Return whether a capitalised word runs on into another, as "Holm" into "Island"."""
        word = self.words[index]
        goes_on = not word.after and not self.closes_sentence(index)
        return goes_on and word.text[0].isupper() and self.words[index + 1].text[0].isupper()


class Features(NamedTuple):
    """The scorer's input."""

    ids: Ints  # [pieces]
    traits: Ints  # [pieces, 3]: what an uncased encoder cannot see.
    anchors: Ints  # [nodes, 3]: the piece before each node, its first, and the one after it.
    marks: Ints  # [nodes]: the source's punctuation after each node.
    kinds: Kinds  # [nodes, nodes]: each link's distance, sentence ends crossed, and echo.


def describe(passage: Passage, tokenizer: Tokenizer) -> Features:
    words = passage.words
    pieces = split_pieces(tokenizer, [part for w in words for part in (w.text, w.after[:2])])
    firsts, last = pieces.starts[::2], len(pieces.ids) - 1
    anchors = np.empty((len(words) + 2, 3), np.int64)
    anchors[0], anchors[-1] = (0, 0, 1), (last - 1, last, last)
    anchors[1:-1].T[:] = firsts - 1, firsts, pieces.ends[::2]

    traits = np.zeros((len(pieces.ids), 3), np.int64)
    shapes = list(map(_shape, words, passage.lowered))
    traits.T[:, firsts] = shapes, _places(passage), _recurrences(passage.lowered)
    return Features(pieces.ids, traits, anchors, marks_of(passage), link_kinds(passage))


def marks_of(passage: Passage) -> Ints:
    return np.array([0, *(MARKS.index(word.mark) for word in passage.words), 0], np.int64)


def _shape(word: Word, lowered: str) -> int:
    if (text := word.text) == lowered:
        return _LOWER
    return _TITLE if text.istitle() else _UPPER if text.isupper() else _MIXED


def _places(passage: Passage) -> list[int]:
    lines, sentences = passage.line_starts, passage.sentence_starts
    return [
        _OPENS_LINE if index in lines else _OPENS_SENTENCE if index in sentences else _INSIDE
        for index in range(len(passage.words))
    ]


def _recurrences(keys: list[str]) -> list[int]:
    traits = [_REPEAT] * len(keys)
    firsts: dict[str, int] = {}
    for index, key in enumerate(keys):
        first = firsts.setdefault(key, index)
        # Each repeat moves the first one's trait on a step, from `_ONLY` to `_FIRST_OF_MANY`.
        traits[first] = _ONLY if first == index else min(traits[first] + 1, _FIRST_OF_MANY)
    return traits


def link_kinds(passage: Passage) -> Kinds:
    nodes = len(passage.words) + 2
    distance = _DISTANCE_OF_PAIR[:nodes, :nodes]
    sentence = np.array([0, *passage.sentence_of, passage.sentence_of[-1]], np.int32)
    crossed = np.add(sentence > sentence[:, None], sentence > sentence[:, None] + 1, dtype=np.int8)
    # An echo is a jump that lands just after another copy of the word it left.
    numbers: dict[str, int] = {}
    keys = (numbers.setdefault(key, len(numbers)) for key in passage.lowered)
    key = np.array([-2, -1, *keys, -2], np.int32)
    echo = (key[1:, None] == key[:-1]) & (distance > 0)
    kinds: Kinds = (distance * 3 + crossed) * 2 + echo
    return kinds
