"""The steps that every text passes through. They alone guarantee the limit.

clean -> fits already? -> a draft -> prefix and suffix -> the count
"""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, islice

from gistfit.caching import cached_property
from gistfit.engines.base import Candidate, Engine
from gistfit.engines.loading import engine_spec
from gistfit.errors import FitError, InputError
from gistfit.limits.budget import Budget
from gistfit.limits.counting import count_finished
from gistfit.limits.sms import count_parts
from gistfit.limits.units import amount
from gistfit.markup.cleaning import Cleaned, clean, outside_code
from gistfit.options import Options
from gistfit.pipeline.affixes import is_only_name, without_affixes
from gistfit.pipeline.candidates import Draft, Drafter
from gistfit.pipeline.essentials import Essential, find_essentials
from gistfit.pipeline.parts import Part, parts_of
from gistfit.pipeline.review import MISSTATEMENT, has_same_words, is_worth_a_look
from gistfit.result import Result, Span
from gistfit.text.phrases import phrase_pattern
from gistfit.text.placeholders import first_branch
from gistfit.text.size import check_text

_CONFIDENCE_DIGITS = 3  # Rounded once, so that the flag agrees with the figure that is shown.
_WORD = re.compile(r"\S+")


class Pipeline:
    """One text, ready to be shortened to any limit up to `largest`."""

    def __init__(
        self, text: str, largest: Budget, options: Options, load: Callable[[Options], Engine]
    ) -> None:
        check_text(text)
        self._offset, self._text = without_affixes(text, options.prefix, options.suffix)
        self._largest, self._load = largest, load
        self._cleaned = _cleaned(self._text, options)
        plain = self._cleaned.text
        self._branch = first_branch(plain) and first_branch(outside_code(self._text))
        found = [phrase for phrase in options.keep if phrase_pattern(phrase).search(plain)]
        self._warnings = tuple(
            f'the text lacks "{phrase}", so it was not kept'
            for phrase in options.keep
            if phrase not in found and not phrase_pattern(phrase).search(largest.finish(""))
        )
        self._options = options.updated({"keep": found}) if options.keep else options
        self._drafter = Drafter(plain, largest, self._options, load)

    def _own(self, budget: Budget) -> Budget:
        """Return the budget, less its affixes if they would only repeat the text."""
        is_name = is_only_name(self._text, self._options.prefix, self._options.suffix)
        return replace(budget, prefix="", suffix="") if is_name else budget

    def shorten(self, budget: Budget) -> Result:
        budget = self._own(budget)
        return self._checked(self._draft(budget), budget)

    def variants(self, budget: Budget, count: int) -> list[Result]:
        """Return the summary, and then lines that each say something else."""
        budget = self._own(budget)
        first = self._draft(budget)
        drafts = chain([first], islice(first.variants, count - 1))
        return [self._checked(draft, budget) for draft in drafts]

    def _checked(self, draft: Draft, budget: Budget) -> Result:
        """Return the result, with a warning if it is too short. With `strict`, it may raise."""
        result = self._result(draft, budget)
        is_short = not budget.is_reached(draft.candidate.text)
        if is_short:
            unit = budget.minimum_unit or budget.unit
            length = amount(unit.measure(result.text), unit.name)
            miss = f"the result has {length}, under the minimum of {budget.minimum}"
            result = replace(result, warnings=(*result.warnings, miss))
        if self._options.strict and result.how == "cut":
            raise FitError(f"no finished text fits in {budget}")
        if self._options.strict and (result.how == "empty" or is_short):
            raise FitError(result.warnings[0 if result.how == "empty" else -1])
        return result

    def trim(self) -> Result:
        """Return the text that fits between the affixes, without them, for an engine's own use."""
        draft = self._draft(self._largest)
        return replace(self._result(draft, self._largest), text=draft.candidate.text)

    def ladder(self) -> list[Result]:
        """Return a rung wherever the finished summary changes and reaches the minimum."""
        if self._branch:
            self._draft(self._largest)  # It refuses a template that does not fit.
        rungs: list[Result] = []
        last = None
        for limit in range(1, self._largest.limit + 1):
            budget = self._own(replace(self._largest, limit=limit))
            draft = self._finished_draft(budget)
            if draft and draft.candidate.text != last and budget.is_reached(draft.candidate.text):
                rungs.append(self._result(draft, budget))
                last = draft.candidate.text
            if draft and draft.candidate.how == "unchanged":
                break
        return rungs

    def _draft(self, budget: Budget) -> Draft:
        return self._finished_draft(budget) or self._last_resort(budget)

    def _last_resort(self, budget: Budget) -> Draft:
        if self._branch:
            raise InputError(
                f"the text is a template with branches ({self._branch}) and does not fit in "
                f"{budget}; fill it in first, or shorten each branch on its own"
            )
        if not self._drafter.source.has_content:
            return _empty("the text has no content")
        # A cut needs no essentials to be flagged, and at the very last it takes the text's start.
        parts = [*(part for part in self._parts if not part.essentials), Part(self._drafter)]
        drafts = (part.attempt(Drafter.last_resort, budget) for part in parts)
        return next(filter(None, drafts), None) or _empty(f"nothing fits in {budget}")

    def _finished_draft(self, budget: Budget) -> Draft | None:
        """Return the draft, if there is one short of a cut."""
        return self._as_it_is(budget) or (None if self._branch else self._prose_draft(budget))

    def _as_it_is(self, budget: Budget) -> Draft | None:
        text, plain = self._text, self._cleaned.text
        if self._cleaned.markup == "none" and plain.strip() and budget.fits(text):
            return Draft(Candidate(text, how="unchanged"))
        # A template's lines stay apart, since a stop between them would be in a branch.
        fits = self._branch and budget.fits(plain)
        return Draft(Candidate(plain, ((0, len(plain)),))) if fits else None

    def _prose_draft(self, budget: Budget) -> Draft | None:
        draft = self._drafter.whole(budget)
        if draft or not self._drafter.source.has_content:
            return draft
        for part in self._parts:
            if part.leaves_room(budget):
                draft = part.attempt(Drafter.whole, budget)
                draft = draft or part.attempt(Drafter.shortened, budget)
                if draft or not part.essentials:
                    return draft
        return None

    @cached_property
    def _essentials(self) -> list[Essential]:
        """A published method keeps its own output, so it has none."""
        if engine_spec(self._options).is_published(self._options):
            return []
        return find_essentials(self._cleaned.text, self._options.rules)

    @cached_property
    def _parts(self) -> list[Part]:
        def drafter(text: str, options: Options) -> Drafter:
            is_whole = options is self._options and text == self._cleaned.text
            return self._drafter if is_whole else Drafter(text, self._largest, options, self._load)

        return list(parts_of(self._cleaned.text, self._essentials, self._options, drafter))

    def _result(self, draft: Draft, budget: Budget) -> Result:
        text, spans, how, warnings, confidence, _ = draft.candidate
        sent = budget.finish(text) if text else ""
        is_whole = how == "unchanged" or (
            bool(text) and has_same_words(text, self._drafter.one_line.text)
        )
        if text and not is_whole:
            lost = (p for p, _ in self._essentials if not phrase_pattern(p).search(text))
            warnings += tuple(f'{MISSTATEMENT}: there was no room for "{each}"' for each in lost)
        if how == "unchanged":
            spans = ((0, len(text)),)
            # The caller's own punctuation stays, unless a swap saves a message.
            as_given = budget.lay_out(budget.prefix + text + budget.suffix)
            if sent != as_given and budget.holds(as_given):
                sent = as_given if count_parts(as_given) == count_parts(sent) else sent
        else:
            spans = tuple(part for span in spans for part in self._source_spans(*span))
        if text and how in ("unchanged", "compressed"):
            is_same = sent == budget.prefix + self._text + budget.suffix
            how = "unchanged" if is_same else "compressed"
        count = count_finished(sent, budget)
        result = Result(
            text=sent,
            length=count.length,
            limit=count.limits[0].limit,
            unit=count.unit,
            engine=draft.engine,
            how=how,
            spans=tuple((start + self._offset, end + self._offset) for start, end in spans),
            warnings=warnings + self._warnings + count.warnings,
            notes=draft.notes + count.notes if text else (),
            confidence=None if confidence is None else round(float(confidence), _CONFIDENCE_DIGITS),
        )
        review = is_worth_a_look(result, self._options.review_below, keeps_every_word=is_whole)
        return replace(result, review=True) if review else result

    def _source_spans(self, start: int, end: int) -> list[Span]:
        """Return a span in the caller's string, parted wherever markup lay between words."""
        cleaned = self._cleaned
        if cleaned.text == self._text:
            return [(start, end)]
        spans: list[Span] = []
        for word in _WORD.finditer(cleaned.text, start, end):
            first, last = cleaned.source_span(*word.span())
            adjoins = spans and not self._text[spans[-1][1] : first].strip()
            spans.append((spans.pop()[0] if adjoins else first, last))
        return spans


def _cleaned(text: str, options: Options) -> Cleaned:
    """Return the text without its quoted mail and stack frames, unless they hold a kept phrase."""
    excerpt = clean(text, options.markup, excerpt=True)
    missing = [each for each in map(phrase_pattern, options.keep) if not each.search(excerpt.text)]
    whole = clean(text, options.markup) if missing else excerpt
    return whole if any(each.search(whole.text) for each in missing) else excerpt


def _empty(reason: str) -> Draft:
    return Draft(Candidate("", how="empty", warnings=(reason,)))
