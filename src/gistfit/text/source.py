"""A cleaned text, split once for everything that reads it."""

import re
from functools import cached_property

from gistfit.text.function_words import is_function_word
from gistfit.text.sentences import Sentence, split_sentences
from gistfit.text.words import Word, split_words

_PAGE_NUMBER = re.compile(r"^[^\w\n$£€]*+\d{1,4}[^\w\n$£€%]*+$", re.MULTILINE)
_CONTENT = re.compile(r"[^\W_]|[\u2600-\u27bf\U0001f000-\U0001faff]")
_FINISHED = re.compile(r"""[.!?…:;,。！？]["'”’)\]」』]*$""")
_LETTERS = re.compile(r"[^\W\d_]")
_LATIN = re.compile(r"[A-Za-z\u00c0-\u024f]")
_WORDS = re.compile(r"[^\W\d_]+")
# Of German, French, Spanish, Italian, Portuguese, Dutch, Swedish, Polish, Turkish and Indonesian.
_FOREIGN = frozenset(
    """der die das den dem und ist nicht mit von für auf ein eine wird zu im le la les des du de et
    est une un pour dans que qui sur au el los las del y por con para una es se il di che della è
    não uma com os da em het een van en niet voor och att är på som för się nie na jest bir ve için
    bu yang dan untuk dengan ini""".split()
)
# English words that are as common in one of those languages, and so prove nothing.
_SHARED = frozenset("a also am an as do i in me no so was".split())


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self._words: dict[Sentence, list[Word]] = {}

    @cached_property
    def sentences(self) -> list[Sentence]:
        return split_sentences(self.text)

    def words(self, sentence: Sentence) -> list[Word]:
        if sentence not in self._words:
            self._words[sentence] = split_words(self.text, sentence)
        return self._words[sentence]

    @cached_property
    def has_content(self) -> bool:
        """Whether there is more than spacing, punctuation and page numbers."""
        return bool(_CONTENT.search(_PAGE_NUMBER.sub("", self.text)))

    @cached_property
    def is_latin(self) -> bool:
        """Whether Latin letters are at least half of all letters, in an even sample."""
        sample = self.text[:: len(self.text) // 5000 + 1]
        return 2 * len(_LATIN.findall(sample)) >= len(_LETTERS.findall(sample))

    @cached_property
    def is_english(self) -> bool:
        """False only on evidence: another script, or more of another language's commonest words."""
        words = _WORDS.findall(self.text[:5000].lower())
        foreign = sum(word in _FOREIGN for word in words)
        english = sum(is_function_word(word) and word not in _SHARED for word in words)
        return self.is_latin and (foreign < 2 or foreign <= english)

    def line(self, sentence: Sentence, *, finished: bool = True) -> str:
        """A sentence on one line. `finished` puts a full stop after a heading or a list item."""
        line = " ".join(self.text[sentence.start : sentence.end].split())
        return line + "." if finished and not _FINISHED.search(line[-8:]) else line
