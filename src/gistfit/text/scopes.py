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
_BOUND = re.compile(
    r"up to|at (?:least|most)|(?:more|less|fewer) than|nearly|almost|under|over|minus|[<>]=?|[≤≥−]"
)
_BEFORE_MONTH = frozenset("by early from in last late next of on since this to until".split())
_ASIDES = frozenset("however though therefore indeed".split())
_LONGEST_ITEM = 3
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
        elif kind and negates_verb(word.text) and word.mark == ",":  # "Never, ever mix them."
            scopes.append(Scope(kind, index, _clause_end(words, _phrase_end(words, index + 1) - 1)))
        elif kind and negates_verb(word.text) and word.mark == ":":  # "Do not:", and a list.
            scopes.append(Scope(kind, index, len(words)))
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


def negates_verb(word: str) -> bool:
    return normal(word) in ("cannot", "never", "not") or normal(word).endswith("n't")


def _governs(words: Sequence[Word], index: int) -> Kind | None:
    text, key = words[index].text, normal(words[index].text)
    following = normal(words[index + 1].text) if index + 1 < len(words) else ""
    if is_negation(text):
        return None if following in ("only", "just") else "denial"
    if _DENIAL.fullmatch(key) or (following == "to" and _DENIAL_BEFORE_TO.fullmatch(key)):
        return "denial"
    if _DOUBT.fullmatch(key) and not (key == "may" and _is_month_or_name(words, index)):
        return "doubt"
    return "condition" if key in ("if", "unless") else None


def _is_month_or_name(words: Sequence[Word], index: int) -> bool:
    before = normal(words[index - 1].text) if index else ""
    after = words[index + 1].text if index + 1 < len(words) else ""
    if words[index].text.islower():
        return is_number(after)
    # Elsewhere, the verb has a capital only where the next word has one too.
    could_be_verb = index == 0 or after[:1].isupper()
    return not could_be_verb or is_number(after) or is_number(before) or before in _BEFORE_MONTH


def _clause_end(words: Sequence[Word], governor: int) -> int:
    """A clause runs on through a list, and through an aside such as "however"."""
    index = governor + 1
    while index < len(words):
        end = _phrase_end(words, index)
        for place in range(max(index, governor + 3), end - 2):
            if normal(words[place].text) in _NEW_CLAUSE:
                return place
        if end == len(words) or words[end - 1].mark != ",":
            return end
        is_aside = normal(words[end].text) in _ASIDES and words[end].mark == ","
        index = end + 1 if is_aside else _last_item(words, end)
        if not index:
            return end
    return len(words)


def _phrase_end(words: Sequence[Word], start: int) -> int:
    return next((index + 1 for index in range(start, len(words)) if words[index].mark), len(words))


def _last_item(words: Sequence[Word], second: int) -> int:
    """Where the last item starts, if a list's second item starts here. Else 0."""
    item = second
    for index in range(second, len(words)):
        key = normal(words[index].text)
        if key in ("or", "nor") or (key == "and" and index > second):
            return index + 1
        if index - item == _LONGEST_ITEM or key in _NEW_CLAUSE or words[index].mark not in ",":
            break
        item = index + 1 if words[index].mark else item
    return 0
