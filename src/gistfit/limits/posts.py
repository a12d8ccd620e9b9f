"""How social networks count a post."""

import re
import unicodedata

from gistfit.limits.links import LATIN_ACCENTS, MASTODON, X, between_links, x_tables
from gistfit.limits.measures import count_bytes, count_graphemes, count_utf16, graphemes
from gistfit.text.patterns import on_first_use

LINK_LENGTH = 23
_LONGEST_EMOJI, _LONGEST_SERVER = 14, 253

_LIGHT = on_first_use(r"[\x00-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")
_MAY_OPEN_EMOJI = on_first_use(r"[^\x00-\u2038]|.(?=[\ufe0f\u20e3])")
_MENTION = on_first_use(
    r"(?<![=/\w])@[A-Za-z0-9_]++(?:[.-]++[A-Za-z0-9_]++)*+(?P<server>@\w++(?:[.-]++\w++)*+)"
    rf"(?![@＠{LATIN_ACCENTS}]|://)"
)
_EMOJI = on_first_use(
    r"[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u2bff\u3030\u303d\u3297\u3299\u20e3\ufe0f"
    r"\U0001f000-\U0001faff]"
)
_HASHTAG = re.compile(r"(?<![&/])#(?=\w*?[^\W\d])\w++")
_HANDLE = re.compile(r"(?<![\w/])@\w")


def count_x(text: str) -> int:
    parts = list(between_links(unicodedata.normalize("NFC", text), X))
    return sum(map(_weight, parts)) + LINK_LENGTH * (len(parts) - 1)


def count_mastodon(text: str, link_length: int = LINK_LENGTH) -> int:
    parts = [_MENTION().sub(_without_server, part) for part in between_links(text, MASTODON)]
    return sum(map(count_graphemes, parts)) + link_length * (len(parts) - 1)


def count_threads(text: str) -> int:
    """An emoji counts its UTF-8 bytes. The owner does not say what a character is."""
    return sum((count_bytes if _EMOJI().search(g) else count_utf16)(g) for g in graphemes(text))


def count_hashtags(text: str) -> int:
    return len(_HASHTAG.findall(text))


def count_mentions(text: str) -> int:
    return len(_HANDLE.findall(text))


def count_links(text: str) -> int:
    """A bare domain counts, as it does on X."""
    return sum(1 for _ in between_links(text, X)) - 1


def _without_server(mention: re.Match[str]) -> str:
    server = mention["server"]
    return mention[0] if len(server) > len("@") + _LONGEST_SERVER else mention[0][: -len(server)]


def _weight(text: str) -> int:
    if text.isascii():
        return len(text)
    weight = done = 0
    while opening := _MAY_OPEN_EMOJI().search(text, done):
        start = opening.start()
        ends = range(min(start + _LONGEST_EMOJI, len(text)), start + 1, -1)
        end = next((end for end in ends if text[start:end] in x_tables()["emoji"]), 0)
        weight += _letter_weight(text[done:start]) + (2 if end else _letter_weight(text[start]))
        done = end or start + 1
    return weight + _letter_weight(text[done:])


def _letter_weight(text: str) -> int:
    return len(text) if text.isascii() else 2 * len(text) - len(_LIGHT().findall(text))
