"""Which blocks of a web page are its main text.

Trafilatura decides. It reports no offsets, so its text only picks among our own traced blocks.
"""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from html import unescape

from gistfit.markup.tracing import Edit, Traced

_BLOCK = re.compile(r"(?:[^\n]++|\n(?!\n))++(?:\n\n)?")
_HEADLINE = re.compile(r"<h1\b[^<>]*>((?:[^<]|<(?!/?h1\b)){0,2000}+)</h1>", re.IGNORECASE)
_LINK = re.compile(r"<a\s[^<>]*>((?:[^<]|<(?!/?a\b)){0,500}+)</a>", re.IGNORECASE)
_LAYOUT = re.compile(r"<(?:aside|footer|header|main|nav)\b|cookie|consent", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_SENTENCE = re.compile(r""".{40,}[.!?。]["'”’]?\s*""", re.DOTALL)
_BYLINE = re.compile(
    r"(?:(?:By|(?:Written|Posted|Published) by)(?: [A-Z][\w.'’-]*){2,3}(?: ?[|·•,–—-].{0,60})?"
    r"|(?:Posted|Published|(?:Last u|U)pdated)(?: on)?:? [\w ,/:-]{0,24}\d{4}[\w ,:]{0,16}"
    r"|\d+[ -]min(?:ute)?s? read|Share (?:this|on)(?: \w+)?:?|Skip to (?:main )?content)(?<!\.)\s*"
)
_FEWEST_LINKS = 3
_RUN = 24


def main_text(html: str, visible: Traced) -> Traced:
    """Drop the blocks of `visible`, which is all the text of the page, that are not its own."""
    blocks = list(_BLOCK.finditer(visible.text))
    links = _LINK.findall(html)
    # A letter or a report has no furniture, and its short lines would be taken for some.
    if len(blocks) < 2 or (len(links) < _FEWEST_LINKS and not _LAYOUT.search(html)):
        return visible
    keys = [_key(block[0]) for block in blocks]
    labels = _keys(links)
    kept = _extracted(html, keys)
    prose = {number for number in kept if keys[number] not in labels}
    if not prose:
        return visible
    first, last = min(prose), max(prose)
    kept = {number for number in kept if first <= number <= last}
    kept |= _heading(html, blocks, keys, first)
    kept -= {number for number in kept if _BYLINE.fullmatch(blocks[number][0])}
    return visible.edit(_removals(blocks, kept)) if kept else visible


def _extracted(html: str, keys: list[str]) -> set[int]:
    main = _extractor()(html, include_comments=False, fast=True, favor_recall=True) or ""
    lines = list(map(_key, main.split("\n")))
    # A block that is no line of the main text belongs to it if most of its runs of letters do.
    others = {key: list(_runs(key, _RUN)) for key in set(keys).difference(lines)}
    sought = {run for runs in others.values() for run in runs}
    found = sought and sought.intersection(_runs("".join(lines), 1))
    own = {key for key, runs in others.items() if 2 * sum(r in found for r in runs) > len(runs)}
    own.update(filter(None, lines))
    return {number for number, key in enumerate(keys) if key in own}


def _runs(letters: str, step: int) -> Iterator[str]:
    return (letters[start : start + _RUN] for start in range(0, len(letters) - _RUN + 1, step))


@cache
def _extractor() -> Callable[..., str | None]:
    with warnings.catch_warnings(action="ignore"):  # Its downloader, unused here, misses PySocks.
        from trafilatura import extract
    return extract


def _heading(html: str, blocks: list[re.Match[str]], keys: list[str], first: int) -> set[int]:
    """The headline and the sentence under it, which often stand apart from the article."""
    headlines = _keys(_HEADLINE.findall(html))
    for number in reversed(range(first)):
        if keys[number] in headlines:
            return {number, number + bool(_SENTENCE.fullmatch(blocks[number + 1][0]))}
    return set()


def _removals(blocks: list[re.Match[str]], kept: set[int]) -> Iterator[Edit]:
    last = max(kept)
    yield from ((*blocks[number].span(), "") for number in range(last) if number not in kept)
    yield blocks[last].start() + len(blocks[last][0].rstrip()), blocks[-1].end(), ""


def _keys(fragments: list[str]) -> set[str]:
    return {_key(unescape(_TAG.sub("", fragment))) for fragment in fragments}


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text))
