"""A cleaned text, split once for everything that reads it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, TypeVar

from gistfit.caching import cached_property
from gistfit.text.language import ENGLISH, language_of, lexicon_of
from gistfit.text.languages import Lexicon, lexicon_named
from gistfit.text.patterns import on_first_use
from gistfit.text.placeholders import mask_placeholders
from gistfit.text.scripts import is_unspaced, on_one_line
from gistfit.text.sentences import Sentence, split_sentences
from gistfit.text.words import Word, split_words

Finding = TypeVar("Finding")

_START, _END = attrgetter("start"), attrgetter("end")
_PAGE_NUMBER = re.compile(r"^[^\w\n$£€]*+\d{1,4}[^\w\n$£€%]*+$", re.MULTILINE)
_CONTENT = on_first_use(r"[^\W_]|[\u2600-\u27bf\U0001f000-\U0001faff]")
_FINISHED = re.compile(r"""[.!?…:;,。！？：；，、।؟۔։።]["'”’»)\]」』）]*$""")
_LETTERS = re.compile(r"[^\W\d_]")
_LATIN = re.compile(r"[A-Za-z\u00c0-\u024f]")


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self._words: dict[Sentence, list[Word]] = {}
        self._found: dict[tuple[object, Sentence], Any] = {}

    @cached_property
    def sentences(self) -> list[Sentence]:
        return split_sentences(self.text, self.lexicon)

    def sentences_under(self, spans: Iterable[tuple[int, int]]) -> list[Sentence]:
        """Return the sentences that any of these spans overlaps, in order."""
        numbers: set[int] = set()
        for start, end in spans:
            first = bisect_right(self.sentences, start, key=_END)
            numbers.update(range(first, bisect_left(self.sentences, end, key=_START)))
        return [self.sentences[number] for number in sorted(numbers)]

    def words(self, sentence: Sentence) -> list[Word]:
        if sentence not in self._words:
            self._words[sentence] = split_words(self.text, sentence)
        return self._words[sentence]

    def found(self, find: Callable[[list[Word]], Finding], sentence: Sentence) -> Finding:
        """What `find` makes of a sentence's words. It runs once, however many candidates ask."""
        if (find, sentence) not in self._found:
            self._found[find, sentence] = find(self.words(sentence))
        finding: Finding = self._found[find, sentence]
        return finding

    def found_in_line(self, find: Callable[[str], Finding], sentence: Sentence) -> Finding:
        """What `find` makes of a sentence's `line`. It runs once, however many limits ask."""
        if (find, sentence) not in self._found:
            self._found[find, sentence] = find(self.line(sentence))
        finding: Finding = self._found[find, sentence]
        return finding

    @cached_property
    def has_content(self) -> bool:
        """Whether there is more than spacing, punctuation and page numbers."""
        text = self.text
        return bool(_LETTERS.search(text) or _CONTENT().search(_PAGE_NUMBER.sub("", text)))

    @cached_property
    def is_latin(self) -> bool:
        """Whether Latin letters are at least half of all letters, in an even sample."""
        sample = self.text[:: len(self.text) // 5000 + 1]
        return sample.isascii() or 2 * len(_LATIN.findall(sample)) >= len(_LETTERS.findall(sample))

    @cached_property
    def language(self) -> str:
        """An ISO 639-1 code, or "" for a text in another script than Latin."""
        return language_of(self.text) if self.is_latin else ""

    @property
    def is_english(self) -> bool:
        """False only on evidence: another script, or words of another language."""
        return self.language == ENGLISH

    @cached_property
    def grammar(self) -> Lexicon | None:
        """The words of the text's language, if it is not English and has a file of them."""
        return None if self.is_english else lexicon_named(self.language)

    @cached_property
    def lexicon(self) -> Lexicon:
        """A quick guess at those words, for splitting, which loads no identifier."""
        return lexicon_of(self.text)

    @cached_property
    def masked(self) -> str:
        """The text with each placeholder, and each foreign abbreviation, as one plain word."""
        return self.lexicon.mask_abbreviations(mask_placeholders(self.text))

    def line(self, sentence: Sentence, *, finished: bool = True) -> str:
        """A sentence on one line. `finished` puts a full stop after a heading or a list item."""
        line = on_one_line(self.text[sentence.start : sentence.end])
        if not finished or _FINISHED.search(line[-8:]):
            return line
        return line + ("。" if is_unspaced(line[-1:]) else ".")
