"""Telling English from other languages in the Latin script."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

from gistfit.models.folder import COMMON_WORDS, ModelFolder, shipped

_WORD = re.compile(r"(?<![\w/.@-])[^\W\d_]{3,30}(?![\w/@]|\.\w)")
_SAMPLE = 1500
_SURELY_ENGLISH, _SURELY_NOT = 0.6, 0.01
_ENGLISH_BUT_NAMES = 0.75
_FEWEST_WORDS = 3
_NO_LANGUAGE = "zxx"


def is_foreign(text: str) -> bool:
    """The identifier takes a second to load, so it is asked only if few words are English."""
    middle = max(0, len(text) - _SAMPLE) // 2
    sample = text[middle : middle + _SAMPLE].lower()
    words = _WORD.findall(sample)
    if len(set(words)) < _FEWEST_WORDS or _known_share(words) > _SURELY_ENGLISH:
        return False
    # Names belong to no language, and can outnumber the other words of a short text.
    uncapitalised = set(filter(str.islower, _WORD.findall(text[middle : middle + _SAMPLE])))
    if len(uncapitalised) >= _FEWEST_WORDS and _known_share(uncapitalised) >= _ENGLISH_BUT_NAMES:
        return False
    ranked = _identifier().rank(sample)
    return bool(dict(ranked)["en"] < _SURELY_NOT and ranked[0][0] != _NO_LANGUAGE)


def _known_share(words: Collection[str]) -> float:
    return sum(map(english_words().__contains__, words)) / len(words)


@cache
def english_words() -> frozenset[str]:
    """Ordinary English words, in lower case. Names are not among them."""
    return frozenset(ModelFolder(shipped("compress")).read_words(COMMON_WORDS))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
