"""Words that deny, doubt, condition or bound a claim, and the words that each one governs."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from gistfit.text.function_words import normal
from gistfit.text.words import Word

Kind = Literal["denial", "doubt", "condition", "bound"]

NEGATIONS = frozenset("cannot neither never no nobody none nor not nothing without".split())
_DENIAL = re.compile(
    r"den(?:y|ies|ied|ying)|refus(?:e|es|ed|ing|al)|reject(?:s|ed|ing)?|unable|unlikely|barely"
    r"|hardly|false(?:ly)?|untrue|dismiss(?:es|ed)|disput(?:es|ed)|veto(?:es|ed)"
)
_DENIAL_BEFORE_TO = re.compile(r"fail(?:s|ed|ing|ure)?|declin(?:e|es|ed|ing)|yet")
_DOUBT = re.compile(
    r"may|might|could|maybe|perhaps|possibly|probably|reportedly|allege(?:s|d|dly)?|suspected"
    r"|rumou?r(?:s|ed)?|supposedly|doubts?|unclear|unconfirmed|whether"
)
_BOUND = re.compile(r"up to|at (?:least|most)|(?:more|less|fewer) than|nearly|almost|under|over")
_NEW_CLAUSE = frozenset("although and because but so though whereas while".split())


class Scope(NamedTuple):
    """Keeping a word after `governor` and before `end` without the governor changes the claim."""

    kind: Kind
    governor: int
    end: int


def find_scopes(words: Sequence[Word]) -> list[Scope]:
    """The scopes among the words of one sentence."""
    scopes = []
    for index, word in enumerate(words):
        kind = _governs(words, index)
        if kind == "condition" and index == 0:
            scopes.append(Scope(kind, index, len(words)))
        elif kind and not word.mark:
            scopes.append(Scope(kind, index, _clause_end(words, index)))
        elif is_number(word.text):
            for size in (2, 1):
                before = " ".join(normal(w.text) for w in words[max(0, index - size) : index])
                if index >= size and _BOUND.fullmatch(before) and not words[index - 1].mark:
                    scopes += [Scope("bound", g, index + 1) for g in range(index - size, index)]
                    break
    return scopes


def is_number(word: str) -> bool:
    return word.lstrip("$£€¥-+~")[:1].isdigit()


def is_negation(word: str) -> bool:
    return normal(word) in NEGATIONS or normal(word).endswith("n't")


def _governs(words: Sequence[Word], index: int) -> Kind | None:
    text, key = words[index].text, normal(words[index].text)
    following = normal(words[index + 1].text) if index + 1 < len(words) else ""
    if is_negation(text):
        return None if following in ("only", "just") else "denial"
    if _DENIAL.fullmatch(key) or (following == "to" and _DENIAL_BEFORE_TO.fullmatch(key)):
        return "denial"
    if _DOUBT.fullmatch(key) and not (key == "may" and (text == "May" or is_number(following))):
        return "doubt"
    return "condition" if key in ("if", "unless") else None


def _clause_end(words: Sequence[Word], governor: int) -> int:
    for index in range(governor + 1, len(words)):
        if normal(words[index].text) in _NEW_CLAUSE and index > governor + 2:
            return index
        if words[index].mark:
            return index + 1
    return len(words)
