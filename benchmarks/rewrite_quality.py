"""Score `rewrite` on samples of the test files, and write the sheet for a blind reading.

Usage: GISTFIT_DATA=CORPORA python benchmarks/rewrite_quality.py RUNS cnndm|dialogsum|xsum|ladders
       python benchmarks/rewrite_quality.py RUNS tally   # the readers' RUNS/rewrite-verdicts.txt
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from samples import LIMITS, articles, shuffled

import gistfit
from gistfit.engines.base import Candidate
from gistfit.engines.rewrite.engine import RewriteReading
from gistfit.evaluation.report import Protocol, format_table, run_system
from gistfit.evaluation.systems import BASELINES, Case, System, engine_system, make_cases
from gistfit.limits.budget import Budget
from gistfit.options import Style

READ = 150
INSTRUCTIONS = """Each item has a text and a summary of it. For each, write one line: its number,
then Y or N for each of three questions. For example: 7 Y N Y
1. Is it grammatical and finished? A headline may drop articles and "is".
2. Is it true to the text, with nothing misstated, misattributed or added? Leaving things out is
   allowed, unless that misleads.
3. Does it have the text's main point?
"""

first_tries: dict[int, list[str]] = defaultdict(list)
propose = RewriteReading.propose


def recording(self: RewriteReading, budget: Budget, style: Style) -> Iterator[Candidate]:
    """Keep the first candidate, whatever the pipeline makes of it. None counts as empty."""
    first_tries[budget.limit].append("")
    for candidate in propose(self, budget, style):
        first_tries[budget.limit][-1] = first_tries[budget.limit][-1] or candidate.text
        yield candidate


def invents(summary: str, text: str) -> bool:
    """A check apart from the product's: a number, or a capital inside a sentence, that is new."""
    terms = re.findall(r"\d+|(?<=[\w,] )[A-Z][^\W\d_]*", summary)
    return not set(map(str.lower, terms)) <= set(re.findall(r"\d+|[^\W\d_]+", text.lower()))


def score(cases: list[Case], summarizer: gistfit.Summarizer) -> list[gistfit.Result]:
    results = []

    def write(case: Case) -> str:
        results.append(summarizer.summarize(case.text, case.limit))
        return results[-1].text

    systems = (BASELINES[1], engine_system(), System("rewrite", write))
    print(format_table([run_system(system, cases, Protocol())[0] for system in systems]))
    own = fmean(result.engine == "rewrite" for result in results)
    invented = fmean(invents(r.text, case.text) for r, case in zip(results, cases, strict=True))
    print(f"{len(cases)} rows; own text {own:.0%}; invented names or numbers {invented:.1%}\n")
    return results


def main(runs: Path, corpus: str) -> None:
    summarizer = gistfit.Summarizer(engine="rewrite")
    summarizer.load()
    if corpus == "cnndm":
        RewriteReading.propose = recording
        for limit in LIMITS:
            score(make_cases(articles(), limit), summarizer)
        (runs / "rewrite-first-tries.json").write_text(json.dumps(first_tries))
    elif corpus == "ladders":
        # Each text once, at its second, third or first limit in turn.
        cases = [make_cases([p], None) for p in shuffled(corpus)[: READ + 12]]
        cases = [own[(number + 1) % len(own)] for number, own in enumerate(cases)]
        both = zip(cases, score(cases, summarizer), strict=True)
        items = [(" ".join(c.text.split()), r.text) for c, r in both if r.engine == "rewrite"]
        assert len(items) >= READ, f"only {len(items)} outputs are rewrite's own"
        lines = [
            f"{n}. {text}\n  SUMMARY: {line}" for n, (text, line) in enumerate(items[:READ], 1)
        ]
        (runs / "rewrite-sheet.txt").write_text("\n".join([INSTRUCTIONS, *lines]))
    else:
        score(
            make_cases(shuffled(corpus)[:30], {"dialogsum": 120, "xsum": 130}[corpus]), summarizer
        )


def tally(runs: Path) -> None:
    rows = [line.split() for line in (runs / "rewrite-verdicts.txt").read_text().splitlines()]
    assert sorted(int(row[0]) for row in rows) == list(range(1, READ + 1))
    marks = [[mark == "Y" for mark in row[1:]] for row in rows]
    columns = [*zip(*marks, strict=True), list(map(all, marks))]
    for name, column in zip(("grammatical", "true", "main point", "all"), columns, strict=True):
        print(f"{name}: {sum(column)} of {READ}, {fmean(column):.0%}")


if __name__ == "__main__":
    if sys.argv[2] == "tally":
        tally(Path(sys.argv[1]))
    else:
        main(Path(sys.argv[1]), sys.argv[2])
