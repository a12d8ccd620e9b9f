"""Shortening a stream of rows, in order and on every core."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TextIO

from gistfit.batch.rows import FAILED, RowShortener
from gistfit.parallel import map_in_order

_ERRORS_LISTED = 5


@dataclass
class Report:
    statuses: Counter[str] = field(default_factory=Counter)
    own_options: Counter[str] = field(default_factory=Counter)
    first_errors: list[str] = field(default_factory=list)
    warned: int = 0

    def lines(self) -> list[str]:
        """What to tell the user when the run ends."""
        counts = ", ".join(f"{count:,} {status}" for status, count in self.statuses.most_common())
        return [
            *(f'{_rows(n)} used their own "{name}"' for name, n in self.own_options.items()),
            *self.first_errors,
            *[f"{_rows(self.warned)} had warnings, which --status lists"] * bool(self.warned),
            f"{_rows(self.statuses.total())}: {counts or 'nothing to do'}",
        ]


def run_batch(
    lines: Iterable[str],
    output: TextIO,
    shorten: RowShortener,
    threads: int | None = None,
    advance: Callable[[], object] = lambda: None,
) -> Report:
    """Write one line for each row, failed or not. Blank lines are no rows."""
    report = Report()
    rows = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for number, outcome in map_in_order(lambda row: (row[0], shorten(row[1])), rows, threads):
        output.write(outcome.line + "\n")
        report.statuses[outcome.status] += 1
        report.own_options.update(outcome.own_options)
        report.warned += outcome.is_warned and not shorten.adds_status
        if outcome.status == FAILED and len(report.first_errors) < _ERRORS_LISTED:
            report.first_errors.append(f"line {number}: {outcome.error}")
        advance()
    return report


def _rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"
