"""Where X and Mastodon see a link. Both use twitter-text's hosts; Mastodon widens the rest."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gistfit.text.patterns import on_first_use

_LONGEST_LINK, _LONGEST_LABEL, _LONGEST_DOMAIN, _LONGEST_SLUG = 4096, 63, 24, 40
_FLAGS = re.VERBOSE | re.IGNORECASE

LATIN_ACCENTS = (
    r"\xc0-\xd6\xd8-\xf6\xf8-\u024f\u0253\u0254\u0256\u0257\u0259\u025b\u0263\u0268\u026f\u0272"
    r"\u0289\u028b\u02bb\u0300-\u036f\u1e00-\u1eff"
)
_LATIN = rf"a-z0-9{LATIN_ACCENTS}"
# A host's name may hold anything but ASCII punctuation, spaces and marks of direction.
_IN_HOST = (
    r"[^\x00-,./:-@\[-^`{-\x7f\s\u061c\u180e\u200e\u200f\u202a-\u202e\u2066-\u2069"
    r"\ufeff\ufffe\uffff]"
)
_DOT_IN_HOST = re.compile(r"\.\S")  # Every link has one, and it is far quicker to look for.
_PUNYCODE = re.compile(r"xn--[a-z0-9-]+", re.IGNORECASE)
_RUNS_ON = re.compile(r"[a-zA-Z0-9@+-]")
_SHORT_LINK = re.compile(r"https?://t\.co/([a-z0-9]+)", re.IGNORECASE)


class Grammar(NamedTuple):
    """The patterns of a link's scheme and host, and of what may follow them."""

    host: Callable[[], re.Pattern[str]]
    rest: Callable[[], re.Pattern[str]]
    needs_scheme: bool


def _host(schemes: str) -> Callable[[], re.Pattern[str]]:
    """Return the pattern of the labels before the top-level domain, each with its dot."""
    return on_first_use(
        rf"""(?<![a-z0-9@＠$\#＃\ufeff\ufffe\uffff])
        (?: (?P<scheme>(?:{schemes})://) (?P<host>(?:{_IN_HOST}++\.(?={_IN_HOST}))++)
          | (?<![{_LATIN}_/-]) (?<!^\.) (?<![\x00-\x7f]\.)
            (?P<bare>(?=[{_LATIN}])(?:[{_LATIN}_-]++\.(?={_IN_HOST}))++) )""",
        _FLAGS,
    )


def _bracketed(inside: str) -> str:
    return rf"\((?!\)){inside}*+(?:\({inside}++\){inside}*+)?\)"


def _rest(in_path: str, ends_path: str, in_query: str = "") -> Callable[[], re.Pattern[str]]:
    """Return the pattern of a port, path and query.

    On both services, brackets may end a path only if they hold what X allows in one.
    """
    ending = f"{ends_path}|{_bracketed(_IN_X_PATH)}"
    return on_first_use(
        rf"""(?::[0-9]+)?
        (?P<path>/ (?:(?:{in_path}|{_bracketed(in_path)})* (?:{ending}))? )?
        (?:\? [a-z0-9!?*'@();:&=+$/%\#\[\]_.,~|{in_query}-]*
              (?!\^)[a-z0-9_&=\#/{in_query}-] )?""",
        _FLAGS,
    )


_IN_X_PATH = rf"[{_LATIN}\u0400-\u04ff!*';:=+,.$/%\#\[\]\u2013_~@|&-]"
X = Grammar(
    _host("https?"), _rest(_IN_X_PATH, rf"[{_LATIN}\u0400-\u04ff=_\#/+-]"), needs_scheme=False
)
MASTODON = Grammar(
    _host("https?|dat|dweb|ipfs|ipns|ssb|gopher|gemini"),
    _rest(
        in_path=r"[^\s<>()?]",
        ends_path=r"""[^\s<>()?!*"'「」;:=,.$%\[\]~&|@]""",
        in_query=r"^\xa0-\ud7ff\ue000-\ufdcf\ufdf0-\uffef\U00010000-\U0010fffd",
    ),
    needs_scheme=True,
)


def between_links(text: str, grammar: Grammar) -> Iterator[str]:
    """Yield the runs of text around the links, which are one more than the links."""
    done = place = 0
    may_have_links = _DOT_IN_HOST.search(text)
    while may_have_links and (found := grammar.host().search(text, place)):
        start, place, scheme = *found.span(), found["scheme"]
        host_end = _host_end(text, *found.span("host" if scheme else "bare"))
        if not (rest := host_end and grammar.rest().match(text, host_end)):
            continue
        place = rest.end()
        # A bare host takes its port and query only along with a path.
        end = place if scheme or rest["path"] else host_end
        if not scheme and "_" in text[start:host_end]:
            start = text.rindex("_", start, host_end) + 1
        if short := _SHORT_LINK.match(text, start, end):
            end = short.end()  # X's own links end with their slug.
        is_too_long = end - start > _LONGEST_LINK or (short and len(short[1]) > _LONGEST_SLUG)
        if not is_too_long and (scheme or not grammar.needs_scheme):
            yield text[done:start]
            done = end
    yield text[done:]


def _host_end(text: str, start: int, end: int) -> int:
    """Return where the last top-level domain after one of these labels ends, or 0."""
    host_end = 0
    for label in text[start : end - 1].split("."):
        if len(label) > _LONGEST_LABEL or label != label.strip("-_"):
            break
        start += len(label) + 1
        if "_" not in label:  # Only a subdomain may have one.
            host_end = _domain_end(text, start) or host_end
    return host_end


def _domain_end(text: str, start: int) -> int:
    """Return where the top-level domain at `start` ends, or 0. Another script may run on."""
    for end in range(min(start + _LONGEST_DOMAIN, len(text)), start + 1, -1):
        if text[start:end].lower() in x_tables()["domains"] and not _RUNS_ON.match(text, end):
            return end
    return found.end() if (found := _PUNYCODE.match(text, start)) else 0


@cache
def x_tables() -> dict[str, frozenset[str]]:
    """Return the top-level domains and emoji that X's reference library knows."""
    tables = json.loads(Path(__file__).with_name("x_tables.json").read_bytes())
    return {name: frozenset(entries.split()) for name, entries in tables.items()}
