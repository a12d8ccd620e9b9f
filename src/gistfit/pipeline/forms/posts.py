"""A post keeps its paragraphs, its list items, its closing hashtags and its closing link."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gistfit.caching import cached_property
from gistfit.limits.budget import Budget
from gistfit.markup.cleaning import Cleaned
from gistfit.pipeline.candidates import Draft
from gistfit.pipeline.forms.base import DraftPassage, Form, Line
from gistfit.pipeline.forms.outline import EMOJI, LINK, pieces_of
from gistfit.pipeline.forms.ranking import instructions, rank
from gistfit.pipeline.forms.trimming import MOST_PIECES, Trimmer, with_fewer_pieces
from gistfit.text.function_words import is_dangling, is_function_word
from gistfit.text.phrases import has_phrases

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_BULLET = re.compile(
    rf"(?:[-*+–—>] +|\d{{1,2}}[.)/] +|\d\ufe0f?\u20e3 *|[•·‣] *|[{EMOJI}]+ *"
    r"|(?:First|Second|Third|Fourth|Fifth|Finally)[,:] +)(?=\S)"
)
_HASHTAGS = re.compile(r"(?<!\S)#[^\W\d]\w*+(?:\s++#\w++)*+\Z")
_MARKDOWN_BULLET = re.compile(r"\s*((?:[-*+]|\d{1,2}[.)]) )[\s*_\[`]*")
_COUNT = re.compile(r"\b(?:[2-9]|10|two|three|four|five|six|seven|eight|nine|ten)\b", re.IGNORECASE)
_WRAPPED = 50  # A line this long that goes on in lower case shows that the text was wrapped.
_OPEN_LINE = re.compile(rf"(?m)^.{{{_WRAPPED - 10},}} (?P<last>[\w,]+) *\n *(?=(?P<next>\w\S*))")
_ADDRESS = re.compile(r"\W*?(?:\w+,? ){0,2}(?:@\w[\w.@-]*\w(?:,? (?:and |& )?)?)+")
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{2,}\b")
_DEMONSTRATIVE = re.compile(r"\b(?:[Tt]h[eo]se (\w+)|that (\w+)(?=[.!?]))")
_LONGEST_ENDING, _RETRIES = 2000, 4
_TAG_SHARE, _LINK_SHARE = 0.3, 0.5  # Of the room, at most.
_COUNTED_WEIGHT, _FILLED = 2.0, 0.5


class Post(Form):
    """A text that is over `within` times too long is an article, and keeps only its ending."""

    def __init__(
        self,
        source: str,
        cleaned: Cleaned,
        phrases: Sequence[str],
        within: float,
        draft_passage: DraftPassage,
    ) -> None:
        self._source, self._cleaned = source, cleaned
        self._within = within
        self._phrases, self._draft_passage = tuple(phrases), draft_passage
        text = cleaned.text.rstrip()
        self._tags: list[re.Match[str]] = []
        if tags := _HASHTAGS.search(text, max(0, len(text) - _LONGEST_ENDING)):
            self._tags = list(re.compile(r"\s*(\S+)").finditer(text, _after_words(text, tags)))
        self._body = text[: self._tags[0].start()] if self._tags else text
        address = _ADDRESS.match(self._body[:_LONGEST_ENDING])
        self._addressees = re.findall(r"@[\w.@-]*\w", address[0]) if address else []

    def draft(self, budget: Budget) -> Draft | None:
        is_near = len(self._body) <= self._within * budget.characters(self._body)
        has_parts = is_near and (len(self._lines) > 1 or self._addressees)
        if not (self._body.strip() and (has_parts or self._tags)):
            return None
        tags = self._kept_tags(budget, self._body if is_near else "")
        ending = "".join(_gap(tag[0], " ") + tag[1] for tag in tags)
        if self._tags and tags:
            ending = _gap(self._tags[0][0], " ") + ending.lstrip()
        draft = self._trimmed(budget, ending) if is_near else None
        if not draft and ending:
            around = replace(budget, suffix=ending + budget.suffix)
            if draft := self._draft_passage(self._body, around, "sentence"):
                said = draft.candidate._replace(text=draft.candidate.text + ending)
                draft = draft._replace(candidate=said)
        if not draft:
            return None
        spans = (*draft.candidate.spans, *(tag.span(1) for tag in tags))
        lost = len(self._tags) - len(tags)
        notes = (f"{lost} of {len(self._tags)} closing hashtags were dropped",) if lost else ()
        return Draft(draft.candidate._replace(spans=spans), draft.engine, draft.notes + notes)

    def _kept_tags(self, budget: Budget, body: str) -> list[re.Match[str]]:
        """Return the first hashtags that leave the words their room, and any that must stay."""
        tags, affixes = list(self._tags), budget.measure("")
        # The body's own hashtags count towards a destination's maximum.
        others = " ".join(re.findall(r"#\w+", body))
        for tag in reversed(self._tags[1:]):
            said = " ".join(each[1] for each in tags)
            is_small = budget.measure(said) - affixes <= _TAG_SHARE * (budget.limit - affixes)
            is_few = all(unit.measure(f"{others} {said}") <= most for unit, most in budget.shapes)
            if is_few and (is_small or (body and budget.fits(f"{body} {said}"))):
                break
            if not any(has_phrases(tag[1], (phrase,)) for phrase in self._phrases):
                tags.remove(tag)
        return tags

    def _trimmed(self, budget: Budget, ending: str) -> Draft | None:
        pieces = pieces_of(self._body, self._lines)
        if not 0 < len(pieces) <= MOST_PIECES:
            return None
        rank(pieces, self._body, budget, self._draft_passage)
        numbered = None
        for piece in pieces:
            if _COUNT.search(piece.text):  # As in "Three things we learnt:".
                for item in piece.items:
                    item.weight *= _COUNTED_WEIGHT
            if piece.line.lead[:1].isdigit() and piece.start == piece.line.start:
                if numbered and not re.match(r"1\D", piece.line.lead):
                    piece.needs.append(numbered)  # So the numbers have no gap.
                numbered = piece
        links = [link.rstrip(".,!)") for link in LINK.findall(self._body)[-1:]]
        links = [link for link in links if budget.measure(link) <= _LINK_SHARE * budget.limit]
        phrases = [*self._phrases, *links, *self._addressees]
        # The first name of the opening mostly says what the post is about.
        names = _NAME.findall(pieces[0].text)[:1] if pieces[0].weight >= 1 else []
        names += _referents(self._body)
        for kept in dict.fromkeys([(*phrases, *names), tuple(phrases)]):
            if draft := Trimmer(pieces, kept, self._draft_passage).draft(budget, ending, _RETRIES):
                break
        least = _FILLED * min(budget.limit, budget.measure(self._body))
        if not draft or budget.measure(draft.candidate.text) < least:
            return None
        steps = [step for each in instructions(pieces) for step in each]
        lost = len(set(steps) - set(with_fewer_pieces(pieces, draft.candidate.spans)))
        return draft._replace(notes=(f"{lost} of {len(steps)} steps were dropped",) * (lost > 0))

    @cached_property
    def _lines(self) -> list[Line]:
        text = self._body
        lines: list[Line] = []
        is_wrapped = not text.lstrip()[:1].islower() and any(
            is_dangling(wrap["last"]) or (wrap["next"].islower() and not LINK.match(wrap["next"]))
            for wrap in _OPEN_LINE.finditer(text)
        )
        for found in _LINE.finditer(text):
            start, end = found.span()
            bullet = _BULLET.match(text, start, end)
            lead = bullet[0] if bullet else self._stripped_bullet(start)
            gap = _gap(text[lines[-1].end : start]) if lines else ""
            goes_on = is_wrapped and gap == "\n" and not (lead or LINK.match(text, start))
            if goes_on and _is_full(text, lines[-1]):
                lines[-1] = lines[-1]._replace(end=end)
                continue
            if lead and not bullet and lines and lines[-1].lead:
                gap = "\n"
            lines.append(Line(bullet.end() if bullet else start, end, lead, gap))
        return list(_with_items(lines))

    def _stripped_bullet(self, start: int) -> str:
        """Return the bullet that a line had before its Markdown was stripped."""
        if self._cleaned.markup != "markdown":
            return ""
        first = self._cleaned.source_span(start, start + 1)[0]
        bullet = _MARKDOWN_BULLET.fullmatch(
            self._source, self._source.rfind("\n", 0, first) + 1, first
        )
        return bullet[1] if bullet else ""


def _after_words(text: str, tags: re.Match[str]) -> int:
    """Return where the closing hashtags start. One that ends a sentence's words is of it."""
    before = text[: tags.start()].rstrip()
    is_a_word = before[-1:].isalpha() and "\n" not in text[len(before) : tags.start()]
    last = before[-200:].rpartition(" ")[2]
    if is_a_word and last and is_dangling(last):
        return tags.start() + len(tags[0].split()[0])
    return len(before)


def _referents(text: str) -> Iterator[str]:
    """Yield each earlier word that a phrase such as "those blocks" or "that code." repeats."""
    for found in _DEMONSTRATIVE.finditer(text):
        word = found[1] or found[2]
        if not is_function_word(word) and has_phrases(text[: found.start()], (word,)):
            yield word


def _gap(spacing: str, default: str = "\n") -> str:
    return "\n" * min(spacing.count("\n"), 2) or default


def _is_full(text: str, line: Line) -> bool:
    return line.end - text.rfind("\n", 0, line.end) > _WRAPPED


def _with_items(lines: list[Line]) -> Iterator[Line]:
    """A lone line that opens with an emoji is no list item."""
    for number, line in enumerate(lines):
        beside = lines[max(number - 1, 0) : number] + lines[number + 1 : number + 2]
        is_listed = any(other.lead for other in beside)
        yield line._replace(is_item=bool(line.lead) and is_listed)
