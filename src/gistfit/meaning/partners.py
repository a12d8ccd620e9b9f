"""Words that come in pairs: a number and its unit, or "between" and its "and"."""

from collections.abc import Iterator, Sequence

from gistfit.meaning.governors import clause_end
from gistfit.meaning.quantities import UNIT, is_number
from gistfit.meaning.tie import Tie, needed_after, needed_before
from gistfit.text.function_words import negates_verb, word_set
from gistfit.text.placeholders import is_placeholder
from gistfit.text.words import Word

# A kept word needs the first of its partners that follows it: "only printed when asked".
_PARTNERS = {
    "the only": (),
    "only": ("after", "before", "if", "once", "until", "when", "while"),
    "not only": ("but",),
    "not": ("before", "unless", "until", "without"),
    "either": ("or",),
    "between": ("and",),
}
# Where a sentence sets two of these against each other, each narrows the word after it.
_CONTRASTS = [
    word_set(group)
    for group in """northbound southbound eastbound westbound, inbound outbound, incoming outgoing,
    indoor outdoor, internal external, domestic international, upper lower, front rear, left right,
    morning afternoon evening, weekday weekend, adult child, junior senior, male female,
    new existing, public private, full-time part-time, hot cold, paid unpaid""".split(",")
]
_CONDITIONS = ("after", "before", "if", "once", "unless", "until", "when", "while")


def partner_ties(words: Sequence[Word]) -> Iterator[Tie]:
    keys = ["not" if negates_verb(word.text) else word.key for word in words]
    named = map(frozenset(keys).intersection, _CONTRASTS)
    contrasted = {key for both in named if len(both) > 1 for key in both}
    for index, (word, key) in enumerate(zip(words, keys[:-1], strict=False)):
        following = "" if word.mark else keys[index + 1]
        is_amount = is_one_amount(key, following)
        if is_amount or (following in ("per", "off") and is_number(key)):
            yield needed_after("partner", index + 1, index)
        if is_amount or (key in contrasted and following not in ("", "and", "or")):
            yield needed_before("partner", index, index + 2)
        if partners := _PARTNERS.get(f"{keys[index - 1]} {key}", _PARTNERS.get(key)):
            end = clause_end(words, index) if key == "not" else len(words)
            places = [place for place in range(index + 1, end) if keys[place] in partners]
            yield from _paired(words, index, places[0]) if places else ()


def placeholder_ties(words: Sequence[Word]) -> Iterator[Tie]:
    """Nobody knows what a placeholder will say, so it stays if any word of its sentence does."""
    for index, word in enumerate(words):
        if is_placeholder(word.text):
            yield needed_before("placeholder", index, len(words))
            yield needed_after("placeholder", index, 0)


def _paired(words: Sequence[Word], first: int, partner: int) -> Iterator[Tie]:
    yield needed_after("partner", partner, first)
    if words[partner].key in _CONDITIONS:
        # Neither half of "only free after six" or "not open until it is tested" stands alone.
        yield needed_before("partner", first, partner)
        yield needed_before("partner", partner, clause_end(words, partner))


def is_one_amount(key: str, following: str) -> bool:
    """Whether two words are as "15 minutes", "0800 123", "$ 4" or "per cent"."""
    if is_number(key):
        return bool(UNIT.fullmatch(following)) or is_number(following)
    return (key in ("$", "£", "€") and is_number(following)) or (key, following) == ("per", "cent")
