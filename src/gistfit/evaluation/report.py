"""Scoring a system, and laying several out in one table."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from tqdm import tqdm

from gistfit import __version__
from gistfit.evaluation import rouge
from gistfit.evaluation.rouge import Estimate
from gistfit.evaluation.systems import Case, System
from gistfit.text.defects import visible_defects

_HEADINGS = (
    "System",
    "Limit",
    "ROUGE-1",
    "ROUGE-2",
    "ROUGE-L",
    "Length",
    "Used",
    "Over",
    "Broken",
    "ms",
)


@dataclass(frozen=True)
class Protocol:
    measure: Literal["f1", "recall", "precision"] = "f1"
    byte_limit: int | None = None

    def signature(self, cases: Sequence[Case]) -> str:
        return (
            f"{rouge.PROTOCOL}|measure:{self.measure}|bytes:{self.byte_limit or 'all'}|unit:chars"
            f"|cases:{len(cases)}|ci:bootstrap95|gistfit:{__version__}"
        )


@dataclass(frozen=True)
class Row:
    """One system's figures. Scores and shares run from 0 to 1."""

    system: str
    signature: str
    limit: int | None  # None if each case has its own.
    rouge1: Estimate
    rouge2: Estimate
    rougeL: Estimate
    mean_length: float
    limit_used: float
    overruns: int
    broken: float
    milliseconds: float | None


def run_system(system: System, cases: Sequence[Case], protocol: Protocol) -> tuple[Row, list[str]]:
    """A system's figures and its outputs. It runs one text at a time, on one thread."""
    started = time.perf_counter()
    outputs = [system.write(case) for case in tqdm(cases, system.name, leave=False, disable=None)]
    seconds = time.perf_counter() - started
    both = list(zip(outputs, cases, strict=True))
    scores = [rouge.score(text, c.references, byte_limit=protocol.byte_limit) for text, c in both]
    rouge1, rouge2, rouge_l = (
        rouge.mean_with_interval(getattr(getattr(each, kind), protocol.measure) for each in scores)
        for kind in ("rouge1", "rouge2", "rougeL")
    )
    limits = {case.limit for case in cases}
    row = Row(
        system=system.name,
        signature=system.signature,
        limit=limits.pop() if len(limits) == 1 else None,
        rouge1=rouge1,
        rouge2=rouge2,
        rougeL=rouge_l,
        mean_length=fmean(map(len, outputs)),
        limit_used=fmean(len(text) / case.limit for text, case in both),
        overruns=sum(len(text) > case.limit for text, case in both),
        broken=fmean(bool(visible_defects(text)) for text in outputs),
        milliseconds=1000 * seconds / len(cases) if system.is_timed else None,
    )
    return row, outputs


def format_table(rows: Sequence[Row]) -> str:
    """A Markdown table that also lines up in a terminal."""
    cells = [_HEADINGS, *map(_cells, rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    lines = [[line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in cells]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cells(row: Row) -> tuple[str, ...]:
    scores = (
        f"{100 * each.mean:.2f} ±{50 * (each.high - each.low):.1f}"
        for each in (row.rouge1, row.rouge2, row.rougeL)
    )
    return (
        row.system,
        str(row.limit or "own"),
        *scores,
        f"{row.mean_length:.1f}",
        f"{row.limit_used:.0%}",
        str(row.overruns),
        f"{row.broken:.1%}",
        "" if row.milliseconds is None else f"{row.milliseconds:.1f}",
    )
