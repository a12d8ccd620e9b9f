"""Which terms each sentence of a text has, as arrays of numbers."""

import re
from array import array
from collections import defaultdict
from itertools import count

import numpy as np

from gistfit.runtime.pieces import Ints
from gistfit.text.function_words import FUNCTION_WORDS
from gistfit.text.source import Source

_TERM = re.compile(r"\w+")
_DIGITS = re.compile(r"\d+")
_CONTENT_LETTERS = 6  # Words that open with the same letters count as one.


def content_terms(line: str) -> set[str]:
    terms = _TERM.findall(line.lower())
    return {term[:_CONTENT_LETTERS] for term in terms if term not in FUNCTION_WORDS}


class TermTable:
    """The text is read once, and all other work on strings is done once for each distinct term."""

    def __init__(self, source: Source) -> None:
        self._numbers, found, sizes = _numbering(), array("q"), []
        for sentence in source.sentences:
            terms = _TERM.findall(source.text[sentence.start : sentence.end].lower())
            found.extend(map(self._numbers.__getitem__, terms))
            sizes.append(len(terms))
        self._count, self._terms = len(sizes), np.array(found)
        self._sentence_of = np.arange(len(sizes)).repeat(sizes)
        self._content_numbers = _numbering()
        self._as_content = [
            -1 if term in FUNCTION_WORDS else self._content_numbers[term[:_CONTENT_LETTERS]]
            for term in self._numbers
        ]

    def content(self) -> tuple[Ints, Ints]:
        """Return the sentence and the number of each of every sentence's `content_terms`."""
        terms = np.array(self._as_content, np.int64)[self._terms]
        return _distinct(self._sentence_of[terms >= 0], terms[terms >= 0])

    def content_of(self, line: str) -> list[int]:
        """Return the number of each of a line's `content_terms`, or -1 if no sentence has it."""
        return [self._content_numbers.get(term, -1) for term in content_terms(line)]

    def pairs(self) -> tuple[Ints, Ints]:
        """Return the sentence and the number of each sentence's distinct pairs of adjacent terms.

        All numerals count as one.
        """
        shapes = _numbering()
        numbers = [shapes[t if t.isalpha() else _DIGITS.sub("0", t)] for t in self._numbers]
        terms = np.array(numbers, np.int64)[self._terms]
        is_pair = self._sentence_of[:-1] == self._sentence_of[1:]
        _, pairs = np.unique((terms[:-1] * len(shapes) + terms[1:])[is_pair], return_inverse=True)
        return _distinct(self._sentence_of[1:][is_pair], pairs)

    def by_sentence(self, sentence_of: Ints) -> Ints:
        """Return how often each sentence of the text is among these."""
        return np.bincount(sentence_of, minlength=self._count)


def _numbering() -> dict[str, int]:
    """Return a mapping that gives each new key the next number."""
    return defaultdict(count().__next__)


def _distinct(sentence_of: Ints, numbers: Ints) -> tuple[Ints, Ints]:
    """Return each pair of a sentence and a number once, in the order of the sentences."""
    base = numbers.max(initial=0) + 1
    keys = np.sort(sentence_of * base + numbers)  # `np.unique` hashes, which is slower.
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], base)
