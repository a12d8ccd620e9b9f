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
    word_set,
)
from gistfit.text.languages import Lexicon
from gistfit.text.words import DASH, Word

Mask = NDArray[np.bool_]

_GOES_BACK = np.asfortranarray(np.tri(MAX_WORDS + 2, dtype=bool))
_DROPS_QUESTION_MARK = np.arange(len(JOINTS)) != STOP
_CONSONANTS = "bcdfgjklmnpqrstvwxyz"
_DAYS = word_set("monday tuesday wednesday thursday friday saturday sunday today tonight tomorrow")
_SKIPPABLE_AFTER_NEGATION = word_set("even ever really actually currently immediately my our your")


def forbidden_links(passage: Passage) -> Mask:
    """Return a mask [nodes, nodes, joints] of the links that would mislead or read as broken."""
    words, nodes = passage.words, len(passage.words) + 2
    forbidden = broken_ties(passage)
    forbidden |= _GOES_BACK[:nodes, :nodes, None]
    forbidden[0, -1] = forbidden[0, :, 1:] = forbidden[:, -1, 1:] = True
    between_words, is_english = forbidden[1:-1, 1:-1], not passage.source.grammar
    between_words[..., SPACE] |= _clashes(words, is_english=is_english)
    for node, word in enumerate(words, 1):
        following = None if node in passage.sentence_starts else words[node]
        if _is_loose(word, following, passage.source.grammar):
            _forbid_loose_end(forbidden, passage, node)
        if not following:
            # A heading or a list's item ends with its line, and never runs on into a later one.
            if not word.mark and node in passage.line_starts:
                forbidden[node, node + 1 : -1, SPACE] = True
            continue
        if word.mark == DASH:
            forbidden[node, node + 1, SPACE] = True
        needs_next, is_needed = _needs(word, following, is_english=is_english)
        if needs_next:
            forbidden[node, node + 2 :] = True
        if is_needed:
            forbidden[:node, node + 1] = True
        if (needs_next or is_needed) and not word.mark:
            forbidden[node, node + 1, 1:] = True
    _forbid_mixed_fields(forbidden, passage)
    if any(passage.asks):
        asks = np.array(passage.asks)
        between_words[np.outer(asks, ~asks)] |= _DROPS_QUESTION_MARK
    return forbidden


def _clashes(words: list[Word], *, is_english: bool) -> Mask:
    """Return the jumps that double a word, run two numbers together, or break "a" and "an"."""
    numbering: dict[str, int] = {}
    keys = ("0" if is_number(word.text) else word.key[:40] for word in words)  # All numbers clash.
    kinds = np.array([numbering.setdefault(key, len(numbering)) for key in keys], np.int16)
    clashes: Mask = kinds[:, None] == kinds
    if is_english and "a" in numbering:
        clashes[kinds == numbering["a"]] |= [word.key[0] in "aeio" for word in words]
    if is_english and "an" in numbering:
        clashes[kinds == numbering["an"]] |= [word.text[0] in _CONSONANTS for word in words]
    for index in clashes.diagonal(1).nonzero()[0]:
        clashes[index, index + 1] = bool(words[index].after)  # The source's own may stand.
    return clashes


def _is_loose(word: Word, next_word: Word | None, grammar: Lexicon | None) -> bool:
    """Return whether the word leans on what follows, as "of", "the" and "Anna's" do."""
    following = next_word.text if next_word and not word.mark else ""
    if grammar:
        # A German or Dutch clause may end on a particle, an auxiliary or "nicht".
        return bool(following) and grammar.cannot_end_line(word.text)
    is_possessive = word.key.endswith(("'s", "s'"))
    return is_possessive or word.text in ("A", "I") or needs_following(word.text, following)


def _forbid_loose_end(forbidden: Mask, passage: Passage, node: int) -> None:
    """Only the source may put punctuation after a loose word."""
    word = passage.words[node - 1]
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
    if word.enclosures and any(
        is_short_quote(e) and e in following.enclosures for e in word.enclosures
    ):
        return True, True
    if word.mark or not is_english:
        return False, False
    key, next_key = word.key, following.key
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
    attaches = np.array([is_dangling(w.text) or w.key in _DAYS for w in passage.words])
    for field, other in combinations(fields, 2):
        values = slice(other.value, other.end)
        between_words[field.value - 1, values] = True
        between_words[field.value : field.end, values, SPACE] |= ~attaches[values]
    for field in fields[1:]:  # The first label may be a heading, and so the topic.
        forbidden[field.value, field.end + 1 :] = True
    for field, other in mixes_records(passage.words, fields):
        between_words[field.label : field.end, other.label : other.end] = True
