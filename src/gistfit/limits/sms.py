"""How an SMS is encoded, counted and parted."""

import re
from unicodedata import normalize

from gistfit.limits.measures import count_utf16, graphemes
from gistfit.text.patterns import on_first_use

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
# A symbol is spelt out sooner than let it halve the message. A name keeps its letters.
_SYMBOLS = {
    "°C": "C", "°F": "F", "℃": "C", "℉": "F", "°": " deg", "µg": "mcg", "μg": "mcg", "µ": "u",
    "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "±": "+/-", "÷": "/", "‰": " per mille",
    "½": " 1/2", "¼": " 1/4", "¾": " 3/4", "⅓": " 1/3", "⅔": " 2/3",
    "→": "->", "⇒": "=>", "➡": "->", "←": "<-", "↔": "<->", "↑": " up ", "↓": " down ",
    "©": "(c)", "®": "", "™": "", "№": "No.", "¢": "c", "₹": "INR ", "₩": "KRW ", "₽": "RUB ",
    "₺": "TRY ", "₪": "ILS ", "₱": "PHP ", "฿": "THB ", "₴": "UAH ", "₫": "VND ", "₦": "NGN ",
    "❤": "<3", "👍": " (+1) ", "👎": " (-1) ", "✅": " (OK) ",
    "🔴": " (red) ", "🟠": " (orange) ", "🟡": " (yellow) ", "🟢": " (green) ",
    **dict.fromkeys("❌❎✖✗✘🚫⛔", " (no) "), **dict.fromkeys("⭐★", "*"),
}  # fmt: skip
_SYMBOL = on_first_use("|".join(map(re.escape, _SYMBOLS)))
_POWER, _INDEX = re.compile("[⁰¹²³⁴-⁹⁺⁻]+"), re.compile("[₀-₉]+")
_EMOJI = on_first_use(
    "[\u231a-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\ufe0f\u20e3\u200d]"
)
_SPARE_SPACE = re.compile(r"(?<![^\s])[ ]+|[ ]+(?=[.,!?]+(?!\S)|\n|\Z)")
_TO_GSM = str.maketrans({each: new for new, old in _LOOK_ALIKES.items() for each in old})
# The room in a message of one part, and in each part of a longer one.
_ROOM = {"GSM-7": (160, 153), "UCS-2": (70, 67)}
_NEVER_FITS = 100_000


def encoding_of(text: str) -> str:
    return "UCS-2" if _FORCES_UCS2.search(text) else "GSM-7"


def to_gsm(text: str) -> str:
    """Swap look-alike marks, respell symbols and drop emoji, if the text is then all GSM-7."""
    swapped = text.translate(_TO_GSM)
    if encoding_of(swapped) == "UCS-2":
        # A search prices each word with the space before it.
        swapped = " " * text.startswith(" ") + _SPARE_SPACE.sub("", _respelt(swapped)) or text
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
    forcing = _FORCES_UCS2.search(_respelt(text.translate(_TO_GSM))) or _FORCES_UCS2.search(text)
    return f"{sent}, because of {forcing[0]!r} (U+{ord(forcing[0]):04X})" if forcing else sent


def _respelt(text: str) -> str:
    text = _POWER.sub(lambda power: "^" + normalize("NFKC", power[0]).replace("−", "-"), text)
    text = _INDEX.sub(lambda index: normalize("NFKC", index[0]), text)
    return _EMOJI().sub(" ", _SYMBOL().sub(lambda symbol: _SYMBOLS[symbol[0]], text))


def _septets(text: str) -> int:
    return len(text) + len(_COSTS_TWO.findall(text))
