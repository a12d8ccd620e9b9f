"""How far a draft strays from its source's wording. A small writer is truest when it is nearest."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from gistfit.text.defects import repeats_itself
from gistfit.text.function_words import is_function_word
from gistfit.text.stems import content_stems, stem

_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+(?:['’][^\W\d_]+)?|[.!?]")
_STOPS = (".", "!", "?")
_SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*\s""")
# A phrase is whole before a mark, or before a word that opens something the sentence can spare.
_PHRASE_END = re.compile(
    r"""[^\w\s]*(?:[,.;:!?)\]"”…][^\w\s]*\s|\s*[\n(\[—–]|\s+-+\s|\s*$)"""
    r"|[^\w\s]*\s+(?:about|according|across|after|against|although|amid|and|around|as|at|because"
    r"|before|between|but|by|despite|due|during|for|from|in|including|into|last|near|next|on|or"
    r"|over|since|so|this|through|to|today|tomorrow|tonight|under|until|using|via|when|where"
    r"|which|while|who|with|within|without|yesterday|\w+day)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Prices:
    """In nats, against the model's own log-probability."""

    new_word: float  # A content word of which the source has no form.
    new_pair: float  # Two adjacent words that are not adjacent in the source.


class Wording:
    def __init__(self, source: str) -> None:
        matches = list(_WORD.finditer(source))
        words = [".", *(_key(match[0]) for match in matches)]
        self._words, self._stems = set(words), content_stems(source)
        self._words |= {word.partition("'")[0] for word in words}
        self._pairs = set(pairwise(words))
        self._closing_pairs = {
            pair
            for pair, match in zip(pairwise(words), matches, strict=True)
            if _PHRASE_END.match(source, match.end())
        }
        self._open_words = {word[:end] for word in words for end in range(1, len(word) + 1)}
        self._open_pairs = {(a, b[:end]) for a, b in self._pairs for end in range(1, len(b) + 1)}

    def price(self, draft: str, prices: Prices, *, is_whole: bool) -> float:
        """Infinite for a new name or number, a loop, or a sentence that breaks off.

        Until the draft is whole, its last word may grow.
        """
        # "4," may yet become "4,500", and "isn'" may become "isn't".
        draft = draft if is_whole else re.sub(r"(?<=\d)[.,:]$|['’]$", "", draft)
        words = _WORD.findall(draft)
        keys = [".", *map(_key, words)]
        sentences = _SENTENCE_END.split(draft)
        if repeats_itself(draft) or any(
            map(self._breaks_off, sentences[: None if is_whole else -1])
        ):
            return math.inf
        total, last = 0.0, next((key for key in reversed(keys) if key not in _STOPS), "")
        for number, (word, pair) in enumerate(zip(words, pairwise(keys), strict=True), 1):
            is_open = not is_whole and number == len(words) and draft.endswith(word)
            if pair in (self._open_pairs if is_open else self._pairs):
                continue
            total += prices.new_pair
            if pair[1] not in (self._open_words if is_open else self._words):
                total += self._new_word_price(word, pair[0] in _STOPS, prices)
        return math.inf if is_whole and self._is_fragment(last) else total

    def _breaks_off(self, sentence: str) -> bool:
        """Whether it ends by copying half a phrase, as in "the first in the United"."""
        ending = tuple(map(_key, _WORD.findall(sentence.rstrip(".!?\"'”’)]"))[-2:]))
        return ending in self._pairs and ending not in self._closing_pairs

    def _is_fragment(self, key: str) -> bool:
        """A model that has run out of room may stop inside a word, as in "can reb"."""
        return key in self._open_words and key not in self._words and not self._is_free(key)

    def _is_free(self, key: str) -> bool:
        return key in _STOPS or is_function_word(key) or stem(key) in self._stems

    def _new_word_price(self, word: str, opens_sentence: bool, prices: Prices) -> float:
        if word[0].isdigit():
            return math.inf
        if self._is_free(_key(word)):
            return 0
        return math.inf if word[0].isupper() and not opens_sentence else prices.new_word


def _key(word: str) -> str:
    return word.lower().replace("’", "'")
