"""The shortcodes of WordPress, its page builders and Hugo, and the BBCode of forums."""

import re
from collections.abc import Iterator

from gistfit.markup.layout import BREAK, SPACE, settle_gaps
from gistfit.markup.tracing import Edit, Traced
from gistfit.text.patterns import on_first_use

_SHORTCODE = on_first_use(
    r"""\[(?<!\[\[)(?P<closing>/?)(?P<name>[A-Za-z][\w-]{0,60})(?P<attributes>[\s=/][^\[\]]{0,4000}+)?\](?![(\]])
      | (?P<hugo>\{\{[<%][^{}]{1,1000}[>%]\}\})""",
    re.VERBOSE,
)
_PLUGIN = on_first_use(
    r"(?:av|et_pb|fusion|ux|su|vc|wc|woocommerce|wp|wpb)_\w+"
    r"|contact-form-7|elementor-template|gravityform|wpforms"
)
# Logs have fields in brackets too, as in [client ip="10.0.0.1"], so the names must be the usual.
_USUAL_ATTRIBUTE = on_first_use(
    r"""\s(?:ids?|url|src|link|href|class|title|slug|sku|size|width|height|columns|category|limit
      |style|color|align|mp[34])=["'“”″]|\sids?=\d[\d,]*\Z""",
    re.VERBOSE,
)
_BARE = frozenset("audio clear divider gallery hr playlist products video".split())
_BLOCK = re.compile(r"(?:caption|quote|list|tab|row|col|section|accordion|toggle|box|one_|two_)")
_NOT_PROSE = frozenset("audio code embed img s strike vc_raw_html vc_raw_js video youtube".split())


def has_shortcodes(text: str) -> bool:
    """Whether some bracket is beyond reasonable doubt a shortcode."""
    if "[" not in text and "{{" not in text:
        return False
    opened: set[str] = set()
    for code in _SHORTCODE().finditer(text):
        if code["hugo"] or _is_certain(code) or (code["closing"] and _name(code) in opened):
            return True
        if not code["closing"]:
            opened.add(_name(code))
    return False


def strip_shortcodes(source: Traced) -> Traced:
    """Return the text without its shortcodes. What a pair encloses stays, if it is prose."""
    return settle_gaps(source.edit(_removals(source.text)))


def _removals(text: str) -> Iterator[Edit]:
    codes = list(_SHORTCODE().finditer(text))
    closed = {_name(code) for code in codes if code["closing"]}
    last: re.Match[str] | None = None
    for code in codes:
        name, has_values = _name(code), "=" in (code["attributes"] or "")
        if not (code["hugo"] or name in closed or name in _BARE or has_values or _is_certain(code)):
            continue
        start, end = code.span()
        if last and code["closing"] and name in _NOT_PROSE and last["name"] == code["name"]:
            start = last.end()
        if _PLUGIN().fullmatch(name) or _BLOCK.match(name):
            yield start, end, BREAK
        else:
            is_spaced = text[start - 1 : start] == " " == text[end : end + 1]
            is_formatting = name in closed and name not in _NOT_PROSE  # It may be inside a word.
            yield start, end, "" if is_formatting and not is_spaced else SPACE
        last = code


def _is_certain(code: re.Match[str]) -> bool:
    attributes = code["attributes"] or ""
    is_usual = attributes.endswith(" /") or _USUAL_ATTRIBUTE().search(attributes)
    around = code.string[code.start() - 1 : code.start()], code.string[code.end() : code.end() + 1]
    if around in (("\n", "\n"), ("\n", "")):  # It has a line to itself.
        is_usual = is_usual or "=" in attributes or code["name"] in _BARE
    return bool(_PLUGIN().fullmatch(code["name"]) or (is_usual and code["name"].islower()))


def _name(code: re.Match[str]) -> str:
    return (code["name"] or "").lower()
