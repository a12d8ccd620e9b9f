"""How X and Mastodon count a post."""

import json
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from gistfit.limits.measures import count_graphemes
from gistfit.text.patterns import on_first_use

LINK_LENGTH = 23
_LONGEST_LINK, _LONGEST_LABEL, _LONGEST_EMOJI = 4096, 63, 14

_LATIN = r"a-z0-9\xc0-\xd6\xd8-\xf6\xf8-\u024f\u0300-\u036f\u1e00-\u1eff"
_HOST = on_first_use(
    rf"""(?<![a-z0-9@＠$\#＃])
    (?: (?P<scheme>https?://) (?P<host>[\w-]++(?:\.[\w-]++)++)
      | (?<![{_LATIN}_/-]) (?<!^\.) (?<![\x00-\x7f]\.)
        (?P<bare>[{_LATIN}][{_LATIN}_-]*+(?:\.[{_LATIN}_-]++)++) )""",
    re.VERBOSE | re.IGNORECASE,
)
_DOMAIN = on_first_use(r"[a-z0-9-]++(?![@+])|[^\W\x00-\x7f]+", re.IGNORECASE)
_IN_PATH = rf"[{_LATIN}\u0400-\u04ff!*';:=+,.$/%#\[\]\u2013_~@|&-]"
_BRACKETED = rf"\((?:{_IN_PATH}++|\({_IN_PATH}++\))++\)"
_AFTER_HOST = on_first_use(
    rf"""(?::[0-9]+)?
    (?P<path>/ (?:{_IN_PATH}|{_BRACKETED})* (?<=[{_LATIN}\u0400-\u04ff=_\#/+)-]) )?
    (?:\? [a-z0-9!?*'@();:&=+$/%\#\[\]_.,~|-]* [a-z0-9_&=\#/-] )?""",
    re.VERBOSE | re.IGNORECASE,
)
_LIGHT = on_first_use(r"[\x00-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")
_MAY_OPEN_EMOJI = on_first_use(r"[^\x00-\u2038]|.(?=[\ufe0f\u20e3])")
_REMOTE_MENTION = re.compile(r"(?<![=/\w])(@\w++(?:[.-]++\w++)*+)@\w++(?:[.-]++\w++)*+")


def count_x(text: str) -> int:
    parts = list(_between_links(unicodedata.normalize("NFC", text), needs_scheme=False))
    return sum(map(_weight, parts)) + LINK_LENGTH * (len(parts) - 1)


def count_mastodon(text: str, link_length: int = LINK_LENGTH) -> int:
    parts = [_REMOTE_MENTION.sub(r"\1", part) for part in _between_links(text, needs_scheme=True)]
    return sum(map(count_graphemes, parts)) + link_length * (len(parts) - 1)


def _between_links(text: str, needs_scheme: bool) -> Iterator[str]:
    done = place = 0
    while match := _HOST().search(text, place):
        place = match.end()
        host_end = _host_end(text, *match.span("host" if match["scheme"] else "bare"))
        if host_end and (match["scheme"] or not needs_scheme):
            rest = _AFTER_HOST().match(text, host_end, match.start() + _LONGEST_LINK)
            yield text[done : match.start()]
            # A bare host takes its port and query only along with a path.
            done = place = rest.end() if rest and (match["scheme"] or rest["path"]) else host_end
    yield text[done:]


def _host_end(text: str, start: int, end: int) -> int:
    """Where the last top-level domain in a run of labels ends, or 0 if it has none."""
    labels = text[start:end].split(".")
    while len(labels) > 1:
        end -= len(labels.pop()) + 1
        found = _DOMAIN().match(text, end + 1)
        domain = found[0].lower() if found else ""
        is_known = domain in _tables()["domains"] or domain.startswith("xn--")
        if is_known and "_" not in labels[-1] and all(map(_is_label, labels)):
            return end + 1 + len(domain)
    return 0


def _is_label(label: str) -> bool:
    return len(label) <= _LONGEST_LABEL and label == label.strip("-_")


def _weight(text: str) -> int:
    weight = done = 0
    while opening := _MAY_OPEN_EMOJI().search(text, done):
        start = opening.start()
        ends = range(min(start + _LONGEST_EMOJI, len(text)), start + 1, -1)
        end = next((end for end in ends if text[start:end] in _tables()["emoji"]), 0)
        weight += _letter_weight(text[done:start]) + (2 if end else _letter_weight(text[start]))
        done = end or start + 1
    return weight + _letter_weight(text[done:])


def _letter_weight(text: str) -> int:
    return len(text) if text.isascii() else 2 * len(text) - len(_LIGHT().findall(text))


@cache
def _tables() -> dict[str, frozenset[str]]:
    """The top-level domains and emoji that X's reference library knows."""
    tables = json.loads(Path(__file__).with_name("x_tables.json").read_bytes())
    return {name: frozenset(entries.split()) for name, entries in tables.items()}
