"""Telling English from other languages in the Latin script, and naming those."""

import json
import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from gistfit.text.languages import NO_LEXICON, Lexicon, lexicon_named, likeliest_lexicon

ENGLISH = "en"
_WORD = re.compile(r"(?<![\w/.@-])[^\W\d_]{3,30}(?![\w/@]|\.\w)")
_SAMPLE = 1500
_SURELY_ENGLISH, _SURELY_NOT = 0.6, 0.01
_PLAUSIBLE = 0.03  # The least chance of a language that no function word speaks for.
_FEWEST_ENGLISH_LETTERS = 0.25  # A share, for a text with no sign of another language.
_FOREIGN_LETTER = re.compile(r"[^\W\d\0-\x7f]")
_ONLY_ENGLISH = frozenset("from said that the their this were which with".split())
_FEWEST_WORDS = 3
_NO_LANGUAGE = "zxx"


def language_of(text: str) -> str:
    """Return an ISO 639-1 code, which is English's unless there is evidence for another.

    The identifier takes a third of a second and 110 MB to load, so it is asked last.
    """
    sample = _sample(text)
    words = _WORD.findall(sample.lower())
    if len(set(words)) < _FEWEST_WORDS or _is_plainly_english(sample, words):
        return ENGLISH
    by_function_words = likeliest_lexicon(sample).codes
    if not by_function_words and _has_english_core(sample, words):
        return ENGLISH
    chances: dict[str, float] = dict(_identifier().rank(sample.lower()))
    likeliest = next(iter(chances))
    # The identifier is seldom sure of a few words, but their function words can bear it out.
    if likeliest in by_function_words:
        return likeliest
    if chances[ENGLISH] >= _SURELY_NOT or likeliest == _NO_LANGUAGE:
        return ENGLISH
    # It often takes a short text for a rare neighbour, as Spanish for Galician.
    plausible = (
        code
        for code, chance in chances.items()
        if chance >= (_SURELY_NOT if code in by_function_words else _PLAUSIBLE)
    )
    return next(filter(lexicon_named, plausible), likeliest)


def lexicon_of(text: str) -> Lexicon:
    """Return the words of the text's language. There are none for English or an unknown one."""
    sample = _sample(text)
    if _is_plainly_english(sample, _WORD.findall(sample.lower())):
        return NO_LEXICON
    return likeliest_lexicon(sample)


def _sample(text: str) -> str:
    middle = max(0, len(text) - _SAMPLE) // 2
    return text[middle : middle + _SAMPLE]


def _is_plainly_english(sample: str, words: list[str]) -> bool:
    is_known = bool(words) and _known_share(words) > _SURELY_ENGLISH
    return is_known or _is_english_but_for_names(sample)


def _is_english_but_for_names(sample: str) -> bool:
    """Names belong to no language, and can outnumber the other words of a short text."""
    words = _lower_case_words(sample)
    if sample.isascii() and not words.isdisjoint(_ONLY_ENGLISH):
        return _known_share(words) >= 1 / 2
    return len(words) >= _FEWEST_WORDS and _known_share(words) >= 3 / 4


def _has_english_core(sample: str, words: list[str]) -> bool:
    """Return whether a text is some English and some names, with no accents, as many titles are.

    Indonesian borrows as many English words, but its own are in lower case, which names are not.
    """
    known = sum(map(len, filter(english_words().__contains__, words)))
    if known < _FEWEST_ENGLISH_LETTERS * sum(map(len, words)) or _FOREIGN_LETTER.search(sample):
        return False
    return len(_lower_case_words(sample) - english_words()) < _FEWEST_WORDS


def _lower_case_words(sample: str) -> set[str]:
    return set(filter(str.islower, _WORD.findall(sample)))


def _known_share(words: Collection[str]) -> float:
    return sum(map(english_words().__contains__, words)) / len(words)


@cache
def english_words() -> frozenset[str]:
    """Ordinary English words, in lower case. Names are not among them."""
    return frozenset(json.loads(Path(__file__).with_name("english_words.json").read_bytes()))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
