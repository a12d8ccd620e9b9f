"""The elements of some HTML, and where the text of each one lies in the source.

HTML parsers report no offsets, so the tree is built here from the tags that `find_tags` accepts.
"""

import re
from collections import Counter
from html import unescape
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from gistfit.markup.tags import BLOCKS, element_tags

_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
_ATTRIBUTE = re.compile(r"""([^\s"'<>/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""")
# For each tag, the open elements that it ends, and those that shield what lies around them.
_IMPLIED_ENDS = {
    "li": ({"li"}, {"ol", "ul", "menu"}),
    "tr": ({"tr"}, {"table"}),
    **dict.fromkeys(("td", "th"), ({"td", "th"}, {"table"})),
    **dict.fromkeys(("dd", "dt"), ({"dd", "dt"}, {"dl"})),
    **dict.fromkeys(("rb", "rp", "rt"), ({"rb", "rp", "rt"}, {"ruby"})),
}
_AROUND_PARAGRAPHS = {"button", "table", "template"}
_DEEPEST = 200  # Browsers also stop nesting at some depth. Selectors cost more at each level.


class Run(NamedTuple):
    """The text between two tags, and the element that holds it."""

    start: int
    end: int
    element: Element


class Tree:
    """`parents` lists the elements in source order, and is true even below the deepest level."""

    def __init__(self, text: str, *, inside_code: bool) -> None:
        self.root = Element("root")
        self.parents: dict[Element, Element] = {}
        self.runs: list[Run] = []
        self._open = [self.root]
        self._open_counts: Counter[str] = Counter()
        done = 0
        for start, end, name, kind in element_tags(text, inside_code=inside_code):
            if start > done:
                self.runs.append(Run(done, start, self._open[-1]))
            done = end
            if kind == "close":
                self._close(name)
            elif kind != "comment":
                self._add(name, text[start + 1 + len(name) : end - 1], is_empty=kind == "empty")
        if done < len(text):
            self.runs.append(Run(done, len(text), self._open[-1]))

    def _add(self, name: str, attributes: str, *, is_empty: bool) -> None:
        if name in BLOCKS:
            self._close_implied({"p"}, _AROUND_PARAGRAPHS)
        if name in _IMPLIED_ENDS:
            self._close_implied(*_IMPLIED_ENDS[name])
        pairs = reversed(_ATTRIBUTE.findall(attributes))  # The first of two with one name counts.
        values = {key.lower(): unescape("".join(value)) for key, *value in pairs}
        element = SubElement(self._open[min(len(self._open), _DEEPEST) - 1], name, values)
        self.parents[element] = self._open[-1]
        if not is_empty and name not in _VOID:
            self._open.append(element)
            self._open_counts[name] += 1

    def _close_implied(self, ended: set[str], shields: set[str]) -> None:
        if any(self._open_counts[name] for name in ended):
            for element in reversed(self._open[-_DEEPEST:]):
                if element.tag in ended:
                    self._close(element.tag)
                if element.tag in ended or element.tag in shields:
                    return

    def _close(self, name: str) -> None:
        """Close the innermost element of this name, and all that are open inside it."""
        left = self._open_counts[name] - 1
        while self._open_counts[name] > max(left, 0):
            self._open_counts[self._open.pop().tag] -= 1
