"""A transcript has a "Name:" before each turn. Two speakers' words never join."""

from collections.abc import Sequence
from dataclasses import replace

from gistfit.caching import cached_property
from gistfit.limits.budget import Budget
from gistfit.options import Options
from gistfit.pipeline.candidates import Draft
from gistfit.pipeline.forms.base import DraftPassage, Form, Line, meets, only, shifted
from gistfit.pipeline.forms.corrections import bare_denial, corrections
from gistfit.pipeline.forms.courtesy import substance
from gistfit.pipeline.forms.messages import Chat
from gistfit.pipeline.forms.outline import Piece, connect, pieces_of, points_back
from gistfit.pipeline.forms.requests import is_opener
from gistfit.pipeline.forms.titles import ChatTitle
from gistfit.pipeline.forms.trimming import MOST_PIECES, Trimmer, with_fewer_pieces
from gistfit.pipeline.review import MISSTATEMENT
from gistfit.text.phrases import has_phrases
from gistfit.text.source import Source

_OUTCOME_WEIGHT = 1.5
_LEAST_CONFIDENCE = 0.6
_MOST_LATER = 4000  # The characters after a request in which its words are looked for.
_MOST_OPENERS = 4
_SHORTLIST = 400  # The characters of a long transcript that the model picks its turns by.


class Transcript(Form):
    def __init__(
        self, chat: Chat, phrases: Sequence[str], options: Options, draft_passage: DraftPassage
    ) -> None:
        text, turns, asked, code = chat
        self._text, self._phrases, self._options = text, phrases, options
        self._turns = [t._replace(gap="\n") if options.rules.layout_within else t for t in turns]
        self._draft_passage = draft_passage
        self._is_request = bool(asked)
        opening = _opening(chat, tuple(options.keep))
        self.to_cut = only(text, [(opening.start, opening.end)])
        later = text[opening.end :][:_MOST_LATER]
        name, answer = code.get(opening.start, ""), _details(chat, opening)
        self._request = ChatTitle(self.to_cut, draft_passage, later, name, answer)

    def draft(self, budget: Budget) -> Draft | None:
        is_title = self._options.style_at(budget.characters(self._text)) == "headline"
        draft = None if is_title else self._trimmed(budget)
        if not draft:
            draft = self._request.draft(budget)
            if self._is_request:  # What was asked stays so, whatever the answer.
                if not (draft and is_title):
                    return draft
                mended = self._request.mended(draft, budget)
                return mended if has_phrases(mended.candidate.text, tuple(self._phrases)) else draft
            if is_title and draft and self._lost_correction(draft):
                draft = self._trimmed(budget) or draft
        if not (draft and (lost := self._lost_correction(draft))):
            return draft
        if better := self._denied(budget) or self._alone(lost, budget):
            return better
        warning = f'{MISSTATEMENT}: there was no room for the later turn "{lost.text}"'
        warnings = (*draft.candidate.warnings, warning)
        return draft._replace(candidate=draft.candidate._replace(warnings=warnings))

    def _trimmed(self, budget: Budget) -> Draft | None:
        return self._trimmer.draft(budget) if len(self._pieces) <= MOST_PIECES else None

    @cached_property
    def _trimmer(self) -> Trimmer:
        return Trimmer(self._pieces, self._phrases, self._draft_passage)

    def _denied(self, budget: Budget) -> Draft | None:
        """Return the first corrected claim with the bare denial that follows it, as "he's not"."""
        claim, later = self._corrections[0]
        denial = bare_denial(later)
        if not denial or claim is not self._said[0] or later is not self._said[1]:
            return None
        pair = [
            Piece(claim.line, claim.start, claim.end, claim.text),
            Piece(later.line, later.start, later.start + len(denial), f"{denial}."),
        ]
        pair[0].needs, pair[1].needs = [pair[1]], [pair[0]]
        return self._sound(Trimmer(pair, self._phrases, self._draft_passage).draft(budget))

    def _alone(self, later: Piece, budget: Budget) -> Draft | None:
        """Return a correction under its speaker's name, if it makes sense without its claim."""
        lead = later.line.lead
        room = replace(budget, prefix=budget.prefix + lead)
        leans = points_back(later) or not later.text[0].isalpha()  # As a bare figure does.
        draft = None if leans else self._draft_passage(later.text, room, "headline")
        if not draft or (draft.candidate.confidence or 1) < _LEAST_CONFIDENCE:
            return None
        if later.text.endswith("?") and draft.engine:  # Its mark could pass to a statement.
            return None
        text, spans = lead + draft.candidate.text, shifted(draft.candidate.spans, later.start)
        return self._sound(
            draft._replace(candidate=draft.candidate._replace(text=text, spans=spans))
        )

    def _sound(self, draft: Draft | None) -> Draft | None:
        """Return the draft, unless it lacks a kept phrase or a correction."""
        is_whole = draft and has_phrases(draft.candidate.text, tuple(self._phrases))
        return draft if draft and is_whole and not self._lost_correction(draft) else None

    def _lost_correction(self, draft: Draft) -> Piece | None:
        """Return a sentence that the draft lacks, though it corrects one that the draft has."""

        def is_kept(piece: Piece) -> bool:
            return meets((piece.start, piece.end), draft.candidate.spans)

        lost = (
            later for claim, later in self._corrections if is_kept(claim) and not is_kept(later)
        )
        return next(lost, None)

    @cached_property
    def _corrections(self) -> list[tuple[Piece, Piece]]:
        return list(corrections(self._said))

    @cached_property
    def _said(self) -> list[Piece]:
        """The sentences that are more than courtesy. A bare "No" is, and so is any answer."""
        every = pieces_of(self._text, self._turns)
        return [
            piece
            for before, piece in zip([None, *every], every, strict=False)
            if substance(Source(piece.text))
            or (before and before.line != piece.line and (_asks(before) or _is_no(piece)))
        ] or every

    @cached_property
    def _pieces(self) -> list[Piece]:
        pieces = self._said
        connect(pieces)
        for claim, later in self._corrections:
            claim.needs.append(later)
        for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
            if following and following.line == piece.line:
                continue
            if following and _asks(piece):
                piece.items.append(following)  # A question that lost its answer says little.
            # On one line, a turn needs a stop before the next speaker's name.
            if piece.line.gap == " " and piece.text[-1].isalnum() and not piece.tail:
                piece.text += "."
        pieces[-1].weight *= _OUTCOME_WEIGHT
        if len(pieces) <= MOST_PIECES:
            return pieces
        words = only(self._text, [(turn.start, turn.end) for turn in self._turns])
        gist = self._draft_passage(words, Budget(_SHORTLIST), "sentence")
        return with_fewer_pieces(pieces, gist.candidate.spans) if gist else pieces


def _asks(piece: Piece) -> bool:
    return piece.text.endswith("?") and bool(substance(Source(piece.text)))


def _is_no(piece: Piece) -> bool:
    return piece.text.rstrip(".!").lower() == "no"


def _details(chat: Chat, opening: Line) -> str:
    """Return the asker's next turn, at its own offsets, if it answers a question in the reply."""
    match [turn for turn in chat.turns if turn.start > opening.start]:
        case [reply, answer, *_] if answer in chat.asked and reply not in chat.asked:
            question = Source(chat.text[reply.start : reply.end])
            if any(question.text[end - 1] == "?" for _, end in substance(question)[-1:]):
                return only(chat.text, [(answer.start, answer.end)])
    return ""


def _opening(chat: Chat, keep: tuple[str, ...]) -> Line:
    """Return the asker's first turn that says something."""
    text, turns, asked, code = chat

    def words(turn: Line) -> str:
        return text[turn.start : turn.end]

    def only_opens(turn: Line) -> bool:
        if keep or turn.start in code or turn not in asked[:_MOST_OPENERS]:
            return False
        reply = next((words(each) for each in turns if each.start > turn.start), "")
        later = (words(each) for each in asked if each.start > turn.start)
        return is_opener(words(turn), reply, later)

    holders = (turn for turn in [*asked, *turns] if has_phrases(words(turn), keep))
    said = (turn for turn in holders if substance(Source(words(turn))) and not only_opens(turn))
    return next(said, (asked or turns)[0])
