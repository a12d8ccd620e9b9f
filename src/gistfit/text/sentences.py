"""Splitting text into sentences, in linear time."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gistfit.text.abbreviations import LEADING, is_abbreviation
from gistfit.text.function_words import is_dangling
from gistfit.text.language import lexicon_of
from gistfit.text.languages import Lexicon
from gistfit.text.placeholders import mask_placeholders
from gistfit.text.scripts import is_unspaced

# A longer sentence is split further, so that every sentence fits an encoder's window.
MAX_SENTENCE_CHARACTERS = 600

_STOPS, _OTHER_STOPS = ".!?…", "。！？।؟۔։።"
_BREAK = re.compile(
    # It opens with one set of characters, to which a search can skip.
    rf"""[{_STOPS}{_OTHER_STOPS}\n]
    (?: (?<=[{_STOPS}])(?<![{_STOPS}].)(?P<more_stops>[{_STOPS}]{{0,7}})
        (?P<closers>["'”’)\]]{{0,3}})\s+
      | (?<=[{_OTHER_STOPS}])[{_OTHER_STOPS}]*[」』）]?\s*
      | (?<=\n)\s* )""",
    re.VERBOSE,
)
_BULLET = re.compile(r"(?:[-*+–]\s+|[•·▪●◦‣►■]\s*|\d{1,2}[.)]\s+)")
_FIELD = re.compile(r"[A-Z][\w ]{0,24}(?::\s|\.\.\.)")
_LAST_WORD = re.compile(r"[\w.]*$")
_STARTER = re.compile(
    r"""["“]?(?:A|After|All|An|And|As|At|But|For|He|Her|His|However|I|If|In|It|Its|My|On|Our|Please
    |She|So|That|The|Their|There|These|They|This|We|When|You|Your)\b(?!\.)""",
    re.VERBOSE,
)
_CONTENT = re.compile(r"\S")
_LINE_END_WORD = re.compile(r"(?<![\w'’])[^\W\d_][\w'’]*(?=[^\S\n]*\Z)")
_NOT = r"(?i:\b(?:not|never|cannot)|n['’]t)"
_ENDS_IN_NOT = re.compile(rf"{_NOT}\Z")
# As in "What we stand for" and "Who we are".
_ENDS_HEADINGS = frozenset(
    "about are be can did do does for from have in is like on over so why with".split()
)
_NEGATED_LIST = re.compile(rf"[^\n]{{0,200}}{_NOT}:")
_SPLITS = [re.compile(rf"(?s:.*){mark}") for mark in (r"\n", r";\s", r",\s", r"\s")]
_SPACE = re.compile(r"\s")
_WRAP_WIDTHS = range(50, 101)


class Sentence(NamedTuple):
    """Where a sentence lies in its text. List bullets are left outside."""

    start: int
    end: int
    opens_line: bool
    is_part: bool = False  # Of an overlong one.


def split_sentences(text: str, lexicon: Lexicon | None = None) -> list[Sentence]:
    """The sentences of `text`. Headings and list items count; a hard wrap does not end one."""
    sentences: list[Sentence] = []
    start, opens_line = 0, True
    lexicon = lexicon or lexicon_of(text)
    text = lexicon.mask_abbreviations(mask_placeholders(text))
    for match in _BREAK.finditer(text):
        if _is_break(text, match, start, lexicon):
            sentences.extend(_bounded(text, start, match.end(), opens_line))
            start, opens_line = match.end(), "\n" in match[0]
    sentences.extend(_bounded(text, start, len(text), opens_line))
    return sentences


def _is_break(text: str, match: re.Match[str], start: int, lexicon: Lexicon) -> bool:
    breaks_line = "\n" in match[0]
    if breaks_line and _runs_on(text, match, start, lexicon):
        return False
    if match[0].count("\n") > 1 or (breaks_line and _BULLET.match(text, match.end())):
        return True
    if match[0][0] in _STOPS:
        return _stop_ends_sentence(text, match, start)
    return not breaks_line or not _is_wrap(text, match)


def _runs_on(text: str, match: re.Match[str], start: int, lexicon: Lexicon) -> bool:
    """Whether the next line needs this one: it ends on "not" or "the", or is "Do not:"."""
    following = text[match.end() : match.end() + 1]
    if heading := _NEGATED_LIST.match(text, start, match.start()):
        is_first = not _CONTENT.search(text, heading.end(), match.start())
        return is_first or following.islower() or bool(_BULLET.match(text, match.end()))
    if match[0][0] in _STOPS:
        return False
    last = _LINE_END_WORD.search(text, max(start, match.start() - 20), match.start())
    opens_list = text.startswith(("1. ", "1) "), match.end())
    if not last or not following.isalnum() or opens_list:
        return False
    # Before a capital, a short line is more likely a step or a heading: "Turn it on".
    is_full = match.start() - text.rfind("\n", max(0, match.start() - 99), match.start()) > 30
    is_new_block = match[0].count("\n") > 1 and not (is_full and following.islower())
    if is_new_block and (_STARTER.match(text, match.end()) or last[0].lower() in _ENDS_HEADINGS):
        return False
    needs_more = is_dangling(last[0]) or (lexicon.cannot_end_line(last[0]) and not is_new_block)
    is_loose = needs_more and (is_full or not following.isupper())
    return is_loose or bool(_ENDS_IN_NOT.search(last[0]))


def _stop_ends_sentence(text: str, match: re.Match[str], start: int) -> bool:
    following = text[match.end() : match.end() + 12]
    if match[0][0] != "." or match["more_stops"]:
        return not following[:1].islower() or (match[0][0] in "!?" and not match["closers"])
    last_word = _LAST_WORD.search(text, max(start, match.start() - 12), match.start())
    stem = last_word[0] if last_word else ""
    first = match.start() - len(stem)
    is_listed = text[first - 1 : first] == "\n" and _NEGATED_LIST.match(text, start, first)
    if stem.isdigit() and len(stem) <= 2 and (first == start or is_listed):
        return False  # The number of a list item.
    if is_abbreviation(stem, following):
        return stem.lower() not in LEADING and bool(_STARTER.match(following))
    return not (match["closers"] and following[:1].islower())


def _is_wrap(text: str, match: re.Match[str]) -> bool:
    """Whether a line break only wraps a sentence that goes on."""
    line = text[max(0, match.start() - _WRAP_WIDTHS.stop) : match.start()].rpartition("\n")[2]
    following = text[match.end() : match.end() + 1]
    if match[0][0] == "\n" and (is_unspaced(following) or is_unspaced(line[-1:])):
        return len(line) >= 15 and not line.endswith("：")
    if following.islower():
        return len(line) >= 30 or line.rstrip().endswith(",")
    return len(line) in _WRAP_WIDTHS and not _FIELD.match(text, match.end())


def _bounded(text: str, start: int, end: int, opens_line: bool) -> Iterator[Sentence]:
    """Trim one sentence, and split it at a clause or a space if it is overlong."""
    content = _CONTENT.search(text, start, end)
    if not content:
        return
    bullet = _BULLET.match(text, content.start(), end)
    start = bullet.end() if bullet else content.start()
    end = start + len(text[start:end].rstrip())
    is_part = end - start > MAX_SENTENCE_CHARACTERS
    while end - start > MAX_SENTENCE_CHARACTERS:
        earliest, latest = start + MAX_SENTENCE_CHARACTERS // 3, start + MAX_SENTENCE_CHARACTERS
        places = (pattern.match(text, earliest, latest) for pattern in _SPLITS)
        # With no space in reach, go on to the next: a split would make a word that is not there.
        place = next(filter(None, places), None) or _SPACE.search(text, latest, end)
        split = place.end() if place else end
        yield Sentence(start, split - bool(place), opens_line, is_part)
        start, opens_line = split, False
    if start < end:
        yield Sentence(start, end, opens_line, is_part)
