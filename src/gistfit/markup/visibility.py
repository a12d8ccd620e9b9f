"""Which text of some HTML a browser hides, raises or lowers."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from gistfit.markup.css import cascade
from gistfit.markup.html_tree import Tree
from gistfit.markup.superscripts import LEVEL, LOWERED, RAISED, as_index, as_power
from gistfit.markup.tracing import Edit, Traced

_NEVER_SHOWN = frozenset("annotation annotation-xml canvas datalist noembed noframes rp rt".split())
_SHIFTS = {"sup": RAISED, "super": RAISED, "sub": LOWERED}
# The common frameworks define these in style sheets that a saved page only links to.
_HIDING_CLASSES = frozenset(
    "d-none hidden is-hidden screen-reader-text sr-only visually-hidden visuallyhidden".split()
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table|not-sr-only)")
_MAIL_QUOTE_CLASSES = frozenset("gmail_quote moz-cite-prefix protonmail_quote yahoo_quoted".split())
_NOTHING = re.compile(r"0*\.?0+[a-z%]*|[01]px")
_CLEAR = re.compile(
    r"transparent|#(?:\w{3}0|\w{6}00)|(?:rgb|hsl)a?\((?:(?:[^,]*,){3}|[^/]*/)\s*0*\.?0+%?\s*\)"
)
_RELATIVE = re.compile(r"inherit|[\d.]+(?:em|%)")
_OFF_SCREEN = re.compile(r"-\d{4,}px|-\d{3,}r?em")
_ANIMATED = re.compile(r"<script\b|@keyframes", re.IGNORECASE)
_SECOND_TERMS = {"msup": as_power, "msub": as_index, "mfrac": "/{}".format}


class _Look(NamedTuple):
    """A child can undo `is_invisible`, `is_tiny` and `is_clear`, but not `is_gone`."""

    is_gone: bool = False
    is_invisible: bool = False
    is_tiny: bool = False
    is_clear: bool = False
    is_painted: bool = False  # A gradient, an outline or a shadow shows even clear letters.
    is_quoted_mail: bool = False
    shift: str = ""

    @property
    def is_seen(self) -> bool:
        is_blank = self.is_clear and not self.is_painted
        return not (self.is_gone or self.is_invisible or self.is_tiny or is_blank)


def as_shown(source: Traced, *, inside_code: bool) -> Traced:
    """Return the HTML without its hidden text, and with marks around what is raised or lowered.

    Quoted mail, which mail programs fold away, goes too unless there is nothing else.
    """
    text = source.text
    tree = Tree(text, inside_code=inside_code)
    looks = _looks(text, tree)
    has_own_words = any(
        looks[element].is_seen
        and not looks[element].is_quoted_mail
        and element.tag not in ("script", "style", "title")
        and text[start:end].replace("&nbsp;", "").strip()
        for start, end, element in tree.runs
    )
    return source.edit(_edits(text, tree, looks, fold_quotes=has_own_words))


def _edits(
    text: str, tree: Tree, looks: dict[Element, _Look], *, fold_quotes: bool
) -> Iterator[Edit]:
    for start, end, element in tree.runs:
        look, parent = looks[element], tree.parents.get(element, tree.root)
        if not look.is_seen or (look.is_quoted_mail and fold_quotes):
            yield start, end, " " * (not look.is_gone)  # Invisible text still takes up room.
        elif look.shift:
            yield from ((start, start, look.shift), (end, end, LEVEL))
        elif parent.tag in _SECOND_TERMS and element in parent[1:2]:
            yield start, end, _SECOND_TERMS[parent.tag](text[start:end])


def _looks(text: str, tree: Tree) -> dict[Element, _Look]:
    styles = cascade(text, tree)
    fades_in = bool(_ANIMATED.search(text))
    looks = {tree.root: _Look()}
    for element, parent in tree.parents.items():
        # A page that is hidden whole is only waiting for its scripts.
        is_page = element.tag in ("html", "body")
        style = styles.get(element, {})
        looks[element] = _Look() if is_page else _look(element, style, looks[parent], fades_in)
    return looks


def _look(element: Element, style: dict[str, str], outer: _Look, fades_in: bool) -> _Look:
    classes = element.get("class", "").split()
    display = style.get("display") or ("none" if _is_hidden_by_default(element, classes) else "")
    is_transparent = not fades_in and _NOTHING.fullmatch(style.get("opacity", ""))
    visibility, size = style.get("visibility"), style.get("font-size", "inherit")
    color = style.get("color", "inherit")
    is_cited = element.tag == "blockquote" and element.get("type") == "cite"
    return _Look(
        is_gone=outer.is_gone
        or display == "none"
        or bool(is_transparent or (style and _is_put_away(style))),
        is_invisible=visibility in ("hidden", "collapse")
        or (outer.is_invisible and visibility != "visible"),
        is_tiny=bool(_NOTHING.fullmatch(size) or (outer.is_tiny and _RELATIVE.fullmatch(size))),
        is_clear=outer.is_clear if color == "inherit" else bool(_CLEAR.fullmatch(color)),
        is_painted=outer.is_painted or bool(style and _is_painted(style)),
        is_quoted_mail=outer.is_quoted_mail
        or is_cited
        or not _MAIL_QUOTE_CLASSES.isdisjoint(classes),
        shift=_SHIFTS.get(element.tag) or _SHIFTS.get(style.get("vertical-align", ""), outer.shift),
    )


def _is_hidden_by_default(element: Element, classes: list[str]) -> bool:
    if element.tag in _NEVER_SHOWN or element.get("hidden", "until-found") != "until-found":
        return True
    if element.tag == "dialog" or "popover" in element.attrib:
        return "open" not in element.attrib
    is_hidden = not _HIDING_CLASSES.isdisjoint(classes)
    return is_hidden and not _SHOWN_WHEN_WIDE.search(element.get("class", ""))


def _is_painted(style: dict[str, str]) -> bool:
    clips = style.get("background-clip"), style.get("-webkit-background-clip")
    edges = (style.get(name, "none") for name in ("-webkit-text-stroke", "text-shadow"))
    return "text" in clips or any(edge != "none" for edge in edges)


def _is_put_away(style: dict[str, str]) -> bool:
    """Whether the text is struck out, clipped to nothing or moved off the screen."""
    if "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", ""):
        return True
    sizes = (style.get(side, "") for side in ("height", "max-height", "width", "max-width"))
    if style.get("overflow") == "hidden" and any(map(_NOTHING.fullmatch, sizes)):
        return True
    offsets = (style.get(side, "") for side in ("left", "top"))
    is_placed = style.get("position") in ("absolute", "fixed")
    return is_placed and any(map(_OFF_SCREEN.fullmatch, offsets))
