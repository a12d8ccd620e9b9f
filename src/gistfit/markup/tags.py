"""Which angle brackets are HTML, and which are generics, placeholders or talk about HTML."""

import re
from collections.abc import Iterator


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


BLOCKS = _names(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup html legend li main menu "
    "nav ol p pre section summary table tbody td tfoot th thead tr ul"
)
RAW_TEXT = _names("script style")
_KNOWN = BLOCKS | _names(
    "a abbr audio b big br button cite code del em font head hr i iframe img input ins kbd label "
    "link mark math meta noscript q rp rt ruby s script select small span strike strong style "
    "sub sup svg template time title tt u video wbr"
)
# Tags even when bare and never closed. Others, like <address>, are then likelier placeholders.
_OFTEN_UNCLOSED = _names(
    "b blockquote body br center dd div dl dt em font h1 h2 h3 h4 h5 h6 head hr html i li ol p "
    "rb rp rt script span strong style table tbody td th thead tr u ul wbr"
)

CODE_SPAN = r"(?<![\w`])(?P<ticks>``?)[^`\n]+(?P=ticks)"
_NAME = r"[A-Za-z][A-Za-z0-9]*(?:[:-][A-Za-z0-9]+)*"
# A quoted value may hold angle brackets; the second branch is for unbalanced quotes. Scans that
# overlap are each in a different state of quoting, so there are at most three: the time is linear.
_ATTRIBUTES = r"""[^<>"']*(?:(?:"[^"]*"|'[^']*')[^<>"']*)*|[^<>]*"""
_MARKUP = (
    rf"<(?P<closing>/?)(?P<name>{_NAME})(?=[\s>]|/>)(?P<attributes>{_ATTRIBUTES})>"
    r"|<!--|<(?i:!doctype|!\[if|!\[endif|\?xml)[^<>]*>"
)
_ANYWHERE = re.compile(_MARKUP)
_OUTSIDE_CODE = re.compile(f"{_MARKUP}|{CODE_SPAN}")
_CLOSING = re.compile(rf"</({_NAME})\s*>")
_ASSIGNMENT = re.compile(r"""\A\s+[\w:-]+\s*=|=\s*["']|\A\s+hidden(?:\s*\Z|\s+[\w-]+=)""")
_BEFORE_MENTION = re.compile(r"\b(?:an?|the) \Z", re.IGNORECASE)
_IN_A_PHRASE = re.compile(r"[a-z]  [a-z]")
_AFTER_MENTION = re.compile(r" (?:tag|element)s?\b")

Tag = tuple[int, int, str, str]
"""Start, end, lower-case name and kind: "open", "close", "empty" or "comment"."""


def last_closings(text: str) -> dict[str, int]:
    """Return where the last closing tag of each name starts."""
    return {match[1].lower(): match.start() for match in _CLOSING.finditer(text)}


def find_tags(text: str, *, inside_code: bool = False) -> Iterator[Tag]:
    """Yield the real tags and comments; those between backticks only if ``inside_code``."""
    pattern = _ANYWHERE if inside_code else _OUTSIDE_CODE
    closings = last_closings(text)
    last_comment_end = text.rfind("-->")
    position = 0
    while match := pattern.search(text, position):
        start, position = match.span()
        if match["name"]:
            if kind := _kind(match, closings):
                yield start, position, match["name"].lower(), kind
        elif match[0] == "<!--":
            if position <= last_comment_end:
                position = text.index("-->", position) + len("-->")
                yield start, position, "", "comment"
        elif match[0].startswith("<"):
            yield start, position, "", "comment"


def element_tags(text: str, *, inside_code: bool) -> Iterator[Tag]:
    """Yield what `find_tags` does, less all that is only the text of a script or a style sheet."""
    raw = ""
    for tag in find_tags(text, inside_code=inside_code):
        _, _, name, kind = tag
        if not raw or (name == raw and kind == "close"):
            raw = name if kind == "open" and name in RAW_TEXT else ""
            yield tag


def has_html(text: str) -> bool:
    """Say whether the tags of a text are beyond reasonable doubt meant as HTML."""
    first = len(text) - len(text.lstrip())
    opened: set[str] = set()
    for start, end, name, kind in find_tags(text):
        if kind == "comment":
            # A comment is mentioned in the middle of a line, and used at the start of one.
            certain = start == first or text[start - 1] == "\n"
        elif name not in _KNOWN:
            certain = False
        elif kind == "close":
            certain = name in opened or bool(text[start - 1 : start].strip())
        elif name in ("br", "hr") or "=" in text[start:end]:
            # "Replace <br> with a space" uses the tag as a noun.
            certain = not (
                _IN_A_PHRASE.fullmatch(text[max(0, start - 2) : start] + text[end : end + 2])
                and not opened
            )
        else:
            leads = start == first or (name in ("p", "li") and name in opened)
            certain = leads and name in BLOCKS and text[end : end + 1] not in ("", " ", ",", ".")
        if certain:
            return True
        opened.add(name)
    return False


def has_blocks(text: str) -> bool:
    """Say whether tags, rather than line ends, give the text its paragraphs."""
    return any(name in BLOCKS for _, _, name, _ in find_tags(text))


def _kind(match: re.Match[str], closings: dict[str, int]) -> str | None:
    text, start, name = match.string, match.start(), match["name"].lower()
    attributes = match["attributes"]
    if match["closing"]:
        return "close"
    kind = "empty" if attributes.endswith("/") else "open"
    if closings.get(name, -1) > start:
        return kind
    if _AFTER_MENTION.match(text, match.end()):
        return None
    # A line can be broken after any word, so an article before <br> proves nothing.
    if name != "br" and _BEFORE_MENTION.search(text, max(start - 4, 0), start):
        return None
    if kind == "empty" or _ASSIGNMENT.search(attributes):
        return kind
    is_type_parameter = match["name"] in ("B", "I", "P", "U") and text[start - 1 : start].isalnum()
    is_bare = not attributes.strip()
    return kind if is_bare and name in _OFTEN_UNCLOSED and not is_type_parameter else None
