"""The ways to shorten a text around what must stay: its opening, its ending, and its essentials."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from gistfit.limits.budget import Budget
from gistfit.options import MOST_PHRASES, Options
from gistfit.pipeline.candidates import Draft, Drafter
from gistfit.pipeline.endings import NO_ENDING, Ending, find_ending
from gistfit.pipeline.essentials import Essential, find_opening
from gistfit.text.phrases import phrase_pattern

_LINK_SHARE = 0.5  # A closing link stays only if it takes no more of the room.


class Part(NamedTuple):
    """The text between an opening and an ending, in which the drafter keeps the `essentials`."""

    drafter: Drafter
    opening: str = ""
    ending: Ending = NO_ENDING
    essentials: tuple[Essential, ...] = ()

    def leaves_room(self, budget: Budget) -> bool:
        if not (self.opening or self.ending.kept or self.essentials):
            return True
        kept = [*self.essentials, Essential(self.ending.kept, _LINK_SHARE)]
        affixes = budget.measure("")
        return budget.fits(self.opening + " ".join(each.phrase for each in kept)) and all(
            budget.measure(phrase) - affixes <= share * (budget.limit - affixes)
            for phrase, share in kept
        )

    def attempt(
        self, way: Callable[[Drafter, Budget], Draft | None], budget: Budget
    ) -> Draft | None:
        if not (self.opening or self.essentials) and self.ending is NO_ENDING:
            return way(self.drafter, budget)
        if not self.leaves_room(budget):
            return None
        opening = budget.respell(" ".join(self.opening.split())) + " " * bool(self.opening)
        around, closing = budget, self.ending.kept
        if opening or closing:
            around = replace(budget, prefix=budget.prefix + opening, suffix=closing + budget.suffix)
        draft = way(self.drafter, around)
        if not (draft and (framed := self._framed(draft, opening, budget))):
            return None
        variants = (self._framed(variant, opening, budget) for variant in draft.variants)
        return framed._replace(variants=filter(None, variants))

    def _framed(self, draft: Draft, opening: str, budget: Budget) -> Draft | None:
        """Return the draft between the opening and the ending, if that fits."""
        start, end, closing, notes = self.ending
        if not (opening or closing):
            return draft._replace(notes=notes)
        middle, spans = draft.candidate.text, draft.candidate.spans
        if self.opening and self.drafter.source.text[len(self.opening)].islower():
            middle = self._in_source_case(middle, spans)
        text = opening.lstrip() + middle + closing
        spans = ((0, len(self.opening.rstrip())), *spans, (start, end)) if spans else ()
        candidate = draft.candidate._replace(text=text, spans=tuple(s for s in spans if s[1]))
        return Draft(candidate, draft.engine, notes) if budget.fits(text) else None

    def _in_source_case(self, middle: str, spans: tuple[tuple[int, int], ...]) -> str:
        """After a label such as "fix: ", the first word takes no capital that the source lacks."""
        first = self.drafter.source.text[spans[0][0]] if spans else ""
        return first + middle[1:] if first == middle[0].lower() else middle


def parts_of(
    text: str,
    essentials: list[Essential],
    options: Options,
    drafter: Callable[[str, Options], Drafter],
) -> Iterator[Part]:
    """Yield the ways, from the one that keeps most. Every one keeps the opening."""
    phrases = [*options.keep, *(each.phrase for each in essentials)]
    ending = find_ending(text, phrases, options.rules)
    opening = find_opening(text[: ending.start] if ending else text, options.keep, options.rules)
    for count in reversed(range(len(essentials) + 1)):
        for end in (ending, NO_ENDING) if ending else (NO_ENDING,):
            # Line ends stand in for the opening, so that offsets into the text still hold.
            middle = "\n" * len(opening) + text[len(opening) : end.start or None]
            inside = tuple(e for e in essentials[:count] if phrase_pattern(e.phrase).search(middle))
            keep = [phrase for phrase in options.keep if phrase_pattern(phrase).search(middle)]
            keep += [each.phrase for each in inside]
            is_same = keep == list(options.keep)
            own = options if is_same else options.updated({"keep": keep[:MOST_PHRASES]})
            yield Part(drafter(middle, own), opening, end, inside)
