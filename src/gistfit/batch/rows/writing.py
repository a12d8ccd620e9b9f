"""Turning a text into a cell that its file can hold."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import gistfit
from gistfit.batch.rows.formulas import GUARD, guarded
from gistfit.batch.rows.outcome import Outcome
from gistfit.batch.rows.plan import Plan, Target
from gistfit.engines.loading import uses_endpoint
from gistfit.errors import EndpointError, InputError
from gistfit.options import Keywords
from gistfit.result import Result
from gistfit.summarizer import Summarizer

LIMIT_OPTIONS = ("min", "unit", "parts", "font_size", "link_length")
_MOST_OUTAGES = 5
_MODEL_OPTIONS = ("engine", "model", "weight", "base_url", "timeout", "instructions")
_GUARDED = f"got a leading {GUARD} so as not to run as a formula (--raw-formulas)"


class CellWriter:
    """It holds the loaded models, and is safe to share between threads."""

    def __init__(self) -> None:
        self._summarizers: dict[tuple[Any, ...], Summarizer] = {}
        self._outages = 0  # In a row.

    def __call__(
        self, plan: Plan, target: Target, text: str, given: Keywords, count: int = 1
    ) -> Outcome:
        """Return the summary, and up to `count` lines in all. `given` are the command's options."""
        first, *rest = self._summarize(text, target, given, count)
        summary = _guarded(plan, first.text)
        if summary != first.text and not fits(summary, target):
            prefix = GUARD + target.options.get("prefix", "")
            narrower = target.with_options(target.options | {"prefix": prefix})
            [first] = self._summarize(text, narrower, given, 1)
            first = replace(first, text=first.text[1:])
        others = []
        for result in rest:
            with suppress(InputError):  # A line that the file cannot hold is one fewer.
                if fits(_guarded(plan, result.text), target):
                    others.append(_outcome(plan, result))
        return _outcome(plan, first, tuple(others))

    def _summarize(self, text: str, target: Target, given: Keywords, count: int) -> list[Result]:
        """A dead endpoint is given up on, so that the run ends soon with the rows it finished."""
        is_remote = uses_endpoint(target.options.get("engine"))
        if is_remote and self._outages >= _MOST_OUTAGES:
            raise EndpointError(f"not tried, after {_MOST_OUTAGES} failures of the endpoint")
        # Outputs with one model share it. The summarizer knows when a row's engine leaves it.
        model = {name: value for name, value in given.items() if name in _MODEL_OPTIONS}
        if (key := tuple(model.items())) not in self._summarizers:
            self._summarizers.setdefault(key, Summarizer(**cast(Keywords, model)))
        options = cast(Keywords, {k: v for k, v in target.options.items() if (k, v) not in key})
        summarizer = self._summarizers[key]
        try:
            if count == 1:
                results = [summarizer.summarize(text, target.limit, **options)]
            else:
                results = summarizer.variants(text, target.limit, count, **options)
        except EndpointError:
            self._outages += 1
            raise
        if is_remote and results[0].engine and self._outages < _MOST_OUTAGES:
            self._outages = 0
        return results


def fits(text: str, target: Target) -> bool:
    """Whether a finished cell is within the limit."""
    counted = {k: v for k, v in target.options.items() if k in ("destination", *LIMIT_OPTIONS)}
    return gistfit.count(text, target.limit, **cast(Keywords, counted)).fits


def _guarded(plan: Plan, text: str) -> str:
    return guarded(text) if plan.text_encoding and plan.guards_formulas else text


def _outcome(plan: Plan, result: Result, others: tuple[Outcome, ...] = ()) -> Outcome:
    summary = _guarded(plan, result.text)
    try:
        summary.encode(plan.text_encoding or "utf-8", "strict" if plan.has_header else "ignore")
    except UnicodeEncodeError as error:
        lacked = f"{plan.text_encoding} has no {summary[error.start]!r}"
        raise InputError(f"{lacked}; save the table as UTF-8") from None
    return Outcome(
        result.how,
        summary,
        warnings=result.warnings,
        confidence=result.confidence,
        remarks=(_GUARDED,) * (summary != result.text),
        needs_review=result.review,
        others=others,
    )
