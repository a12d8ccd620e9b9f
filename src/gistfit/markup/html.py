"""The text that a reader of some HTML would see."""

import re
from html import unescape
from html.entities import html5

from gistfit.markup.characters import tidy_characters
from gistfit.markup.layout import BREAK, CELL, ROW, SPACE, settle_gaps
from gistfit.markup.main_text import main_text
from gistfit.markup.superscripts import settle_shifts
from gistfit.markup.tags import BLOCKS, CODE_SPAN, RAW_TEXT, element_tags, has_blocks, last_closings
from gistfit.markup.tracing import Edit, Traced

_GAPS = {
    **dict.fromkeys((*BLOCKS, "br", "hr"), BREAK),
    **dict.fromkeys(("button", "img", "input", "label"), SPACE),
    **dict.fromkeys(("td", "th"), CELL),
    **dict.fromkeys(("table", "tr"), ROW),
}
_UNSEEN = RAW_TEXT | {"audio", "iframe", "noscript", "select", "svg", "template", "video"}
# Struck-out text is no longer claimed, and nothing would show that once its tags were gone.
_PERIPHERAL = frozenset({"del", "nav", "s", "strike", "title"})
# Around a page these are furniture. In a snippet they are part of what it says.
_PAGE_FURNITURE = frozenset({"aside", "button", "footer"})
_PAGE = re.compile(r"<(?:html|body|main|article)\b", re.IGNORECASE)

_ENTITY = r"&(?P<entity>#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
# Browsers forgive a missing semicolon. We do only where it cannot be part of a URL's query.
_ENTITIES = re.compile(rf"{_ENTITY}|&(?P<bare>nbsp|amp|lt|gt|quot|copy|reg)(?![\w=])")
_QUOTED_ENTITY = r"""(?P<quote>['"])&#?\w+;(?P=quote)"""
_ENTITIES_IN_PROSE = re.compile(f"{_ENTITY}|{CODE_SPAN}|{_QUOTED_ENTITY}")
_SOURCE_SPACING = re.compile(r"[\n\t][\n\t ]*")
_MAY_BE_STYLED = re.compile(
    r"<(?:su[bp]|r[pt]|style|math|dialog|canvas|datalist|no[ef])"
    r"|\s(?:(?:style|class|type)\s*=|hidden|popover)",
    re.IGNORECASE,
)


def strip_html(source: Traced) -> Traced:
    """Remove tags and decode entities, leaving a blank line between blocks.

    Of a whole page, only the main text is left.
    """
    reflow = has_blocks(source.text)
    shown = _as_shown(source, reflow=reflow)
    visible = settle_gaps(_mark(shown, reflow=reflow))
    if not _PAGE.search(source.text):
        return visible
    return main_text(settle_shifts(Traced(shown.text)).text, visible)


def mark_html(source: Traced) -> Traced:
    """Like ``strip_html``, for prose with some tags in it, and with the gaps left as marks."""
    return _mark(_as_shown(source, reflow=False), reflow=False)


def _as_shown(source: Traced, *, reflow: bool) -> Traced:
    if not _MAY_BE_STYLED.search(source.text):
        return source
    from gistfit.markup.visibility import as_shown  # Its CSS libraries are slow to import.

    return as_shown(source, inside_code=reflow)


def _mark(source: Traced, *, reflow: bool) -> Traced:
    """Return the text with marks in place of its tags.

    With ``reflow`` the source is HTML throughout, and its line ends are spaces. Without, it is
    prose with some tags in it, whose line ends and code spans are left alone.
    """
    furniture = _PAGE_FURNITURE if _PAGE.search(source.text) else frozenset()
    for skipped in (_UNSEEN | _PERIPHERAL | furniture, _UNSEEN):
        marked = source.edit(_Reader(source.text, skipped, reflow=reflow).read())
        if any(map(str.isalnum, marked.text)):
            break
    return settle_shifts(marked.sub(_ENTITIES, _decode) if reflow else decode_entities(marked))


def decode_entities(source: Traced) -> Traced:
    """Decode complete entities, but for those that a code span or quotes put on display."""
    return source.sub(_ENTITIES_IN_PROSE, _decode)


def _decode(match: re.Match[str]) -> str:
    name = match["entity"]
    # Given an unknown name, unescape() decodes a prefix of it: "&notes;" would start with "¬".
    if match[0][0] != "&" or (name and name[0] != "#" and f"{name};" not in html5):
        return match[0]
    return tidy_characters(unescape(match[0])).text


class _Reader:
    """Collects the edits that put marks in place of all but the visible text.

    `HTMLParser` would not do: it takes quadratic time on unfinished tags, raises on some
    declarations and swallows ``List<String>``.
    """

    def __init__(self, text: str, skipped: frozenset[str], *, reflow: bool) -> None:
        self._text = text
        self._skipped = skipped
        self._reflow = reflow
        self._closings = last_closings(text)
        self._edits: list[Edit] = []
        self._done = 0
        self._marks: set[str] = set()
        self._skipping = ""
        self._depth = 0
        self._preformatted = False
        self._open_blocks = 0

    def read(self) -> list[Edit]:
        last_end = 0
        for start, end, name, kind in element_tags(self._text, inside_code=self._reflow):
            self._show(last_end, start)
            if kind in ("open", "empty"):
                self._open(name, start)
            if kind in ("close", "empty"):
                self._close(name, start)
            last_end = end
        self._show(last_end, len(self._text))
        return [*self._edits, (self._done, len(self._text), "")]

    def _open(self, tag: str, start: int) -> None:
        if self._skipping:
            self._depth += tag == self._skipping
            return
        self._marks.add(_GAPS.get(tag, ""))
        self._preformatted |= tag == "pre"
        self._open_blocks += tag in BLOCKS and tag not in self._skipped
        if tag in self._skipped and (tag in RAW_TEXT or self._is_closed_after(tag, start)):
            self._skipping, self._depth = tag, 1

    def _close(self, tag: str, start: int) -> None:
        if tag == self._skipping:
            self._depth -= 1
            if not self._depth or not self._is_closed_after(tag, start):
                self._skipping = ""
        if not self._skipping:
            self._marks.add(BREAK if tag == "title" else _GAPS.get(tag, ""))
            self._preformatted &= tag != "pre"
            self._open_blocks -= tag in BLOCKS and tag not in self._skipped

    def _show(self, start: int, end: int) -> None:
        if self._skipping or start == end:
            return
        self._edits.append((self._done, start, "".join(self._marks)))
        # Outside any block, line ends stay: WordPress and other editors make paragraphs of them.
        if self._reflow and self._open_blocks > 0 and not self._preformatted:
            for spacing in _SOURCE_SPACING.finditer(self._text, start, end):
                self._edits.append((*spacing.span(), SPACE))
        self._done = end
        self._marks.clear()

    def _is_closed_after(self, tag: str, start: int) -> bool:
        return self._closings.get(tag, -1) > start
