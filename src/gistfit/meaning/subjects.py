"""Clauses that have a subject of their own, found from their words alone."""

import re
from collections.abc import Iterator, Sequence

from gistfit.meaning.tie import EARLIER, Tie
from gistfit.text.function_words import (
    AUXILIARIES,
    CLAUSE_CONJUNCTIONS,
    DETERMINERS,
    RELATIVES,
    is_function_word,
    negates_verb,
    word_set,
)
from gistfit.text.words import Word

_FINITE_AUXILIARIES = AUXILIARIES - {"be", "been", "being"}
_PAST = re.compile(
    r"[a-z]{2,}[^e]ed|agreed|became|began|bought|broke|brought|came|caught|chose|drove|fell|fled"
    r"|found|gave|got|grew|held|hit|kept|led|left|lost|made|met|paid|quit|ran|rose|said|sank|saw"
    r"|sent|shot|shut|sold|spent|spoke|stole|stood|struck|took|told|went|withdrew|won|wrote"
)
_PRESENT = re.compile(r"[a-z]{2,}[^su']s")
_OPENS_CLAUSE = CLAUSE_CONJUNCTIONS | {"unless"}
_OPENS_REPORT = word_set("said says say believes thinks")
_OPENS_SUBJECT = (DETERMINERS - RELATIVES) | word_set("all many most other")
_BEFORE_VERB = word_set("also already later now still then just only")
_LONGEST_SUBJECT = 6


def subject_ties(words: Sequence[Word]) -> Iterator[Tie]:
    """No earlier word may take the verb of a name that opens the sentence, or of a later clause."""
    for start, word in enumerate(words):
        is_name = word.text[0].isupper() and not is_function_word(word.text)
        if not (is_name if start == 0 else _opens_clause(words, start, is_name)):
            continue
        verb = first_verb(words, start)
        # A capital at the start of a sentence shows a name only if the next word has one too.
        is_sure = start > 0 or (verb is not None and verb > 1 and words[1].text[0].isupper())
        if verb is not None and is_sure:
            relative = (n for n in range(start, verb) if words[n].text in ("who", "which"))
            goes_on = _is_auxiliary(words[verb].text) and not words[verb].mark
            verbs = range(next(relative, verb), min(verb + 1 + goes_on, len(words)))
            # "The firm" may stand for a name in an earlier sentence. A name may not.
            yield Tie("subject", start, range(EARLIER if is_name else 0, start), verbs)


def first_verb(words: Sequence[Word], subject: int) -> int | None:
    """The verb of the subject that starts here, past any aside between commas."""
    index = subject
    for _ in range(_LONGEST_SUBJECT):
        before = words[index]
        if before.mark == ",":
            index = next((n for n in range(index + 1, len(words)) if words[n].mark), len(words))
        index += 1
        if index >= len(words) or words[index - 1].mark not in ("", ","):
            return None
        if _is_verb(words[index].text, before.text):
            return index
        if words[index].key in (*RELATIVES, "to"):
            return None
    return None


def _opens_clause(words: Sequence[Word], start: int, is_name: bool) -> bool:
    key, before = words[start].key, words[start - 1].key
    if key == "please" or key.endswith("day"):
        return False
    if not (is_name or key in _OPENS_SUBJECT or not is_function_word(key)):
        return False
    if before in _OPENS_CLAUSE or words[start - 1].mark == ";":
        return not (_PAST.fullmatch(key) or key.endswith("ing")) or is_name
    earlier = words[max(0, start - 2)]
    reports = before in _OPENS_REPORT or (before == "that" and earlier.text in _OPENS_REPORT)
    return (reports or (before == "and" and earlier.mark == ",")) and (
        is_name or key in _OPENS_SUBJECT
    )


def _is_auxiliary(word: str) -> bool:
    return word in _FINITE_AUXILIARIES or (negates_verb(word) and word not in ("never", "not"))


def _is_verb(word: str, before: str) -> bool:
    if _is_auxiliary(word):
        return True
    if is_function_word(before) and before not in _BEFORE_VERB:
        return False
    return bool(_PAST.fullmatch(word) or (before[0].isupper() and _PRESENT.fullmatch(word)))
