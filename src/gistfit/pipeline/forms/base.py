"""What the pipeline asks of a form, and what it lends to one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from gistfit.limits.budget import Budget
from gistfit.options import Style
from gistfit.pipeline.candidates import Draft
from gistfit.result import Span


class Line(NamedTuple):
    """`lead` is a bullet or a speaker's name, and `gap` parts the line from the one before."""

    start: int
    end: int
    lead: str = ""
    gap: str = "\n"
    is_item: bool = False


class DraftPassage(Protocol):
    def __call__(
        self, text: str, budget: Budget, style: Style, *, is_trial: bool = False
    ) -> Draft | None:
        """Return a finished summary of a plain passage, with spans into that passage.

        A trial is one of many, so `compress` stands in for a slow engine.
        """


class Form(ABC):
    """Where it has no draft, `to_cut` is cut. If that is empty, the text is shortened as prose."""

    to_cut = ""

    @abstractmethod
    def draft(self, budget: Budget) -> Draft | None:
        """Return a finished draft that fits, if there is one."""


def shifted(spans: Iterable[Span], offset: int) -> tuple[Span, ...]:
    return tuple((start + offset, end + offset) for start, end in spans)


def meets(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def only(text: str, spans: Sequence[Span]) -> str:
    """Return the text with line ends in place of all but these spans, so that offsets hold."""
    parts: list[str] = []
    done = 0
    for start, end in spans:
        gap = text[done:start]
        parts += "\n" * len(gap) if gap.strip() else gap, text[start:end]
        done = end
    return "".join(parts)


def combined(draft: Draft, parts: Iterable[Draft]) -> Draft:
    """Return the draft with its parts' engine, their warnings and their lowest confidence."""
    written = [part for part in parts if part.engine]
    candidates = [part.candidate for part in written]
    is_rewritten = any(each.how == "rewritten" for each in candidates)
    candidate = draft.candidate._replace(
        how="rewritten" if is_rewritten else draft.candidate.how,
        warnings=tuple(dict.fromkeys(warning for each in candidates for warning in each.warnings)),
        confidence=min(
            (c.confidence for c in candidates if c.confidence is not None), default=None
        ),
    )
    return Draft(candidate, written[0].engine if written else None, draft.notes)
