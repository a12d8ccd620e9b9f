"""Shortening one row."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, cast

from gistfit.batch.rows import templates
from gistfit.batch.rows.differences import Phrases, Revision
from gistfit.batch.rows.edits import columns_of, final_text
from gistfit.batch.rows.formulas import GUARD, is_formula
from gistfit.batch.rows.outcome import COPIED, FAILED, SKIPPED, Outcome, Outcomes
from gistfit.batch.rows.plan import Plan, Target
from gistfit.batch.rows.priority import Shorten, shorten_by_priority
from gistfit.batch.rows.row_options import check_engine, own_options
from gistfit.batch.rows.sources import has_source, is_mended, source_of, text_in
from gistfit.batch.rows.variants import spread
from gistfit.batch.rows.writing import LIMIT_OPTIONS, CellWriter, fits
from gistfit.engines.compress import multilingual
from gistfit.errors import EndpointError, GistfitError, InputError, ModelError, OptionError
from gistfit.files.tables.base import Row
from gistfit.files.tables.columns import Cells, cell, find, is_blank
from gistfit.options import Keywords, Options


class RowShortener:
    """It holds the loaded models, and is safe to share between threads."""

    def __init__(self) -> None:
        self._write = CellWriter()
        multilingual.stop_fetching()

    def __call__(self, plan: Plan, row: Row, revision: Revision | None = None) -> Outcomes:
        if row.error:
            return [Outcome(FAILED, error=row.error)] * len(plan.targets)
        outcomes = list(revision.outcomes) if revision else [Outcome(SKIPPED)] * len(plan.targets)
        for places in _shares(plan, row):
            if revision is None:
                made = self._outcomes(plan, places, row, outcomes, ())
            else:
                attempts = next(filter(None, map(revision.attempts.get, places)), [])
                made = self._revised(plan, places, row, outcomes, attempts)
            for at, outcome in zip(places, made, strict=True):
                outcomes[at] = outcome
        return outcomes

    def _revised(
        self, plan: Plan, places: list[int], row: Row, known: Outcomes, attempts: list[Phrases]
    ) -> Outcomes:
        """Return the outcomes of the first attempt that works, or else the known ones."""
        old = [known[at] for at in places]
        for phrases in attempts:
            new = self._outcomes(plan, places, row, known, phrases)
            if new[0].is_transient:
                return [each._replace(is_transient=True) for each in old]
            is_finished = new[0].status != "cut" or old[0].status == "cut"
            if new[0].text and is_finished and [n.text for n in new] != [o.text for o in old]:
                return new
        return old

    def _outcomes(
        self, plan: Plan, places: list[int], row: Row, known: Outcomes, phrases: Phrases
    ) -> Outcomes:
        """Return the outcomes of targets that share one text, each keeping these phrases."""
        target = plan.targets[places[0]]
        if not target.variant or _is_taken(target, row):
            return [self._outcome(plan, [target], row, phrases)]
        [family] = [each for each in plan.outputs if places[0] in each]
        targets = [target, *(plan.targets[at] for at in family if at != places[0])]
        taken = (at for at in family if at not in places)
        said = filter(None, (final_text(plan.targets[at], row.cells, known[at]) for at in taken))
        affixed = target.with_options(templates.filled(target.options, row.cells))
        return spread(self._outcome(plan, targets, row, phrases), len(places), said, affixed)

    def _outcome(self, plan: Plan, targets: list[Target], row: Row, phrases: Phrases) -> Outcome:
        """Return the first target's outcome, which holds a variant for each of the others."""
        target = targets[0]
        if untouchable := _untouchable(target, row):
            return untouchable
        own = own_options(row.cells, target.option_columns, target.options)
        shorten = partial(self._write, plan, given=target.options, count=len(targets))
        try:
            check_engine(own, target.options)
            target = _for_row(target, row.cells, own, phrases)
            for each in targets:
                _check_room(plan, each, row.cells)
            outcome = _shortened(plan, target, row, shorten)
        except ModelError as error:
            if "engine" not in own:  # Else the row's engine is not that of --model.
                raise
            outcome = Outcome(FAILED, error=str(error))
        except GistfitError as error:
            is_transient = isinstance(error, EndpointError)
            outcome = Outcome(FAILED, error=str(error), is_transient=is_transient)
        if outcome.status == SKIPPED or not own:
            return outcome
        remarks = [f'used their own "{name}"' for name in own]
        return outcome._replace(remarks=(*remarks, *outcome.remarks))


def _shares(plan: Plan, row: Row) -> Iterator[list[int]]:
    """Yield the places of targets that share a text: an output's blank cells, after its others."""
    for family in plan.outputs:
        taken = [at for at in family if _is_taken(plan.targets[at], row)]
        yield from ([at] for at in taken)
        if blanks := [at for at in family if at not in taken]:
            yield blanks


def _is_taken(target: Target, row: Row) -> bool:
    return is_mended(target, row.cells) or _untouchable(target, row) is not None


def _shortened(plan: Plan, target: Target, row: Row, shorten: Shorten) -> Outcome:
    if is_mended(target, row.cells):
        return _mended(plan, target, row, shorten)
    _check_calculated(target, row, *target.source_columns)
    may_lack = plan.has_header or target.is_into or target.is_template
    if may_lack and not has_source(target, row.cells):
        return Outcome(SKIPPED)
    text, options = source_of(target, row.cells)
    outcome = shorten_by_priority(plan, target.with_options(options), text, shorten)
    if outcome is None:
        return Outcome(SKIPPED, warnings=("the text is all boilerplate or ignored",))
    if outcome.status == "unchanged" and target.is_into:
        return outcome._replace(status=COPIED)
    return outcome._replace(text=None) if target.is_into and not outcome.text else outcome


def _mended(plan: Plan, target: Target, row: Row, shorten: Shorten) -> Outcome:
    """What becomes of a value that the column to fill already has."""
    value = text_in(row.cells, target.name)
    prefix, suffix = target.options.get("prefix", ""), target.options.get("suffix", "")
    is_short, lock = fits(value, target), cell(row.locked, target.name)
    if plan.text_encoding and is_formula(value.removeprefix(GUARD)):
        value = value.removeprefix(GUARD)  # An earlier run's mark is no part of the text.
    if is_short and (lock or (value.startswith(prefix) and value.endswith(suffix))):
        return Outcome("unchanged")
    if lock:
        raise InputError(f'"{target.name}" is too long, but is {lock}, which is left as it is')
    _check_calculated(target, row, target.name)
    text = value.removeprefix(prefix).removesuffix(suffix)
    if is_short and fits(prefix + text + suffix, target):  # It lacks only its affixes.
        target = target.with_options(target.options | {"markup": "none"})
    outcome = None if is_short else shorten_by_priority(plan, target, text, shorten)
    outcome = outcome or shorten(target, text)
    if outcome.status == "unchanged":
        return outcome._replace(status=COPIED if is_short else "compressed")
    return outcome._replace(text=outcome.text or None)  # A long value is better than a blank.


def _for_row(target: Target, cells: Cells, own: dict[str, Any], phrases: Phrases) -> Target:
    options: dict[str, Any] = dict(templates.filled(target.options, cells))
    limit = target.limit
    if "for" in own and own["for"] != options.get("destination"):
        # A row's own destination replaces all that the command says of the limit.
        limit, options = None, {k: v for k, v in options.items() if k not in LIMIT_OPTIONS}
    options |= {"destination" if name == "for" else name: value for name, value in own.items()}
    limit = options.pop("max", limit)
    if phrases:
        options["keep"] = [*Options(keep=options.get("keep", ())).keep, *phrases]
    if limit is None and not options.get("destination"):
        raise OptionError('the row has no "max" or "for", and neither --max nor --for was given')
    target = target.with_options(cast(Keywords, options))
    return replace(target, limit=limit) if own else target


def _untouchable(target: Target, row: Row) -> Outcome | None:
    """The outcome for a cell to fill that looks blank, but holds a formula or is merged."""
    lock = target.is_into and cell(row.locked, target.name)
    if lock and is_blank(cell(row.cells, target.name)):
        return Outcome(SKIPPED, remarks=(f'had {lock} in "{target.name}", which is left as it is',))
    return None


def _check_calculated(target: Target, row: Row, *sources: str) -> None:
    if not row.uncalculated:
        return
    options = (column for _, column in target.option_columns)
    for name in (*sources, *templates.fields_of(target.options), *options):
        if find(name, row.uncalculated):
            cause = f'"{name}" is a formula with no stored result'
            raise InputError(f"{cause}; open the workbook in a spreadsheet, and save it")


def _check_room(plan: Plan, target: Target, cells: Cells) -> None:
    if not (plan.has_header or plan.lists_changes):
        for name in columns_of(plan, target):
            if name in cells:
                raise InputError(f'the row already has "{name}"; give another --output-column')
