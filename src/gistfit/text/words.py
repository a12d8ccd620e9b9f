"""Splitting a sentence into the words that a summary keeps or drops whole."""

import re
from dataclasses import dataclass, field

from gistfit.text.abbreviations import is_abbreviation
from gistfit.text.function_words import normal
from gistfit.text.placeholders import is_placeholder, mask_placeholders
from gistfit.text.sentences import Sentence, split_sentences

DASH = "-"

_CLOSER_OF = {
    "(": ")", "[": "]", "{": "}", "（": "）", "“": "”", "‘": "’", "«": "»", "„": "“", "「": "」",
    '"': '"', "'": "'", "``": "''",
}  # fmt: skip
_CLOSERS = frozenset(_CLOSER_OF.values())
_BRACKETS = frozenset("([{（")
_PLAIN = r"""(?:(?!\.\.\.|(?<=\w)--\w)[^\s()\[\]{}（）"“”«»„「」—…。，！？])"""
_TOKEN = re.compile(
    rf"""(?P<quote>``|'')
      | (?P<word>
            `[^`\n]{{1,80}}`(?:['’]s\b)?                        # a code span
          | (?:https?://|www\.)[^\s<>"“”()\[\]]+(?:\([^\s()]*\)[^\s<>"“”()\[\]]*)?
          | (?!['‘](?!(?:s|re|ve|ll|d|m|em|\d\ds?)\b))          # not an opening quote
            (?:\[\](?=\w))?(?:\w++|{_PLAIN})
            (?: \w++ | {_PLAIN}
              | (?<=\w)(?:\([^()\n]{{0,30}}\)|\[[^\[\]\s]{{0,30}}\])   # call(x), item[0], file(s)
              | (?:(?<=\d)|(?<=\d(?:st|nd|rd|th|am|pm))|(?<=\d%))[ ][-–*][ ](?=[$£€]?\d)  # a range
            )*
        )
      | \.{{3,}} | \S""",
    re.VERBOSE,
)
_TRAILING = ".,;:!?'’"
_SEPARATOR = re.compile(r"(?!==$)[-–—―|•·*_=~>]{2,}|[-–—―|•·*…]|\.{2,}")
_ITEM_NUMBER = re.compile(r"(?<=[:.]\n)\d\d?\.\s")  # In a list that is one sentence: "Never:".
_MARK_OF = {"。": ".", "，": ",", "！": "!", "？": "?"} | {mark: mark for mark in ".,;:!?"}


@dataclass(frozen=True, slots=True)
class Enclosure:
    """A matched pair of brackets or quotation marks, and the words between them."""

    opener: str
    closer: str
    start: int
    size: int

    @property
    def is_bracket(self) -> bool:
        return self.opener in _BRACKETS


@dataclass(slots=True)
class Word:
    """A word as the source spells it, and the punctuation around it."""

    text: str
    start: int
    end: int
    mark: str = ""  # The punctuation after it: one of . , ; : ! ? or DASH.
    after: str = ""  # Every character up to the next word, spaces aside.
    enclosures: tuple[Enclosure, ...] = ()  # Outermost first.
    key: str = field(init=False)  # The text's `normal` form, by which every rule looks it up.

    def __post_init__(self) -> None:
        self.key = normal(self.text)


def split_words(text: str, sentence: Sentence) -> list[Word]:
    """The words of one sentence. A bracket or quotation mark with no partner is dropped."""
    scanner, offset = _Scanner(text), sentence.start
    for match in _TOKEN.finditer(mask_placeholders(text[offset : sentence.end])):
        start, end = offset + match.start(), offset + match.end()
        if (token := text[start:end]).isalnum():  # Most have no punctuation to part from.
            scanner.words.append(Word(token, start, end))
        elif start > offset and _ITEM_NUMBER.match(text, start):
            continue
        elif match["word"] and not _SEPARATOR.fullmatch(match[0]):
            scanner.add_word(start, end)
        else:
            scanner.add_punctuation(match[0], start)
    return scanner.words


def words_of(text: str) -> list[Word]:
    """The words of every sentence of `text`."""
    return [word for sentence in split_sentences(text) for word in split_words(text, sentence)]


def _spelling(word: str) -> str:
    spaced = " ".join(word.split())
    return word if spaced != word and "\n" not in word and is_placeholder(word) else spaced


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._open: list[tuple[str, int]] = []  # Each opener, with its first word's index.
        self.words: list[Word] = []

    def add_word(self, start: int, end: int) -> None:
        text = self._text
        core_end = start + len(text[start:end].rstrip(_TRAILING))
        if start < core_end < end and self._owns(start, core_end):
            core_end += 1
        if core_end > start:
            self.words.append(Word(_spelling(text[start:core_end]), start, core_end))
        for position in range(core_end, end):
            self.add_punctuation(text[position], position)

    def _owns(self, start: int, end: int) -> bool:
        """Whether the character after a word is part of it, as in "U.S." and "parents'"."""
        text = self._text
        if text[end] == ".":
            return is_abbreviation(text[start:end], text[end + 1 : end + 4])
        return text[end] in "'’" and self._opened_by(text[end]) is None and text[end - 1] in "sS"

    def add_punctuation(self, token: str, position: int) -> None:
        last = self.words[-1] if self.words else None
        touches_left = position > 0 and not self._text[position - 1].isspace()
        opened = self._opened_by(token)
        if opened is not None:
            self._close(opened, token)
        elif last and last.end == position and last.text[-1].isdigit() and token in "\"”'’":
            inches = last.text + token  # Or feet.
            last.text, last.key, last.end = inches, normal(inches), position + len(token)
            return
        elif token in _CLOSER_OF and not (token in _CLOSERS and last and last.end == position):
            if (
                token in _BRACKETS
                or not touches_left
                or self._text[position + 1 : position + 2].strip()
            ):
                self._open = [*self._open[-3:], (token, len(self.words))]
        elif last and token not in _CLOSERS:
            last.mark = last.mark or _MARK_OF.get(token, DASH)
        if last:
            last.after += token

    def _opened_by(self, closer: str) -> int | None:
        for depth in reversed(range(len(self._open))):
            opener = self._open[depth][0]
            if _CLOSER_OF[opener] == closer or (opener in '"“' and closer in ('"', "”")):
                return depth
        return None

    def _close(self, depth: int, closer: str) -> None:
        opener, first = self._open[depth]
        del self._open[depth:]
        inside = self.words[first:]
        if inside:
            enclosure = Enclosure(opener, closer, inside[0].start, len(inside))
            for word in inside:
                word.enclosures = (enclosure, *word.enclosures[:2])
