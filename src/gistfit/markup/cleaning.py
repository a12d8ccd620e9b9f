"""Turn what a caller gives us into plain text, and remember where each part of it was."""

import re
from dataclasses import dataclass, field
from typing import Literal, get_args

from gistfit.markup.characters import tidy_characters
from gistfit.markup.escapes import unescape_line_ends
from gistfit.markup.front_matter import strip_front_matter
from gistfit.markup.reasoning import strip_reasoning
from gistfit.markup.shortcodes import has_shortcodes, strip_shortcodes
from gistfit.markup.tracing import Traced

Markup = Literal["auto", "html", "markdown", "none"]
Stripped = Literal["html", "markdown", "none"]

_MARKUPS = get_args(Markup)
_MAYBE_MARKDOWN = ("](", "**", "# ", "```", "~~")
_MARKDOWN_BLOCK = re.compile(
    r"""
      ^\#{2,6}\ +[^\s\#]
    | (?:\A|(?<=\n\n))\#\ (?!of\b)[^\W\d].*\n\n  # a lone "#" also means "number", or a comment
    | \A\#\ [A-Z]
    | ^\ {0,3}(?:`{3,}|~~~)\ ?[\w+-]*\ *\n(?=(?:(?!\ {0,3}(?:```|~~~)).*\n)+\ {0,3}(?:```|~~~))
    """,
    re.MULTILINE | re.VERBOSE,
)
# Each choice opens with a plain character, to which a search can skip.
_MARKDOWN_INLINE = re.compile(
    r"""
      \[(?<![\w\]]\[)[^\[\]]*\]\((?=[^\s()]*[./\#])[^\s()]+(?:[()]|\ ")  # not a[i](x) or [sic](1)
    | ~(?<![\w~]~)~[$£€]?\d[^~\n]*(?<!\s)~~(?![\w~])  # a struck-out price
    | \*(?<![\w*]\*)\*[^\s*/][^*\n]*(?<!\s)\*\*(?![\w*])
    """,
    re.VERBOSE,
)
_CODE = re.compile(r"^```.*?^```|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_VERBATIM_HTML = re.compile(r"<(?:body|pre|script|style)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Cleaned:
    """Plain text, and the kind of markup that was taken out to get it."""

    text: str
    markup: Stripped
    _traced: Traced = field(repr=False, compare=False)

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the offsets, in the caller's own string, of ``text[start:end]``."""
        if not 0 <= start <= end <= len(self.text):
            raise ValueError(f"{start}:{end} is not a span of a text of length {len(self.text)}")
        return self._traced.source_span(start, end)


def clean(text: str, markup: Markup = "auto", *, excerpt: bool = False) -> Cleaned:
    """Remove invisible characters and markup; ``auto`` removes markup only on clear evidence.

    Blocks, list items and table rows are parted by a blank line, and cells by a comma. An
    ``excerpt`` also lacks what is there only for reference: quoted mail and stack frames.
    """
    if markup not in _MARKUPS:
        raise ValueError(f"markup must be one of {', '.join(_MARKUPS)}; got {markup!r}")
    plain = tidy_characters(text)
    if markup != "none" and "\\n" in plain.text:
        plain = unescape_line_ends(plain)
    answer = plain if markup == "none" else strip_reasoning(plain)
    body = answer if markup == "none" else strip_front_matter(answer)
    kind = _detect(body.text, is_post=body is not answer) if markup == "auto" else markup
    # In a document of Markdown, a quotation is part of what the author says.
    is_document = kind == "markdown" and (body is not answer or _MARKDOWN_BLOCK.search(body.text))
    may_be_mail = excerpt and not is_document
    # Markdown loses its quotation marks, and HTML has no lines until it is stripped.
    own = _excerpt(body) if may_be_mail and kind != "html" else body
    stripped = _strip(own, kind, is_auto=markup == "auto")
    if body is plain and stripped.text.strip() == own.text.strip():
        return Cleaned(own.text, "none", own)
    if may_be_mail and kind == "html":
        stripped = _excerpt(stripped)
    return Cleaned(stripped.text, "markdown" if kind == "markdown" else "html", stripped)


def outside_code(text: str) -> str:
    """Return the text with a plain word in place of each fence and code span."""
    return _CODE.sub("code", text) if "`" in text else text


def _excerpt(source: Traced) -> Traced:
    if "\n" not in source.text:
        return source
    # Their patterns take milliseconds to compile, and most texts are one line.
    from gistfit.markup.quoted_mail import own_words
    from gistfit.markup.stack_traces import without_frames

    spaced = source.swap("\xa0", " ")  # Text copied from a page is indented with these.
    shorter = without_frames(own_words(spaced))
    return source if shorter is spaced else shorter


def _strip(source: Traced, kind: Stripped, *, is_auto: bool) -> Traced:
    # The parsers are imported late, since most texts need neither.
    if kind == "markdown":
        from gistfit.markup.markdown import strip_markdown

        stripped = strip_markdown(source)
    elif kind == "html":
        from gistfit.markup.html import strip_html

        stripped = strip_html(source)
    elif not is_auto:
        return source
    elif "&" in source.text and ";" in source.text:
        from gistfit.markup.html import decode_entities

        stripped = decode_entities(source)
        if _detect(stripped.text) != "none":  # Someone escaped these tags so that they stay text.
            stripped = source
    else:
        stripped = source
    return strip_shortcodes(stripped) if has_shortcodes(outside_code(source.text)) else stripped


def _detect(text: str, *, is_post: bool = False) -> Stripped:
    maybe_markdown = any(mark in text for mark in _MAYBE_MARKDOWN)
    prose = outside_code(text) if maybe_markdown else text
    has_outline = maybe_markdown and _MARKDOWN_BLOCK.search(text)
    is_markdown = has_outline or (maybe_markdown and _MARKDOWN_INLINE.search(prose))
    if "<" in prose:
        from gistfit.markup.tags import has_blocks, has_html

        # Markdown may hold HTML, but asterisks in a page or comments in its code are not Markdown.
        if has_html(prose) and (
            not is_markdown
            or _VERBATIM_HTML.search(prose)
            or (not has_outline and has_blocks(prose))
        ):
            return "html"
    return "markdown" if is_markdown or is_post else "none"
