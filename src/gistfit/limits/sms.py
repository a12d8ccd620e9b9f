"""How an SMS is encoded, counted and parted."""

import re

from gistfit.limits.measures import count_utf16, graphemes

_EXTENSION = r"\f^{}\\\[\]~|€"
_COSTS_TWO = re.compile(f"[{_EXTENSION}]")
_FORCES_UCS2 = re.compile(rf"[^\n\r -_a-z{_EXTENSION}£¥¤§¡¿ÄÅÆÇÉÑÖØÜßàäåæèéìñòöøùüΓΔΘΛΞΠΣΦΨΩ]")
_LOOK_ALIKES = {
    "'": "‘’‚‛′´`ʼ‹›",
    '"': "“”„‟″«»",
    "-": "‐‑‒–—―−•·",
    "...": "…",
    "/": "⁄∕",
    "x": "×",
    " ": "\t\xa0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
    "": "\xad\u200b\u2060\ufeff",
}
_TO_GSM = str.maketrans({each: new for new, old in _LOOK_ALIKES.items() for each in old})
# The room in a message of one part, and in each part of a longer one.
_ROOM = {"GSM-7": (160, 153), "UCS-2": (70, 67)}
_NEVER_FITS = 100_000


def encoding_of(text: str) -> str:
    return "UCS-2" if _FORCES_UCS2.search(text) else "GSM-7"


def to_gsm(text: str) -> str:
    """Swap look-alike punctuation, if that is all that stands between the text and GSM-7."""
    swapped = text.translate(_TO_GSM)
    return swapped if encoding_of(swapped) == "GSM-7" else text


def count_sms(text: str) -> int:
    """Septets, or UTF-16 units if the text needs UCS-2."""
    return count_utf16(text) if encoding_of(text) == "UCS-2" else _septets(text)


def count_as_gsm(text: str) -> int:
    """For a search that must stay in GSM-7: any other character is priced out."""
    return _septets(text) + _NEVER_FITS * (encoding_of(text) == "UCS-2")


def count_parts(text: str) -> int:
    """No part ends inside an escape pair or a grapheme, so dividing would undercount."""
    encoding = encoding_of(text)
    whole, each = _ROOM[encoding]
    if count_sms(text) <= whole:
        return 1
    sizes = map(_septets, text) if encoding == "GSM-7" else map(count_utf16, graphemes(text))
    parts, used = 1, 0
    for size in sizes:
        if used and used + size > each:
            parts, used = parts + 1, 0
        spilt, last = divmod(used + size - 1, each)  # Only a giant grapheme spills.
        parts, used = parts + spilt, last + 1
    return parts


def capacity(parts: int, encoding: str = "GSM-7") -> int:
    whole, each = _ROOM[encoding]
    return whole if parts == 1 else parts * each


def parts_for(septets: int) -> int:
    whole, each = _ROOM["GSM-7"]
    return 1 if septets <= whole else -(-septets // each)


def describe(text: str) -> str:
    """The encoding, the parts, and the character that forced UCS-2."""
    parts = count_parts(text)
    sent = f"sent as {encoding_of(text)} in {parts} part{'s' * (parts > 1)}"
    # Of several, name one that no swap would mend.
    forcing = _FORCES_UCS2.search(text.translate(_TO_GSM)) or _FORCES_UCS2.search(text)
    return f"{sent}, because of {forcing[0]!r} (U+{ord(forcing[0]):04X})" if forcing else sent


def _septets(text: str) -> int:
    return len(text) + len(_COSTS_TWO.findall(text))
