"""Numbers and their units, in a form that compares equal however they are spelt."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_SPELLINGS = {
    "percent": r"%|percent|per cent|pct",
    "hundred": r"hundred",
    "thousand": r"thousand|k",
    "million": r"million|mln|mn",
    "billion": r"billion|bn|bln",
    "trillion": r"trillion",
    "dollar": r"\$|dollars?|usd",
    "pound": r"£|pounds?|gbp|lbs?",
    "euro": r"€|euros?|eur",
    "cent": r"cents?",
    "am": r"a\.?m\.?",
    "pm": r"p\.?m\.?",
    "second": r"seconds?|secs?",
    "minute": r"minutes?|mins?",
    "hour": r"hours?|hrs?|h",
    "day": r"days?",
    "week": r"weeks?|wks?",
    "month": r"months?",
    "year": r"years?|yrs?",
    "mile": r"miles?|mi",
    "kilometre": r"kilomet(?:re|er)s?|km",
    "metre": r"met(?:re|er)s?|m",
    "foot": r"feet|foot|ft\.?",
    "inch": r"inch(?:es)?",
    "kilogram": r"kilo(?:gram)?s?|kg",
    "gram": r"grams?|g",
    "litre": r"lit(?:re|er)s?",
    "ounce": r"ounces?|oz",
    "knot": r"knots?|kts?",
    "degree": r"degrees?|°[cf]?",
}
# Each of these has one spelling.
_SYMBOLS = r"[kmgt]i?b|[kmg]?(?:hz|wh?)|[cmn]m|[mµμ][gl]|mcg|[ck]?m[²³]"
_SYMBOLS += r"|mph|km/h|[fqrt]ps|rpm|iops|[kmg]bps"
UNIT = re.compile("|".join([_SYMBOLS, *_SPELLINGS.values()]))
SCALES = frozenset("percent hundred thousand million billion trillion".split())

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_TEENS = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"{_SMALL} {_TEENS}".split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SPELT = "|".join(_VALUES)
_QUANTITY = re.compile(
    rf"""(?:(?P<currency>[$£€])\s?)?
    (?: (?P<digits>\d+(?:[.,]\d+)*) | \b(?P<spelt>(?:{_SPELT})(?:-(?:{_SPELT}))?)\b )
    (?: [\s-]?(?P<first>{UNIT.pattern.replace(" ", "[ ]")})(?![^\W_])
        (?: \s(?P<second>dollars?|pounds?|euros?|years?|miles?)\b )? )?""",
    re.VERBOSE | re.IGNORECASE,
)
_THOUSANDS_COMMA = re.compile(r",(?=\d{3}\b)")


class Quantity(NamedTuple):
    text: str
    number: str
    units: frozenset[str]
    is_spelt: bool


def is_number(word: str) -> bool:
    return word.lstrip("$£€¥-+~")[:1].isdigit()


def find_quantities(text: str) -> Iterator[Quantity]:
    for match in _QUANTITY.finditer(text):
        if match["digits"]:
            number = _THOUSANDS_COMMA.sub("", match["digits"])
        else:
            number = str(sum(_VALUES.get(part, 0) for part in match["spelt"].lower().split("-")))
        units = {_unit(part) for part in match.group("currency", "first", "second") if part}
        if match["currency"] and "metre" in units:  # As in "$5m".
            units = units - {"metre"} | {"million"}
        yield Quantity(match[0], number, frozenset(units), not match["digits"])


@lru_cache(maxsize=256)
def _unit(spelling: str) -> str:
    key = spelling.lower()
    return next((name for name, each in _SPELLINGS.items() if re.fullmatch(each, key)), key)
