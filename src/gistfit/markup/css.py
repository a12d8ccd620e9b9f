"""The declarations that apply to each element of a page, from its own style sheets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from gistfit.markup.html_tree import Tree

_PROPERTIES = (
    "display visibility opacity font-size height max-height width max-width overflow position "
    "left top text-decoration text-decoration-line vertical-align color background-clip "
    "-webkit-background-clip -webkit-text-stroke text-shadow"
).split()
_NAMES_PROPERTY = re.compile("|".join(_PROPERTIES), re.IGNORECASE)
_ENDLESS_NUMBER = re.compile(r"(\d{100})\d+")
_EVERY_SCREEN = re.compile(r"\s*(?:(?:only )?(?:all|screen)\s*(?:,.*)?)?", re.IGNORECASE)
# These compare an element with all its siblings or descendants, which takes quadratic time.
_COSTLY = re.compile(r"~(?!=)|:has\(|-of-type|:nth-[\w-]+\([^()]* of ")


class _Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool


def cascade(text: str, tree: Tree) -> dict[Element, dict[str, str]]:
    """Return the winning value of each property that decides whether text is seen.

    Rules for a certain width or for print are left out, which gives the page's basic layout.
    """
    matched = dict(_from_sheets(text, tree))
    for element in tree.parents:
        if inline := _inline(element.get("style", "")):
            matched.setdefault(element, []).extend(inline)
    return {
        element: {each.name: each.value for each in sorted(found, key=lambda d: d.is_important)}
        for element, found in matched.items()
    }


def _from_sheets(text: str, tree: Tree) -> Iterator[tuple[Element, list[_Declaration]]]:
    """Yield what the sheets declare for each element, the weakest rule's first.

    Trying every rule on every element would take quadratic time. Most rules need a class on the
    element or above it, so they are tried only there.
    """
    if not (rules := list(_rules(text, tree))):
        return
    wrappers = list(cssselect2.ElementWrapper.from_html_root(tree.root).iter_subtree())
    matchers = _matchers(rules, {name for wrapper in wrappers for name in wrapper.classes})
    in_force: dict[Element | None, set[str | None]] = {None: matchers.keys() & {None}}
    for wrapper in wrappers if matchers else ():
        above = in_force[wrapper.parent and wrapper.parent.etree_element]
        names = in_force[wrapper.etree_element] = above | (matchers.keys() & wrapper.classes)
        matches = (match for name in names for match in matchers[name].match(wrapper))
        if found := sorted((specificity, *rule) for specificity, _, _, rule in matches):
            yield wrapper.etree_element, [each for *_, declared in found for each in declared]


def _matchers(rules: list[Any], classes: set[str]) -> dict[str | None, Any]:
    """Return a matcher for each class that rules need, and under None one for the other rules."""
    matchers: defaultdict[str | None, Any] = defaultdict(cssselect2.Matcher)
    for order, rule in enumerate(rules):
        needs = _needed_classes(rule.prelude)
        if None not in needs and classes.isdisjoint(needs):
            continue
        declarations = _declarations(rule.content)
        if declarations and not _COSTLY.search(tinycss2.serialize(rule.prelude)):
            for name, selector in zip(needs, _selectors(rule.prelude), strict=False):
                if not selector.pseudo_element:
                    matchers[name].add_selector(selector, (order, declarations))
    return matchers


def _needed_classes(prelude: list[Any]) -> list[str | None]:
    """Return for each selector a class that its element or an ancestor must have, if any."""
    needs: list[str | None] = [None]
    for before, token in pairwise(prelude):
        if token == ",":
            needs.append(None)
        elif token == "+":  # What came before may be a sibling's.
            needs[-1] = None
        elif token.type == "ident" and before == ".":
            needs[-1] = token.value
    return needs


def _rules(text: str, tree: Tree) -> Iterator[Any]:
    sheets = (
        text[start:end]
        for start, end, element in tree.runs
        if element.tag == "style"
        and tree.parents[element].tag not in ("noscript", "template")
        and _EVERY_SCREEN.fullmatch(element.get("media", ""))
    )
    for sheet in sheets:
        yield from _screen_rules(tinycss2.parse_stylesheet(_tamed(sheet), skip_comments=True))


def _screen_rules(rules: Iterable[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content:
            name, query = rule.lower_at_keyword, tinycss2.serialize(rule.prelude)
            if name == "layer" or (name == "media" and _EVERY_SCREEN.fullmatch(query)):
                yield from _screen_rules(tinycss2.parse_rule_list(rule.content))


def _selectors(prelude: Any) -> list[Any]:
    try:
        return list(cssselect2.compile_selector_list(prelude))
    except cssselect2.SelectorError:  # A browser also skips a rule that it cannot read.
        return []


@lru_cache(maxsize=1024)
def _inline(style: str) -> tuple[_Declaration, ...]:
    return _declarations(_tamed(style)) if _NAMES_PROPERTY.search(style) else ()


def _tamed(css: str) -> str:
    """Return the CSS with endless numbers cut short, since Python refuses to convert them."""
    return _ENDLESS_NUMBER.sub(r"\1", css)


def _declarations(block: Any) -> tuple[_Declaration, ...]:
    return tuple(
        _Declaration(
            each.lower_name, tinycss2.serialize(each.value).strip().lower(), each.important
        )
        for each in tinycss2.parse_blocks_contents(block, skip_comments=True)
        if each.type == "declaration" and each.lower_name in _PROPERTIES
    )
