"""From a source and a budget to one candidate.

every word, if that fits -> the engine's first faithful candidate -> else `compress` -> else a cut
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import filterfalse, islice
from typing import NamedTuple

from gistfit.caching import cached_property
from gistfit.engines.base import Candidate, Engine, Reading, Shunning, Steerable
from gistfit.engines.loading import engine_spec, reads_any_language
from gistfit.engines.table import DEFAULT_ENGINE, ENGINES
from gistfit.errors import FitError
from gistfit.limits.budget import Budget, Limit
from gistfit.limits.sms import encoding_of
from gistfit.limits.units import GSM, Unit
from gistfit.meaning.check import find_faults
from gistfit.options import Keywords, Options
from gistfit.pipeline.budgets import guided
from gistfit.pipeline.last_resort import cut, phrases_alone
from gistfit.pipeline.review import MISSTATEMENT
from gistfit.pipeline.variety import Variety
from gistfit.result import Span
from gistfit.text.phrases import has_phrases
from gistfit.text.scripts import join_lines
from gistfit.text.source import Source

FALLBACK = Keywords(engine=DEFAULT_ENGINE, model=None, weight=None)
_MOST_CANDIDATES = 40


class Draft(NamedTuple):
    candidate: Candidate
    engine: str | None = None
    notes: tuple[str, ...] = ()
    variants: Iterable["Draft"] = ()  # Each is searched for only when it is asked for.


class Drafter:
    """One cleaned text, for any limit up to `largest`. It holds every phrase of `options.keep`."""

    def __init__(
        self, text: str, largest: Budget, options: Options, load: Callable[[Options], Engine]
    ) -> None:
        self.source = Source(text)
        self._largest, self._options, self._load = largest, options, load
        self._phrases = tuple(options.keep)
        self._readings: dict[tuple[str, Unit], Reading] = {}
        self._faults: dict[tuple[str, tuple[Span, ...]], list[str]] = {}

    def whole(self, budget: Budget) -> Draft | None:
        """Return every word, with bullets and line breaks gone, if that fits."""
        source = self.source
        is_worth_keeping = len(source.sentences) == 1 or source.has_content  # As "<b>42</b>" is.
        if is_worth_keeping and self._is_allowed(self.one_line, budget):
            return Draft(self.one_line)
        return None

    def shortened(self, budget: Budget) -> Draft | None:
        """Return an engine's summary, if any has a faithful one that fits."""
        draft = None
        for way in guided(budget, self.source.text):
            needs_ucs2 = draft and encoding_of(budget.finish(draft.candidate.text)) == "UCS-2"
            if not (way.steering.unit is GSM and needs_ucs2):
                draft = self._by_engines(way) or draft
        return draft

    def last_resort(self, budget: Budget) -> Draft | None:
        candidate = cut(self.source, budget)
        if self._phrases and not (candidate and self._is_allowed(candidate, budget)):
            candidate = phrases_alone(self.source, self._phrases, budget)
            if not self._is_allowed(candidate, budget):
                kept = ", ".join(f'"{phrase}"' for phrase in self._phrases)
                raise FitError(f"{kept} must be kept, and does not fit in {budget}")
        if candidate and self._is_allowed(candidate, budget):
            return Draft(self._with_faults(candidate))
        return None

    @cached_property
    def one_line(self) -> Candidate:
        source, sentences = self.source, self.source.sentences
        lines = [
            source.line(sentence, finished=following is not None and following.opens_line)
            for sentence, following in zip(sentences, [*sentences[1:], None], strict=False)
        ]
        return Candidate(join_lines(lines), tuple((s.start, s.end) for s in sentences))

    def _by_engines(self, budget: Budget) -> Draft | None:
        for engine, passed_over in self._engines():
            drafts = (
                Draft(candidate._replace(warnings=passed_over + candidate.warnings), engine.name)
                for candidate in self._choose(engine, budget)
            )
            if first := next(drafts, None):
                return first._replace(variants=drafts)
        return None

    @cached_property
    def _own_engine(self) -> Engine | None:
        """The chosen engine, if it can read this text. English is asked first: it opens no file."""
        reads = self.source.is_english or reads_any_language(self._options)
        return self._load(self._options) if reads else None

    def _engines(self) -> Iterator[tuple[Engine, tuple[str, ...]]]:
        """Yield each engine to try, with why the one before it would not do."""
        if engine := self._own_engine:
            yield engine, ()
            name, keeps = engine.name, " and has every kept phrase" if self._phrases else ""
            reason = f"{name} wrote nothing faithful that fits{keeps}, so {DEFAULT_ENGINE} did"
        else:
            name = engine_spec(self._options).name
            reason = f"{name} reads only English, so {DEFAULT_ENGINE} was used"
        if name != DEFAULT_ENGINE:
            yield self._load(self._options.updated(FALLBACK)), (reason,)

    def _choose(self, engine: Engine, budget: Budget) -> Iterator[Candidate]:
        """Yield the first faithful candidate that fits, and then its variants.

        It reaches the minimum if any does, and breaks no editorial rule if a sound one does not.
        """
        style = self._options.style_at(budget.characters(self.source.text))
        reading = self._reading(engine, budget)
        is_published = ENGINES[engine.name].is_published(self._options)
        proposals = self._allowed(reading.propose(budget, style), budget)
        first = None
        for candidate in proposals if is_published else filterfalse(self._find_faults, proposals):
            if budget.is_reached(candidate.text):
                first = candidate
                break
            first = first or candidate
        if first is None:
            return

        def search(shun: Shunning) -> Iterator[Candidate]:
            others = proposals  # Any other engine goes on from where it stopped.
            if isinstance(reading, Steerable):
                others = self._allowed(reading.propose_without(budget, style, shun), budget)
            return filterfalse(self._find_faults, others)

        variety = Variety(search, self.source, budget, self._phrases)
        first = first if is_published else variety.unrefused(first)
        yield self._with_faults(first)
        yield from variety.after(first)

    def _allowed(self, candidates: Iterator[Candidate], budget: Budget) -> Iterator[Candidate]:
        allowed = (candidate for candidate in candidates if self._is_allowed(candidate, budget))
        return islice(allowed, _MOST_CANDIDATES)

    def _reading(self, engine: Engine, budget: Budget) -> Reading:
        unit = budget.steering.unit
        if (engine.name, unit) not in self._readings:
            ways = guided(self._largest, self.source.text)
            largest = next((way for way in ways if way.steering.unit == unit), None)
            largest = largest or replace(self._largest, guide=Limit(unit, self._largest.limit))
            self._readings[engine.name, unit] = engine.read(self.source, largest, self._options)
        return self._readings[engine.name, unit]

    def _is_allowed(self, candidate: Candidate, budget: Budget) -> bool:
        text = candidate.text
        return bool(text) and budget.fits(text) and has_phrases(text, self._phrases)

    def _find_faults(self, candidate: Candidate) -> list[str]:
        said = candidate.text, candidate.spans
        if said not in self._faults:
            self._faults[said] = find_faults(self.source, *said)
        return self._faults[said]

    def _with_faults(self, candidate: Candidate) -> Candidate:
        faults = [f"{MISSTATEMENT}: {fault}" for fault in self._find_faults(candidate)]
        return candidate._replace(warnings=(*candidate.warnings, *faults)) if faults else candidate
