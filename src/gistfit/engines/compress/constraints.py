"""Links that no summary may take. They are struck out before the search, so it stays exact."""

from itertools import combinations, groupby

import numpy as np
from numpy.typing import NDArray

from gistfit.engines.compress.passage import JOINTS, MAX_WORDS, SPACE, STOP, Passage
from gistfit.engines.compress.writing import is_short_quote
from gistfit.meaning.fields import find_fields, mixes_records
from gistfit.meaning.quantities import is_number
from gistfit.meaning.tie import EARLIER, LATER, START
from gistfit.meaning.ties import ties_of
from gistfit.text.abbreviations import leads_on
from gistfit.text.function_words import (
    DO,
    MODALS,
    is_dangling,
    is_negation,
    needs_following,
    negates_verb,
    normal,
    word_set,
)
from gistfit.text.words import DASH, Word

Mask = NDArray[np.bool_]

_GOES_BACK = np.asfortranarray(np.tri(MAX_WORDS + 2, dtype=bool))
_DROPS_QUESTION_MARK = np.arange(len(JOINTS)) != STOP
_DAYS = word_set("monday tuesday wednesday thursday friday saturday sunday today tonight tomorrow")
_SKIPPABLE_AFTER_NEGATION = word_set("even ever really actually currently immediately my our your")


def forbidden_links(passage: Passage) -> Mask:
    """Return a mask [nodes, nodes, joints] of the links that would mislead or read as broken."""
    words, nodes = passage.words, len(passage.words) + 2
    forbidden = broken_ties(passage)
    forbidden |= _GOES_BACK[:nodes, :nodes, None]
    forbidden[0, -1] = forbidden[0, :, 1:] = forbidden[:, -1, 1:] = True
    between_words = forbidden[1:-1, 1:-1]
    between_words[..., SPACE] |= _clashes(words, is_english=not passage.source.grammar)
    for node, word in enumerate(words, 1):
        _forbid_loose_ends(forbidden, passage, node)
        if passage.closes_sentence(node - 1):
            # A heading or a list's item ends with its line, and never runs on into a later one.
            if not word.mark and node in passage.line_starts:
                forbidden[node, node + 1 : -1, SPACE] = True
            continue
        if word.mark == DASH:
            forbidden[node, node + 1, SPACE] = True
        needs_next, is_needed = _needs(word, words[node], is_english=not passage.source.grammar)
        if needs_next:
            forbidden[node, node + 2 :] = True
        if is_needed:
            forbidden[:node, node + 1] = True
        if (needs_next or is_needed) and not word.mark:
            forbidden[node, node + 1, 1:] = True
    _forbid_mixed_fields(forbidden, passage)
    asks = np.array(passage.asks)
    between_words[np.outer(asks, ~asks)] |= _DROPS_QUESTION_MARK
    return forbidden


def _clashes(words: list[Word], *, is_english: bool) -> Mask:
    """Return the jumps that double a word, run two numbers together, or break "a" and "an"."""
    keys = np.array([normal(word.text)[:40] for word in words])
    numbers = np.array([is_number(word.text) for word in words])
    vowels = np.array([word.text[0].lower() in "aeio" for word in words])
    consonants = np.array([word.text[0] in "bcdfgjklmnpqrstvwxyz" for word in words])
    clashes = (keys[:, None] == keys) | np.outer(numbers, numbers)
    if is_english:
        clashes |= np.outer(keys == "a", vowels) | np.outer(keys == "an", consonants)
    neighbours = np.arange(len(words) - 1)
    apart = np.array([bool(word.after) for word in words[:-1]], bool)
    clashes[neighbours, neighbours + 1] &= apart
    mask: Mask = clashes
    return mask


def _forbid_loose_ends(forbidden: Mask, passage: Passage, node: int) -> None:
    """Only the source may put punctuation after a word such as "of", "the" or "Anna's"."""
    word = passage.words[node - 1]
    following = "" if word.mark or passage.closes_sentence(node - 1) else passage.words[node].text
    if grammar := passage.source.grammar:
        # A German or Dutch clause may end on a particle, an auxiliary or "nicht".
        is_loose = following and grammar.cannot_end_line(word.text)
    else:
        possessive = normal(word.text).endswith(("'s", "s'"))
        is_loose = needs_following(word.text, following) or possessive or word.text in ("A", "I")
    if not is_loose:
        return
    ends_clause = word.mark in (".", "?", "!") or (word.mark == "," and negates_verb(word.text))
    if not ends_clause:
        forbidden[node, -1] = forbidden[node, node + (2 if word.mark else 1) :, 1:] = True
    if word.enclosures:
        inner = word.enclosures[-1]
        inside = [n for n, other in enumerate(passage.words, 1) if inner in other.enclosures]
        if inside[-1] > node:
            forbidden[node, inside[-1] + 1 :] = True


def _needs(word: Word, following: Word, *, is_english: bool) -> tuple[bool, bool]:
    """Return whether `word` needs the next word, and whether the next needs it."""
    if any(is_short_quote(e) and e in following.enclosures for e in word.enclosures):
        return True, True
    if word.mark or not is_english:
        return False, False
    key, next_key = normal(word.text), normal(following.text)
    if next_key in ("'s", "n't"):
        return next_key == "n't", True
    if next_key == "not" and (key in DO or key in MODALS):
        return False, True
    negates = is_negation(key) and next_key not in _SKIPPABLE_AFTER_NEGATION
    return negates or leads_on(word.text), False


def broken_ties(passage: Passage) -> Mask:
    """Return the mask of the links that would change what the source says."""
    nodes, first = len(passage.words) + 2, 1
    # In this order each joint has a block of its own, which is far quicker to scan.
    forbidden = np.zeros((nodes, nodes, len(JOINTS)), bool, order="F")
    for number, members in groupby(passage.sentence_of):
        end = first + len(list(members))
        for tie in ties_of(passage.source, passage.sentences[number]):
            leaving, landing = _nodes(tie.leaving, first, end), _nodes(tie.landing, first, end)
            if tie.kind == "partner" and len(tie.leaving) == 1:  # No comma parts "15 minutes".
                forbidden[leaving, leaving.stop, 1:] = True
            forbidden[leaving, landing, SPACE if tie.allows_mark else slice(None)] = True
        first = end
    return forbidden


def _nodes(places: range, first: int, end: int) -> slice:
    """Return the nodes of these places in a sentence, which a full passage may have cut short."""
    start = {START: 0, EARLIER: 1}.get(places.start, min(first + places.start, end))
    return slice(start, None if LATER in places else min(first + places.stop, end))


def _forbid_mixed_fields(forbidden: Mask, passage: Passage) -> None:
    """A label introduces only its own value, and two values never run together."""
    fields = find_fields(passage.words, passage.sentence_of)
    if not fields:
        return
    between_words = forbidden[1:-1, 1:-1]
    # "Until noon" and "tonight" say how they attach.
    attaches = np.array([is_dangling(w.text) or normal(w.text) in _DAYS for w in passage.words])
    for field, other in combinations(fields, 2):
        values = slice(other.value, other.end)
        between_words[field.value - 1, values] = True
        between_words[field.value : field.end, values, SPACE] |= ~attaches[values]
    for field in fields[1:]:  # The first label may be a heading, and so the topic.
        forbidden[field.value, field.end + 1 :] = True
    for field, other in mixes_records(passage.words, fields):
        between_words[field.label : field.end, other.label : other.end] = True
