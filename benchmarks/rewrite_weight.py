"""Choose `best`'s weight and threshold on `ladders/validation`, by overlap with its cuts.

Overlap cannot see a broken sentence, so it also prints each line that the present constants change.
The scores are saved in FILE, and a second run reads them. Delete it after retraining.
Usage: GISTFIT_DATA=CORPORA python benchmarks/rewrite_weight.py FILE TEXTS [COMPRESS_FOLDER]
"""

import gzip
import json
import os
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from statistics import fmean
from typing import Any

from gistfit.engines.best import engine as best
from gistfit.engines.loading import load_engine
from gistfit.limits.budget import Budget
from gistfit.options import Options
from gistfit.text.source import Source

Case = dict[str, Any]


def scored(texts: int, model: str | None) -> Iterator[Case]:
    with gzip.open(Path(os.environ["GISTFIT_DATA"], "ladders/validation.jsonl.gz"), "rt") as lines:
        rows = list(map(json.loads, lines))
    options = Options(engine="best", model=model)
    engine = load_engine(options, compress=None)
    for row in random.Random(0).sample(rows, len(rows))[:texts]:
        reading = engine.read(Source(row["text"]), Budget(max(row["limits"])), options)
        for limit, cut in zip(row["limits"], row["cuts"], strict=True):
            budget, style = Budget(limit), options.style_at(limit)
            if chains := list(islice(reading.chains(budget, style), best.CHAINS)):
                said = reading.likelihoods(chains, budget, style)
                lines = [(c.text, c.score, each) for c, each in zip(chains, said, strict=True)]
                sure = chains[0].confidence or 0
                yield {"limit": limit, "cut": cut, "confidence": sure, "lines": lines}


def choice(case: Case, weight: float, sure: float) -> str:
    if case["confidence"] >= sure:
        return case["lines"][0][0]
    return max(case["lines"], key=lambda x: x[1] + weight * x[2])[0]


def overlap(line: str, cut: str) -> float:
    """F1 on pairs of adjacent words, the start and the end among them."""
    ours, theirs = (
        Counter(zip(["", *words], [*words, ""], strict=True))
        for words in (re.findall(r"\w+", each.lower()) for each in (line, cut))
    )
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def main(path: Path, texts: int, model: str | None = None) -> None:
    if not path.exists():
        path.write_text(json.dumps(list(scored(texts, model))))
    cases = json.loads(path.read_bytes())
    for case in cases:
        first = case["lines"][0][0]
        if (chosen := choice(case, best.WEIGHT, best.SURE)) != first:
            print(f"[{case['limit']}] {case['cut']}\n  - {first}\n  + {chosen}")
    print(f"\n{len(cases)} cases\n| Weight | Sure at | Overlap | Limit used | Changed |")
    grid = product((0.1, 0.25, 0.5, 1, 2), sorted({0.5, 0.7, best.SURE, 1}))
    for settings in [(0, 1), *grid]:
        pairs = [(choice(case, *settings), case) for case in cases]
        figures = (
            fmean(overlap(line, case["cut"]) for line, case in pairs),
            fmean(len(line) / case["limit"] for line, case in pairs),
            fmean(line != case["lines"][0][0] for line, case in pairs),
        )
        print("|", " | ".join([*map(str, settings), *(f"{x:.1%}" for x in figures)]), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:])
