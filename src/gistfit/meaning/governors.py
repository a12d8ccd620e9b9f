"""Words that deny, doubt, condition, bound or attribute a claim, and what each one governs."""

import re
from collections.abc import Iterator, Sequence

from gistfit.meaning.quantities import is_number
from gistfit.meaning.subjects import first_verb
from gistfit.meaning.tie import EARLIER, Kind, Tie, needed_after, needed_before
from gistfit.text.function_words import (
    CLAUSE_CONJUNCTIONS,
    CONDITIONALS,
    is_negation,
    negates_verb,
    word_set,
)
from gistfit.text.words import Word

_DENIAL = re.compile(
    r"den(?:y|ies|ied|ying)|refus(?:e|es|ed|ing|al)|reject(?:s|ed|ing)?|unable|unlikely|barely"
    r"|hardly|false(?:ly)?|untrue|dismiss(?:es|ed)|disput(?:es|ed)|veto(?:es|ed)|wrongly"
    r"|mistakenly|myth|hoax|debunk(?:s|ed)|refut(?:es|ed)|oppos(?:es|ed)|seldom|rarely"
)
# These govern only with the word after them.
_PHRASES: dict[Kind, re.Pattern[str]] = {
    "denial": re.compile(
        r"(?:fail(?:s|ed|ing|ure)?|declin(?:e|es|ed|ing)|yet|forg[eo]t|impossible|supposed) to"
        r"|(?:rul(?:es|ed)) out|(?:turn(?:s|ed)|vot(?:es|ed)) (?:down|against)|instead of"
        r"|rather than|(?:scrap|abandon|drop|shelv|cancel|block)\w* (?:plans?|proposals?|bid)"
    ),
    "doubt": re.compile(r"(?:fears?|speculation|hopes?) that"),
    "attribution": re.compile(
        r"(?:claim(?:s|ed)|insist(?:s|ed)|argu(?:es|ed)) (?!(?:are|is|were|for|of|on|against)$).+"
        r"|accus(?:e|es|ed|ing) .+|claim(?:ing)? (?:that|to)"
    ),
}
# These bear on the next verb. Alone, that verb is a topic or an order. After a subject, a claim.
_BEFORE_VERB: dict[Kind, re.Pattern[str]] = {
    "doubt": re.compile(
        r"(?:appear(?:s|ed)?|seem(?:s|ed)?|thought|believed|said|feared) to"
        r"|(?:likely|apparently) \w+"
    ),
    "wish": re.compile(
        r"(?:want|hop|tr[yi]|attempt|threaten|seek|offer|propos|urg|ask)(?:e|e?s|ed|ing)? to"
        r"|(?:would|should) (?:have|be)|consider(?:s|ing) \w+ing"
    ),
}
_ATTRIBUTES = re.compile(r"claim(?:s|ed)?|allege[sd]?|insist(?:s|ed)?|argue[sd]?|rumou?rs?")
_CERTAIN = re.compile(r"will|won't|would|shall|must|\w+'ll|threaten(?:s|ed|ing)|faces?")
_NOT_A_CONDITION = re.compile(r"even|as|know|see|check|ask|asked|wonder|determine|sure")
_DOUBT = re.compile(
    r"may|might|could|maybe|perhaps|possibly|probably|reportedly|allege(?:s|d|dly)?|suspected"
    r"|rumou?r(?:s|ed)?|supposedly|doubts?|unclear|unconfirmed|whether"
    r"|purported(?:ly)?|unverified|unproven|presumably"
)
_BOUND = re.compile(
    r"up to|at (?:least|most)|(?:more|less|fewer) than|as (?:much|many|little|few) as"
    r"|nearly|almost|under|over|minus|[<>]=?|[≤≥−]"
)
# The word in brackets governs nothing here.
_IDIOM = re.compile(
    r"<(?:not|\w+n't)> (?:only|just)$|<no> (?:matter|doubt|wonder)$|^than <not>|^no <doubt>"
    r"|^regardless <(?:if|whether)>"
)
_BEFORE_IF = word_set("and but however so that")
_OPEN_ENDED = re.compile(
    r"or (?:more|less|fewer|older|younger|later|earlier|above|below|over|under)"
)
_BEFORE_MONTH = word_set("by early from in last late next of on since this to until")
_ASIDES = word_set("however though therefore indeed")
_LONGEST_ITEM = 3
_NEW_CLAUSE = CLAUSE_CONJUNCTIONS | {"and", "so"}


def governor_ties(words: Sequence[Word]) -> Iterator[Tie]:
    keys = [word.key for word in words]
    for index, (word, key) in enumerate(zip(words, keys, strict=True)):
        pair = "" if word.mark else " ".join(keys[index : index + 2])
        kind = _kind_of(key)
        if not (kind and _governs(words, index)):
            kind = _kind_in(_PHRASES, pair)
        if kind and (end := _reach(words, index, kind)):
            yield needed_before(kind, index, end)
        elif verb_kind := _kind_in(_BEFORE_VERB, pair):
            end = index + (3 if pair.endswith((" to", " have", " be")) else 2)
            verbs = range(index + 1, min(end, len(words)))
            yield Tie(verb_kind, index, range(EARLIER, index), verbs, allows_mark=True)
        elif is_number(key):
            yield from _bounds(words, keys, index)
        if kind == "condition":
            yield from _conditioned(words, keys, index)
        elif index + 1 == len(words) and _ATTRIBUTES.fullmatch(key):
            yield from _attributed(words, index)


def _kind_in(patterns: dict[Kind, re.Pattern[str]], pair: str) -> Kind | None:
    for kind, pattern in patterns.items():
        if pattern.fullmatch(pair):
            return kind
    return None


def _reach(words: Sequence[Word], governor: int, kind: Kind) -> int:
    """Where a governor's hold on the words after it ends, or 0 if it has none."""
    word = words[governor]
    if kind == "condition" and (governor == 0 or _opens_claim(words[governor - 1])):
        return len(words)
    if not word.mark:
        return clause_end(words, governor)
    if negates_verb(word.text) and word.mark == ",":  # "Never, ever mix them."
        return clause_end(words, _phrase_end(words, governor + 1) - 1)
    return len(words) if negates_verb(word.text) and word.mark == ":" else 0  # "Do not:", a list.


def _opens_claim(before: Word) -> bool:
    """Whether the claim may still be to come, at an "if" after this word."""
    return before.mark in (",", ":", ";") or before.key in _BEFORE_IF


def _bounds(words: Sequence[Word], keys: list[str], number: int) -> list[Tie]:
    for first in range(max(0, number - 3), number):
        if _BOUND.fullmatch(" ".join(keys[first:number])) and not words[number - 1].mark:
            return [needed_before("bound", each, number + 1) for each in range(first, number)]
    for first in range(number + 1, min(number + 4, len(keys))):  # "10 years old or younger"
        if _OPEN_ENDED.fullmatch(" ".join(keys[first : first + 2])):
            return [needed_after("bound", each, number) for each in (first + 1, first)]
    return []


def _conditioned(words: Sequence[Word], keys: list[str], condition: int) -> list[Tie]:
    """A promise before its "if". A hedged one, such as "you may be fined", is true without it."""
    if _NOT_A_CONDITION.fullmatch(keys[condition - 1]) or words[condition].enclosures:
        return []
    is_set_off = words[condition - 1].mark == ","  # It then bears on all that comes before.
    for index in range(condition - 1, -1, -1):
        if not is_set_off and (keys[index] in _NEW_CLAUSE or words[index].mark):
            break
        is_passive = keys[index] in ("is", "are") and keys[index + 1].endswith("ed")
        if is_passive or _CERTAIN.fullmatch(keys[index]):
            return [needed_after("condition", condition, index)]
    return []


def _attributed(words: Sequence[Word], verb: int) -> list[Tie]:
    """A claim before a closing ", critics claim". Its first words may still name the topic."""
    commas = [index for index in range(max(0, verb - 6), verb) if words[index].mark == ","]
    start = first_verb(words, 0) or _LONGEST_ITEM
    if not commas or start >= commas[-1]:
        return []
    claim, speaker = range(start, commas[-1] + 1), range(commas[-1] + 1, verb + 1)
    needs_comma = Tie("attribution", verb, claim, speaker, allows_mark=True)
    return [needed_after("attribution", verb, start), needs_comma]


def _kind_of(key: str) -> Kind | None:
    """Return the kind of governor that a word may be, whatever its neighbours."""
    if is_negation(key) or _DENIAL.fullmatch(key):
        return "denial"
    if _DOUBT.fullmatch(key):
        return "doubt"
    return "condition" if key in CONDITIONALS else None


def _governs(words: Sequence[Word], index: int) -> bool:
    """Return whether a word that may be a governor is one here."""
    key = words[index].key
    following = words[index + 1].key if index + 1 < len(words) else ""
    before = words[index - 1].key if index else ""
    if _IDIOM.search(f"{before} <{key}> {following}"):
        return False
    if key in ("could", "may") and index == 0 and words[-1].mark == "?":  # It asks a favour.
        return False
    return not (key == "may" and _is_month_or_name(words, index))


def _is_month_or_name(words: Sequence[Word], index: int) -> bool:
    before = words[index - 1].key if index else ""
    after = words[index + 1].text if index + 1 < len(words) else ""
    if words[index].text.islower():
        return is_number(after)
    # Elsewhere, the verb has a capital only where the next word has one too.
    could_be_verb = index == 0 or after[:1].isupper()
    return not could_be_verb or is_number(after) or is_number(before) or before in _BEFORE_MONTH


def clause_end(words: Sequence[Word], governor: int) -> int:
    """Return where a word's clause ends. It runs on through a list, and through a "however"."""
    index = governor + 1
    while index < len(words):
        end = _phrase_end(words, index)
        for place in range(max(index, governor + 3), end - 2):
            if words[place].key in _NEW_CLAUSE:
                return place
        if end == len(words) or words[end - 1].mark != ",":
            return end
        is_aside = words[end].key in _ASIDES and words[end].mark == ","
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
        key = words[index].key
        if key in ("or", "nor") or (key == "and" and index > second):
            return index + 1
        if index - item == _LONGEST_ITEM or key in _NEW_CLAUSE or words[index].mark not in ",":
            break
        item = index + 1 if words[index].mark else item
    return 0
