"""The terms of a claim: an offer keeps what limits it, and "all" keeps its "except"."""

import re
from collections.abc import Iterator, Sequence

from gistfit.meaning.governors import clause_end
from gistfit.meaning.quantities import is_number
from gistfit.meaning.tie import Tie, needed_after, needed_before
from gistfit.text.function_words import word_set
from gistfit.text.patterns import on_first_use
from gistfit.text.words import Word

# These match a word between its neighbours, with "0" for any number. A search is several times as
# quick if every choice opens with the "<".
_OFFER = re.compile(
    r"<free>(?! (?:software|of|from|and|to|time|speech|trade|press|market|will|kick|agent|fall)\b)"
    r"|<(?<=0 <)(?:off|cashback|interest|apr)>"
    r"|<(?:get|save|earn|receive|win|claim)> (?:0|up)\b|<half> price|<half-price>"
    r"|<(?:discount(?:ed)?|refund(?:s|ed|able)?|complimentary|unlimited|valid|eligible|allowed"
    r"|permitted|guaranteed|voucher|bonus)>"
)
_NO_OFFER = re.compile(
    r"(?:feel|walk\w*|set|br[eo]a?ke?|gluten|sugar|dairy|alcohol|smoke|fat|hands) <free>"
)
_TERM = re.compile(
    r"<(?:when|if|unless|once|provided|providing|subject|only|selected|participating)>"
    r"|<(?:over|above|under)> 0|<(?:first)> (?:orders?|purchase|month|year|booking|visit|box|0)"
    r"|<new> (?:customers?|members?|users?|subscribers?)|<while> (?:stocks?|supplies)"
    r"|<(?<=for <)(?:members|students|subscribers|residents|seniors|children|staff|guests)>"
    r"|<(?:minimum|min\.?)> (?:spend|order|purchase)"
    r"|<(?<=with <)(?:code|purchase|any|every|orders?)>|<(?<=for <)0> (?:day|week|month|year)s?$"
    r"|<paying> adult|<(?:contract|subscription)>"
)
_EARLY_TERM = re.compile(
    r"<(?:members|students|subscribers|residents|seniors|kids|children)> (?:get|save|eat|go|enjoy)"
    r"|<(?:(?<=buy <)|(?<=spend <))(?:0|one|two)>|<(?:buy|spend)> (?:0|one|two)"
    r"|<get> one|<(?<=get <)one>|<first> 0|<(?<=first <)0>|<new> (?:customers|members|users)"
)
_LOWEST_PRICE = re.compile(r"from [$£€]\d(?!.* to\b)", re.IGNORECASE)
_EXCEPTION = re.compile(
    r"<(?:except|excluding|excludes|excl\.?)>|<(?:apart|aside)> from|<other> than|<but> not"
)
_UNIVERSAL = word_set(
    """all always any anyone anything anywhere closed daily each entire every everyone everything
    everywhere open sitewide storewide whole"""
)
_OPENING_OFFER = re.compile(
    r"[^.!?\n]{0,80}?(?:\d%? off\b|\bsave (?:up to )?[$£€]?\d|\bhalf[ -]price"
    r"|\bfree (?:delivery|shipping|entry|trial|gift|returns|parking))",
    re.IGNORECASE,
)
_SMALL_PRINT = on_first_use(
    r"""(?<=[.!*]\s)(?:(?:offer[ ])?(?:valid|applies|available)[ ](?:to|for|on)[ ])?
    (?P<terms> (?:[\w-]+[ ]){1,3}only | orders[ ](?:over|above)[ ]\S*\d
      | (?:excludes|excluding|excl\.|not[ ]valid[ ](?:on|with))(?:[ ][\w-]+){1,5}
      | min(?:imum|\.)?[ ](?:spend|order|purchase)[ ](?:of[ ])?\S*\d )(?=[.!,]|$)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_MOST_EARLY = 4  # The words of "buy one get one".
_AMOUNT_REACH = 5  # A number this few words after a term is the term's own: "when you spend £100".


def small_print(text: str) -> list[str]:
    """Return the terms that stand in sentences of their own, in a text that opens with an offer."""
    if not (offer := _OPENING_OFFER.match(text)):
        return []
    return [found["terms"] for found in _SMALL_PRINT().finditer(text, offer.end())]


def term_ties(words: Sequence[Word]) -> Iterator[Tie]:
    keys = ["0" if is_number(word.text) else word.key for word in words]
    offer: int | None = None
    universal: int | None = None
    early: list[int] = []  # A term may come first, as in "members get free parking".
    for index, (before, key, after) in enumerate(zip(["", *keys], keys, [*keys[1:], ""])):  # noqa: B905
        context = f"{before} <{key}> {after}"
        if _EXCEPTION.search(context):
            # "Sale items" alone would say the opposite of "except sale items".
            yield needed_before("term", index, clause_end(words, index))
            claims = [start for start in (offer, universal) if start is not None]
            yield from _limited(words, keys, index, min(claims)) if claims else ()
        elif offer is not None and _TERM.search(context):
            yield from _limited(words, keys, index, offer)
        elif offer is None and _OFFER.search(context) and not _NO_OFFER.match(context):
            offer = index - (before == "0")
            yield from (needed_before("term", term, index + 1) for term in early[-_MOST_EARLY:])
        elif offer is None and _EARLY_TERM.search(context):
            early.append(index)
        elif key in _UNIVERSAL:
            universal = index
        if key == "from" and _is_lowest_price(words, index):
            yield needed_before("bound", index, index + 2)
        if words[index].mark == ";" or after == "but":
            early = []
            offer = universal = offer if keys[index + 2 : index + 3] == ["not"] else None


def _is_lowest_price(words: Sequence[Word], index: int) -> bool:
    """Whether this is the "from" of "flights from £29", and not of "rose from £29 to £35"."""
    said = " ".join(word.text for word in words[index : index + 4])
    return bool(_LOWEST_PRICE.match(said))


def _limited(words: Sequence[Word], keys: list[str], term: int, claim: int) -> Iterator[Tie]:
    """The claim needs its term, and the term needs its amount."""
    yield needed_after("term", term, claim)
    end = min(clause_end(words, term), term + _AMOUNT_REACH)
    if "0" in keys[term + 1 : end] and not words[term].mark:
        yield needed_after("term", keys.index("0", term + 1), term)
