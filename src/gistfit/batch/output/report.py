"""What to tell the user when a run ends."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from gistfit.batch.output.repeats import Repeats
from gistfit.batch.rows.outcome import COPIED, FAILED, SKIPPED, Outcome
from gistfit.batch.rows.plan import Plan

_LISTED = 5
_ALWAYS_COUNTED = ("unchanged", "shortened", "cut", FAILED)
_SHORTENED = ("compressed", "rewritten")


@dataclass
class Report:
    """The account of one output column."""

    statuses: Counter[str] = field(default_factory=Counter)
    remarks: Counter[str] = field(default_factory=Counter)
    flags: Counter[str] = field(default_factory=Counter)
    first_errors: list[str] = field(default_factory=list)
    first_doubts: list[str] = field(default_factory=list)

    def add(self, place: str, outcome: Outcome) -> None:
        self.statuses["shortened" if outcome.status in _SHORTENED else outcome.status] += 1
        for remark in outcome.remarks:
            self.remarks[remark] += 1
        self.flags["warned"] += bool(outcome.warnings)
        self.flags["doubted"] += outcome.needs_review
        self.flags["transient"] += outcome.is_transient
        if outcome.status == FAILED and len(self.first_errors) < _LISTED:
            self.first_errors.append(f"{place}: {outcome.error}")
        if outcome.needs_review and len(self.first_doubts) < _LISTED:
            self.first_doubts.append(place)

    def absorb(self, other: "Report", file: str) -> None:
        self.statuses += other.statuses
        self.remarks += other.remarks
        self.flags += other.flags
        self.first_errors += [f"{file} {error}" for error in other.first_errors]
        self.first_doubts += [f"{file} {place}" for place in other.first_doubts]
        del self.first_errors[_LISTED:], self.first_doubts[_LISTED:]

    def details(self, adds_status: bool) -> Iterator[str]:
        yield from (f"{count_rows(count)} {remark}" for remark, count in self.remarks.items())
        yield from self.first_errors
        if (unlisted := self.statuses[FAILED] - _LISTED) > 0 and not adds_status:
            yield f"{unlisted:,} more failed, for causes that --status lists"
        if self.flags["warned"] and not adds_status:
            yield f"{count_rows(self.flags['warned'])} had warnings, which --status lists"
        if doubted := self.flags["doubted"]:
            places = ", ".join(self.first_doubts) + " and more" * (doubted > _LISTED)
            marks = "the review column marks" if adds_status else "--status marks"
            yield f"{count_rows(doubted)} worth a look, which {marks}: {places}"

    def totals(self) -> str:
        rare = (status for status in (COPIED, "empty", SKIPPED) if self.statuses[status])
        counts = (f"{self.statuses[status]:,} {status}" for status in (*_ALWAYS_COUNTED, *rare))
        return f"{count_rows(self.statuses.total())}: {', '.join(counts)}"


def closing_lines(plan: Plan, reports: list[Report], repeats: Repeats) -> list[str]:
    heads = [f"{target.name}: " * (len(reports) > 1) for target in plan.targets]
    named = list(zip(heads, reports, strict=True))
    details = [head + line for head, report in named for line in report.details(plan.adds_status)]
    details += [heads[at] + line for at, *_ in plan.outputs for line in _repeated(repeats, at)]
    return details + [head + report.totals() for head, report in named]


def _repeated(repeats: Repeats, output: int) -> list[str]:
    lines, values, cells = [], 0, 0
    for values, repeat in enumerate(repeats.found(output), 1):
        cells += repeat.cells
        if values <= _LISTED:
            lines.append(f"repeated: {repeat}")
    if values > _LISTED:
        lines.append(
            f"{values:,} values are repeated, in {cells:,} cells; gistfit check lists them"
        )
    return lines


def count_rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"
