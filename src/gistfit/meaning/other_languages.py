"""A sentence's ties in another language than English, from that language's lists of words."""

from collections.abc import Iterator, Sequence

from gistfit.meaning.partners import is_one_amount
from gistfit.meaning.quantities import is_number
from gistfit.meaning.tie import Kind, Tie, needed_after, needed_before
from gistfit.text.languages import Lexicon
from gistfit.text.words import Word

_LONGEST_ENTRY = 5  # In words.


def lexicon_ties(words: Sequence[Word], lexicon: Lexicon) -> Iterator[Tie]:
    sentence = _Sentence(words, lexicon)
    for index, word in enumerate(words):
        yield from sentence.amounts(index)
        if word.text.startswith("¿"):
            yield needed_before("marker", index, len(words))
        if not sentence.is_in_idiom(index):
            yield from sentence.negations(index)
            yield from sentence.qualifiers(index)


class _Sentence:
    def __init__(self, words: Sequence[Word], lexicon: Lexicon) -> None:
        self._words, self._lexicon = words, lexicon
        self._parts = [lexicon.parts(word.text) for word in words]
        keys = [parts[0] for parts in self._parts]
        # For each word, the entries that could start there, each with its number of words.
        self._entries = [
            dict.fromkeys(parts[:2], 1)
            | {" ".join(keys[n : n + size]): size for size in range(_LONGEST_ENTRY, 0, -1)}
            for n, parts in enumerate(self._parts)
        ]

    def is_in_idiom(self, index: int) -> bool:
        starts = range(max(0, index - _LONGEST_ENTRY), index + 1)
        return any(start + self._size(start, self._lexicon.idioms) > index for start in starts)

    def amounts(self, index: int) -> Iterator[Tie]:
        """A number stays with its unit, its other groups of digits, and a bound before it."""
        words, key = self._words, self._parts[index][0]
        size = self._size(index, self._lexicon.bounds)
        if size and index + size < len(words) and is_number(words[index + size].text):
            yield from (
                needed_before("bound", n, index + size + 1) for n in range(index, index + size)
            )
        if index + 1 < len(words) and not words[index].mark:
            size = is_number(key) and self._size(index + 1, self._lexicon.units)
            for last in range(
                index + 1, index + 1 + (size or is_one_amount(key, self._parts[index + 1][0]))
            ):
                yield needed_after("partner", last, last - 1)
                yield needed_before("partner", last - 1, last + 1)

    def negations(self, index: int) -> Iterator[Tie]:
        lexicon, start = self._lexicon, self._clause_start(index)
        opened = [n for n in range(start, index) if self._size(n, lexicon.negations)]
        is_late = self._size(index, lexicon.late_negations)
        is_second = opened and self._size(index, lexicon.second_negations)
        # "Ne ... pas" needs its first half from the verb on. "Nicht" may deny any word before it.
        if is_late or (is_second and not self._is_completed(opened[-1], index)):
            yield needed_after("denial", index, opened[-1] if opened else start)
        is_opening = not index and self._size(0, lexicon.opening_negations)
        if is_late or is_opening or self._size(index, lexicon.negations):
            yield needed_before("denial", index, self._denial_end(index, bool(is_late)))
        if self._size(index, lexicon.privatives):
            yield needed_before("denial", index, self._phrase_end(index))

    def qualifiers(self, index: int) -> Iterator[Tie]:
        lexicon = self._lexicon
        kinds: dict[Kind, frozenset[str]] = {"doubt": lexicon.doubts, "term": lexicon.restrictives}
        for kind, entries in kinds.items():
            if not (size := self._size(index, entries)):
                continue
            end = self._clause_end(index) if kind == "doubt" else self._phrase_end(index)
            for place in range(index, index + size):
                yield needed_before(kind, place, end)
        is_if = self._size(index, lexicon.ifs) or (not index and self._size(0, lexicon.opening_ifs))
        for place in range(index, index + max(is_if, self._size(index, lexicon.exceptions))):
            start = self._clause_start(index - 1) if index else 0
            yield needed_before(
                "condition", place, self._clause_end(place) if index else len(self._words)
            )
            # Its first word or two may still name the topic.
            yield needed_after("condition", place, min(start + 2, index))

    def _size(self, index: int, entries: frozenset[str]) -> int:
        """Return the words in the longest of these entries that starts here, or 0."""
        sizes = self._entries[index]
        return 0 if entries.isdisjoint(sizes) else max(sizes[k] for k in sizes if k in entries)

    def _is_completed(self, opened: int, index: int) -> bool:
        halves = self._lexicon.late_negations | self._lexicon.second_negations
        return any(self._size(n, halves) for n in range(opened + 1, index))

    def _starts_clause(self, index: int) -> bool:
        return bool(self._words[index - 1].mark or self._size(index, self._lexicon.clause_openers))

    def _clause_start(self, index: int) -> int:
        return next((n for n in range(index, 0, -1) if self._starts_clause(n)), 0)

    def _clause_end(self, index: int) -> int:
        """Return where a clause ends. It goes on into one that is its object: "not true, that"."""
        starts = [n for n in range(index + 1, len(self._words)) if self._starts_clause(n)]
        goes_on = [bool(self._size(n, self._lexicon.complementizers)) for n in starts]
        for number, start in enumerate(starts):
            if not any(goes_on[number : number + 2]):  # An aside may come before that clause.
                return start
        return len(self._words)

    def _denial_end(self, index: int, is_late: bool) -> int:
        """Return where a denial ends. It reaches over an aside if what it denies is yet to come."""
        end, lexicon = self._clause_end(index), self._lexicon
        parts = (n for n in range(end, len(self._words)) if n == end or self._words[n - 1].mark)
        stop = next((n for n in parts if self._size(n, lexicon.clause_openers)), len(self._words))
        is_bare = end == index + 1  # "Never, in twenty years, have we"
        has_object = any(self._size(n, lexicon.complementizers) for n in range(index, end))
        has_aside = sum(bool(word.mark) for word in self._words[index : stop - 1]) > 1
        is_subject = not index  # "None of the keys, which we found, fits"
        is_open = (is_bare and not is_late) or (has_aside and (is_bare or has_object or is_subject))
        return stop if is_open else end

    def _phrase_end(self, index: int) -> int:
        """Return the place after the first content word that follows."""
        places = range(index + 1, self._clause_end(index))
        content = [n for n in places if not self._lexicon.cannot_end_line(self._words[n].text)]
        return content[0] + 1 if content else places.stop
