"""The steps that every engine passes through. They alone guarantee the limit.

clean -> fits already? -> the engine's first faithful candidate -> else `compress` -> else a cut
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from gistfit.cutting import cut
from gistfit.engines.base import Candidate, Engine, Reading
from gistfit.errors import FitError, InputError
from gistfit.faithfulness import find_faults
from gistfit.limits.budget import Budget
from gistfit.options import Options
from gistfit.result import Result, Span
from gistfit.text.cleaning import clean
from gistfit.text.source import Source

MAX_CHARACTERS = 5_000_000
_MOST_CANDIDATES = 40
_WORD = re.compile(r"\S+")


class Pipeline:
    """One text, ready to be shortened to any limit up to `largest`."""

    def __init__(
        self, text: str, largest: Budget, options: Options, load: Callable[[Options], Engine]
    ) -> None:
        if not isinstance(text, str):
            raise InputError(f"the text must be a string, not {type(text).__name__}")
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the text is over the maximum of {MAX_CHARACTERS:,} characters")
        self._text, self._largest, self._options, self._load = text, largest, options, load
        self._cleaned = clean(text, options.markup)
        self._source = Source(self._cleaned.text)
        self._readings: dict[str, Reading] = {}
        self._faults: dict[Candidate, list[str]] = {}

    def shorten(self, budget: Budget) -> Result:
        result = self._shorten(budget)
        is_short = not budget.is_reached(result.text)
        if is_short:
            length = f"{result.length} {budget.unit}"
            miss = f"the result has {length}, under the minimum of {budget.minimum}"
            result = replace(result, warnings=(*result.warnings, miss))
        if self._options.strict and result.how == "cut":
            raise FitError(f"no finished text fits in {budget.limit} {budget.unit}")
        if self._options.strict and (result.how == "empty" or is_short):
            raise FitError(result.warnings[0 if result.how == "empty" else -1])
        return result

    def _shorten(self, budget: Budget) -> Result:
        text, source = self._text, self._source
        if not source.text.strip():
            return _empty(budget, "the text has no content")
        if self._cleaned.markup == "none" and budget.fits(text):
            whole = ((0, len(text)),)
            return Result(
                text, budget.measure(text), budget.limit, budget.unit, None, "unchanged", whole
            )
        is_worth_keeping = source.has_content or len(source.sentences) == 1  # As "<b>42</b>" is.
        if is_worth_keeping and self._one_line.text and budget.fits(self._one_line.text):
            return self._result(self._one_line, budget, None)
        if not source.has_content:
            return _empty(budget, "the text has no content")
        passed_over: tuple[str, ...] = ()
        for engine in self._engines():
            if candidate := self._choose(engine, budget):
                candidate = candidate._replace(warnings=passed_over + candidate.warnings)
                return self._result(candidate, budget, engine.name)
            passed_over = (f"{engine.name} wrote nothing faithful that fits, so compress did",)
        candidate = cut(source, budget)
        if candidate and candidate.text and budget.fits(candidate.text):
            return self._result(self._with_faults(candidate), budget, None)
        return _empty(budget, f"nothing fits in {budget.limit} {budget.unit}")

    @cached_property
    def _one_line(self) -> Candidate:
        """Every word, with markup, bullets and line breaks gone."""
        source, sentences = self._source, self._source.sentences
        lines = (
            source.line(sentence, finished=following is not None and following.opens_line)
            for sentence, following in zip(sentences, [*sentences[1:], None], strict=False)
        )
        return Candidate(" ".join(lines), tuple((s.start, s.end) for s in sentences))

    def _engines(self) -> Iterator[Engine]:
        engine = self._load(self._options)
        yield engine
        if engine.name != "compress":
            yield self._load(replace(self._options, engine="compress", model=None, weight=None))

    def _choose(self, engine: Engine, budget: Budget) -> Candidate | None:
        """The first candidate that fits and is faithful, and reaches the minimum if any does."""
        if engine.name not in self._readings:
            self._readings[engine.name] = engine.read(self._source, self._largest, self._options)
        proposals = self._readings[engine.name].propose(
            budget, self._options.style_at(budget.limit)
        )
        too_short = None
        for candidate in islice(proposals, _MOST_CANDIDATES):
            if not candidate.text or not budget.fits(candidate.text):
                continue
            if not engine.is_published(self._options) and self._find_faults(candidate):
                continue
            if budget.is_reached(candidate.text):
                return self._with_faults(candidate)
            too_short = too_short or candidate
        return too_short and self._with_faults(too_short)

    def _find_faults(self, candidate: Candidate) -> list[str]:
        if candidate not in self._faults:
            self._faults[candidate] = find_faults(self._source, candidate.text, candidate.spans)
        return self._faults[candidate]

    def _with_faults(self, candidate: Candidate) -> Candidate:
        faults = (f"may misstate the source: {fault}" for fault in self._find_faults(candidate))
        return candidate._replace(warnings=(*candidate.warnings, *faults))

    def _result(self, candidate: Candidate, budget: Budget, engine: str | None) -> Result:
        text, spans, how, warnings = candidate
        spans = tuple(part for span in spans for part in self._source_spans(*span))
        how = "unchanged" if text == self._text else how
        return Result(
            text, budget.measure(text), budget.limit, budget.unit, engine, how, spans, warnings
        )

    def _source_spans(self, start: int, end: int) -> list[Span]:
        """A span in the caller's string, parted wherever markup lay between words."""
        cleaned = self._cleaned
        if cleaned.markup == "none":
            return [cleaned.source_span(start, end)]
        spans: list[Span] = []
        for word in _WORD.finditer(cleaned.text, start, end):
            first, last = cleaned.source_span(*word.span())
            adjoins = spans and not self._text[spans[-1][1] : first].strip()
            spans.append((spans.pop()[0] if adjoins else first, last))
        return spans


def _empty(budget: Budget, reason: str) -> Result:
    return Result("", 0, budget.limit, budget.unit, None, "empty", warnings=(reason,))
