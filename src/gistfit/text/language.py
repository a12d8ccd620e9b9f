"""Telling English from other languages in the Latin script."""

import re
from functools import cache
from typing import Any

from gistfit.models.folder import COMMON_WORDS, ModelFolder, shipped

_WORD = re.compile(r"(?<![\w/.@-])[^\W\d_]{3,30}(?![\w/@]|\.\w)")
_SAMPLE = 1500
_SURELY_ENGLISH, _SURELY_NOT = 0.6, 0.01
_FEWEST_WORDS = 3
_NO_LANGUAGE = "zxx"


def is_foreign(text: str) -> bool:
    """The identifier takes a second to load, so it is asked only if few words are English."""
    middle = max(0, len(text) - _SAMPLE) // 2
    sample = text[middle : middle + _SAMPLE].lower()
    words = _WORD.findall(sample)
    known = sum(map(english_words().__contains__, words))
    if len(set(words)) < _FEWEST_WORDS or known > _SURELY_ENGLISH * len(words):
        return False
    ranked = _identifier().rank(sample)
    return bool(dict(ranked)["en"] < _SURELY_NOT and ranked[0][0] != _NO_LANGUAGE)


@cache
def english_words() -> frozenset[str]:
    """Ordinary English words, in lower case. Names are not among them."""
    return frozenset(ModelFolder(shipped("compress")).read_words(COMMON_WORDS))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
