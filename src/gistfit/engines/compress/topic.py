"""The option `about`: which sentences and words name it, and what they earn for that.

The encoder takes a passage's opening for its subject, and bonuses large enough to overrule it give
broken lines. So the main steer is to start the passage where the topic comes up.
"""

import re
from collections.abc import Sequence

import numpy as np

from gistfit.engines.compress.links import Links
from gistfit.engines.compress.passage import Passage
from gistfit.runtime.pieces import Floats
from gistfit.text.phrases import phrase_pattern
from gistfit.text.sentences import Sentence
from gistfit.text.source import Source
from gistfit.text.stems import content_keys

_LONGEST_TOPIC = 1000
# In "Wool Coat in Grey", the last word of the name says what the thing is, and the rest hardly.
_QUALIFIER = re.compile(r"\s(?:in|for|with|by|from|[-–—|/])\s|[,:(]", re.IGNORECASE)
_HEAD_WEIGHT, _QUALIFIER_WEIGHT = 2.0, 0.3
_POINTS_AT_IT = re.compile(r"\b(?:this|these)\b", re.IGNORECASE)

# A sentence is measured against the one that has most of the topic, or else against this share.
_SHARE_THAT_NAMES = 0.55
_FULL_SENTENCE = 40  # Characters. A shorter one, such as "100% Cotton", counts for less.
_FAR, _NEAR = 0.3, 0.7  # Between these parts of that measure, closeness rises from 0 to 1.
_ON_TOPIC = 0.5
# In a link's score: to open in a close sentence, for the name's chief word, and for a character.
_OPENING_BONUS, _NAME_BONUS, _CHARACTER_PRICE = 2.0, 15.0, 0.02


class Topic:
    def __init__(self, about: str, source: Source) -> None:
        self._source = source
        name, *rest = _QUALIFIER.split(about[:_LONGEST_TOPIC], maxsplit=1)
        named = self._keys(name)
        weights = dict.fromkeys(self._keys("".join(rest)), _QUALIFIER_WEIGHT)
        weights |= dict.fromkeys(named, 1.0)
        if source.is_english:
            weights |= dict.fromkeys([key for key in named if key.isalpha()][-1:], _HEAD_WEIGHT)
        total = sum(weights.values())
        self._shares = {key: weight / total for key, weight in weights.items()}

    def closeness(self, sentences: Sequence[Sentence]) -> Floats:
        """Return, from 0 to 1, how plainly each sentence names the topic."""
        shares = np.array([self._share(self._text(each)) for each in sentences], np.float32)
        title = self._title_count(sentences)
        shares[title:] *= [min(1, (s.end - s.start) / _FULL_SENTENCE) for s in sentences[title:]]
        most = shares[title:].max(initial=_SHARE_THAT_NAMES)
        closeness: Floats = ((shares / most - _FAR) / (_NEAR - _FAR)).clip(0, 1)
        return closeness

    def without_preamble(
        self, sentences: Sequence[Sentence], phrases: Sequence[str]
    ) -> list[Sentence]:
        """Return them less those before the topic comes up. A title and kept phrases stay."""
        closeness, title = self.closeness(sentences), self._title_count(sentences)
        for number, sentence in enumerate(sentences[title:], title):
            text = self._text(sentence)
            is_pointed_at = self._share(text) and _POINTS_AT_IT.search(text)
            is_kept = any(phrase_pattern(phrase).search(text) for phrase in phrases)
            if closeness[number] >= _ON_TOPIC or is_pointed_at or is_kept:
                return [*sentences[:title], *sentences[number:]]
        return list(sentences)

    def steer(self, passage: Passage, links: Links) -> Links:
        """Return the links, with the topic's bonuses."""
        closeness, sentence_of = self.closeness(passage.sentences), np.array(passage.sentence_of)
        carried = closeness.copy()  # A paragraph stays on its topic.
        for number, sentence in enumerate(passage.sentences):
            if number and not sentence.opens_line:
                carried[number] = max(carried[number - 1 : number + 1])
        bonuses = _CHARACTER_PRICE * (carried[sentence_of] - closeness.max()) * passage.sizes
        openings = _OPENING_BONUS * closeness[sentence_of]
        return links.with_bonuses(bonuses).with_bonuses(openings, are_for_opening=True)

    def is_named(self, text: str) -> bool:
        return self._share(text) > 0

    def name_bonuses(self, passage: Passage) -> Floats:
        """Return a bonus for each word, large enough to bring the name into a line that lacks it.

        It is earned in one sentence alone, or a line would say the name again and again.
        """
        closeness = self.closeness(passage.sentences)
        shares = np.array([self._share(word.text) for word in passage.words], np.float32)
        shares *= np.array(passage.sentence_of) == closeness.argmax()
        bonuses: Floats = _NAME_BONUS * closeness.max() * shares / (shares.max() or 1)
        return bonuses

    def _title_count(self, sentences: Sequence[Sentence]) -> int:
        """Return 1 if the first sentence is the name and nothing else, and otherwise 0."""
        keys = set(self._keys(self._text(sentences[0]))) if sentences else set()
        return int(bool(keys) and keys <= self._shares.keys())

    def _share(self, text: str) -> float:
        keys = set(self._keys(text))
        return sum(share for key, share in self._shares.items() if key in keys)

    def _keys(self, text: str) -> list[str]:
        return content_keys(text, self._source.lexicon.function_words)

    def _text(self, sentence: Sentence) -> str:
        return self._source.text[sentence.start : sentence.end]
