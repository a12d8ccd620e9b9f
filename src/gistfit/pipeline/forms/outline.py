"""A text as lines and their sentences, with what each one is worth and what it depends on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from gistfit.pipeline.forms.base import Line
from gistfit.text.function_words import PRONOUNS, is_function_word
from gistfit.text.scripts import on_one_line
from gistfit.text.sentences import split_sentences

EMOJI = r"\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\ufe0f\u200d\U0001f000-\U0001faff"
LINK = re.compile(r"(?:https?://|www\.)\S+|\b[\w-]++(?:\.[a-z]{2,}+)++/\S+")
_ORNAMENT = rf"(?:[{EMOJI}]++|https?://\S++|#\w++)"
_ORNAMENTS = re.compile(rf"{_ORNAMENT}(?:\s*+{_ORNAMENT})*+")
_TERM = re.compile(r"[@#$£€]?\w+(?:['’.,:/-]\w+)*")
# Such a sentence makes sense only after the one before it.
_POINTS_BACK = re.compile(
    r"""\W*(?:(?:and|so|oh|well|now)\W+)?(?:
        it|its|they|their|them|he|she|his|her|that|these|those|both|but|however|instead|then|so
      | which|because|otherwise|still|yet|turns[ ]out|this(?![ ](?:week|month|year|\w+day|morning))
      | yes|yeah|yep|no|nope|not|sure|ok|okay|agreed|done|same|me[ ]too|sounds|works|will[ ]do
      | if[ ](?:so|not)|only[ ]if|unless|(?:as|so)[ ]long[ ]as
      | the[ ](?:result|answer|reason|catch)
      | (?:\S+[ ]){1,3}(?:their|them|they|his|her|she|he|him)|after[ ]that|got[ ]it
      | the[ ](?:others?|rest|latter|former))\b""",
    re.VERBOSE | re.IGNORECASE,
)
_TURNS_ABOUT = re.compile(
    r"\W*(?:(?:oh|ah|hmm|sorry)\W+)?(?:but|however|instead|actually|wait|no|nope|correction|update"
    r"|edit|except|unless|only|terms|note|scratch|exclud\w+|(?:fact|truth|reality)(?=:)|in fact"
    r"|april fools?|(?:just )?kidding|(?:that|this|it|we|i) (?:is|was|were) (?:wrong|false))\b",
    re.IGNORECASE,
)
_CAUTION = re.compile(
    r"(?:^|please )(?:do not|don['’]t|never|avoid)\b|\b(?:must|deadline|required|exclud\w+)\b", re.I
)
_COURTESY = re.compile(
    r"(?:\w+ )?thank|(?:we|i)(?:['’]re|['’]m| are| am) (?:so )?sorry|let (?:me|us) know|stay tuned"
    r"|more soon",
    re.IGNORECASE,
)
_WHEN = re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|to(?:day|night|morrow)|free", re.I)
_FIGURE_WORTH, _NAME_WORTH = 3.0, 2.0
_LEDE_WEIGHT, _ITEM_WEIGHT, _OPENER_WEIGHT = 1.7, 1.7, 1.2
_CAUTION_WEIGHT, _COURTESY_WEIGHT = 2.5, 0.6
# A shorter sentence, such as "Big news!", only announces the lede, which tells the news.
LEDE_LENGTH, _LATEST_LEDE = 45, 3
_FRAGMENT_WORDS = 3
# A later pronoun mostly stands for something in its own sentence. "This" mostly tells a time.
_REFERRING, _REFERRING_WORDS = PRONOUNS - {"this"} | {"that", "those"}, 8
_FOOTNOTE_MARKS = ("*", "†")


@dataclass(eq=False)
class Piece:
    """A sentence. Its `tail` is the emoji, links and hashtags after it."""

    line: Line
    start: int
    end: int
    text: str
    tail: str = ""
    weight: float = 1.0
    needs: list["Piece"] = field(default_factory=list)  # It may stay only if they do.
    items: list["Piece"] = field(default_factory=list)  # It may stay only if one of them does.


def worth(text: str) -> float:
    """Return about how much a text says. Figures, dates and names count most."""
    total = 0.0
    for number, term in enumerate(_TERM.findall(LINK.sub("0", text))):
        if term[0] == "@" or any(map(str.isdigit, term)) or _WHEN.fullmatch(term):
            total += _FIGURE_WORTH
        elif not is_function_word(term):
            total += _NAME_WORTH if number and term[0].isupper() else 1
    return total


def pieces_of(text: str, lines: Sequence[Line]) -> list[Piece]:
    return [piece for line in lines for piece in _sentences(text, line)]


def connect(pieces: Sequence[Piece], *, is_prose: bool = False) -> None:
    """Give each piece its weight, and the pieces that it makes no sense without.

    A sentence of prose needs the one that opens its line only if it refers to something.
    """
    ledes = (piece for piece in pieces[:_LATEST_LEDE] if len(piece.text) >= LEDE_LENGTH)
    lede = next((p for p in ledes if not p.line.is_item), pieces[0])
    heading, opener = None, pieces[0]
    lede.weight *= _LEDE_WEIGHT
    pieces[0].weight = lede.weight
    for before, piece in pairwise(pieces):
        opens_line = piece.line != before.line
        if opens_line:
            opener = piece
            if not before.line.is_item or not piece.line.is_item:
                is_heading = piece.line.is_item and not before.text.endswith((".", "!"))
                heading = before if is_heading else None
        if piece.line.is_item and opens_line:
            if heading:
                heading.items.append(piece)
                piece.needs.append(heading)
        elif _follows_on(piece, before):
            piece.needs.append(before)
        leans = _refers(piece) if is_prose else not has_link(piece)
        if leans and not (opens_line or piece is lede):
            piece.needs.append(opener)
        piece.needs.append(lede if piece.start > lede.start else pieces[0])
        if before.text.endswith(":") and not piece.line.is_item:
            before.items.append(piece)
        piece.weight *= _weight(piece, opens_line=opens_line)
        if _TURNS_ABOUT.match(piece.text):  # What it corrects would mislead without it.
            before.needs.append(piece)
    _tie_footnotes(pieces)


def _tie_footnotes(pieces: Sequence[Piece]) -> None:
    for note in (piece for piece in pieces if piece.text.startswith(_FOOTNOTE_MARKS)):
        for piece in pieces:
            if piece.start < note.start and note.text[0] in piece.text[1:]:
                piece.needs.append(note)


def _weight(piece: Piece, *, opens_line: bool) -> float:
    if is_courtesy(piece):
        return _COURTESY_WEIGHT
    if _CAUTION.search(piece.text):
        return _CAUTION_WEIGHT
    return _ITEM_WEIGHT if opens_line and piece.line.is_item else _OPENER_WEIGHT**opens_line


def _follows_on(piece: Piece, before: Piece) -> bool:
    is_fragment = piece.line == before.line and len(piece.text.split()) <= _FRAGMENT_WORDS
    is_fragment = is_fragment and not has_link(piece)
    is_answer = before.text.endswith((":", "?"))
    return is_fragment or is_answer or points_back(piece)


def has_link(piece: Piece) -> bool:
    return bool(LINK.search(piece.text + piece.tail))


def is_courtesy(piece: Piece) -> bool:
    return bool(_COURTESY.match(piece.text))


def _refers(piece: Piece) -> bool:
    """Whether it may speak of something that an earlier sentence named."""
    words = re.findall(r"\w+", piece.text.lower())[:_REFERRING_WORDS]
    return piece.line.is_item or words[:1] == ["the"] or not _REFERRING.isdisjoint(words)


def points_back(piece: Piece) -> bool:
    return bool(_POINTS_BACK.match(piece.text))


def _sentences(text: str, line: Line) -> Iterator[Piece]:
    own = text[line.start : line.end]
    ornaments = list(_ORNAMENTS.finditer(own))
    opening = {found.start(): found.end() for found in ornaments}
    closing = {found.end(): found.start() for found in ornaments}
    # Emoji and links after a stop belong to the sentence before them.
    starts = {opening.get(each.start, each.start) for each in split_sentences(own)[1:]}
    edges = sorted({0, len(own), *starts})
    for start, end in pairwise(edges):
        start += len(own[start:end]) - len(own[start:end].lstrip())
        end = start + len(own[start:end].rstrip())
        tail = closing.get(end, end)
        words = start + len(own[start:tail].rstrip()) if tail > start else end
        if start < end:
            said, after = on_one_line(own[start:words]), re.sub(r"\s+", " ", own[words:end])
            yield Piece(line, line.start + start, line.start + end, said, after)
