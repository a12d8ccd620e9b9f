"""Print the DLC report's tables and draw its figures, from the outputs that are saved in RUNS.

Run `dlc_experiments.py` and `rewrite_quality.py` first.
Usage: python benchmarks/dlc_figures.py RUNS docs
"""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from samples import ARTICLES, LIMITS

from gistfit.evaluation import rouge
from gistfit.training.dlc.curation import DIVISIONS

RUNS, DOCS = map(Path, sys.argv[1:])
SAVED = json.loads((RUNS / "dlc-outputs.json").read_bytes())
ROWS = SAVED.pop("rows")
OUTPUTS = {name: {float(at): texts for at, texts in each.items()} for name, each in SAVED.items()}
MAIN = OUTPUTS["concatenation"]

Outputs = list[tuple[str, dict[str, str]]]  # Each summary with its test row.


def kept(texts: list[str], filtered: bool) -> Outputs:
    """The report drops every output whose length has a z-score above 4."""
    lengths = np.array([len(text) for text in texts])
    inliers = (abs(lengths - lengths.mean()) <= 4 * lengths.std()) | (not filtered)
    return [(text, row) for text, row, keep in zip(texts, ROWS, inliers, strict=False) if keep]


def mean(outputs: Outputs) -> float:
    return float(np.mean([len(text) for text, _ in outputs]))


def deviation(outputs: Outputs) -> float:
    return float(np.std([len(text) for text, _ in outputs]))


def score(outputs: Outputs, kind: str = "rouge1", against: str = "summary") -> float:
    scores = [getattr(rouge.score(text, [row[against]]), kind).f1 for text, row in outputs]
    return 100 * float(np.mean(scores))


def draw(
    panel: Axes, title: str, names: Sequence[str], measure: Callable[[Outputs], float]
) -> None:
    """Solid lines have every output, and dashed ones pass the filter."""
    for name in names:
        points = [at for at in OUTPUTS[name] if len(names) == 1 or 0 <= at <= 1 or at >= 50]
        whole, filtered = (
            [measure(kept(OUTPUTS[name][at][:ARTICLES], on)) for at in points]
            for on in (False, True)
        )
        [line] = panel.plot(points, whole, marker=".", label=name)
        panel.plot(points, filtered, "--", color=line.get_color())
    label = {mean: "Mean length", deviation: "Deviation of length", score: "ROUGE-1"}[measure]
    panel.set(title=title, xlabel="Weight of Short", ylabel=label, ylim=0)
    panel.grid(alpha=0.3)
    if len(names) > 1:
        panel.legend(fontsize=8)


def draw_histograms() -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.4), layout="constrained")
    for division in DIVISIONS:
        lines = (RUNS / "dlc-data" / f"{division.name}.jsonl").read_text().splitlines()
        lengths = [len(json.loads(line)["summary"]) for line in lines]
        left.hist(lengths, range(0, 513, 16), alpha=0.6, label=division.name)
    for weight in (1, 0.6, 0.4, 0.2, 0):
        right.hist(
            list(map(len, MAIN[weight])), range(0, 701, 35), alpha=0.5, label=f"w = {weight}"
        )
    for panel, title in ((left, "3. Training targets"), (right, "4. Outputs, unfiltered")):
        panel.set(title=title, xlabel="Characters", ylabel="Texts")
        panel.legend(fontsize=8)
    figure.savefig(DOCS / "dlc_histograms.png", dpi=80)


def draw_sweeps() -> None:
    main, merges = "concatenation", ("linear", "TIES", "DARE, density 0.8")
    plans = [
        ("5. Length", [main], mean),
        ("5. Its spread", [main], deviation),
        ("6. Quality", [main], score),
        ("7. Merges", [main, *merges], mean),
        ("7. Their quality", [main, *merges], score),
        ("8. A shorter Short", [main, "Shortest for Short"], mean),
        ("9. A steadier Long", [main, "low-variance Long"], mean),
        ("9. Its spread", [main, "low-variance Long"], deviation),
        ("10. A second base", [main, "GPT-2"], mean),
        ("11. One adapter", [main, "Short against the base"], mean),
        ("11. Its quality", [main, "Short against the base"], score),
        ("12. Hitting a target", ["calibrated", "GPT-2, calibrated", "prompting"], mean),
    ]
    figure, panels = plt.subplots(4, 3, figsize=(12, 12), layout="constrained")
    for panel, plan in zip(panels.flat, plans, strict=True):
        draw(panel, *plan)
    panels[-1, -1].axline((0, 0), slope=1, color="grey", linewidth=0.8)
    panels[-1, -1].set(xlabel="Target length")
    figure.savefig(DOCS / "dlc_sweeps.png", dpi=80)


def draw_errors() -> None:
    first_tries = json.loads((RUNS / "rewrite-first-tries.json").read_bytes())
    systems = {
        "prompting": OUTPUTS["prompting"],
        "calibrated dlc": OUTPUTS["calibrated"],
        "rewrite": {int(limit): list(filter(None, texts)) for limit, texts in first_tries.items()},
    }
    figure, panel = plt.subplots(figsize=(6, 3.6), layout="constrained")
    print("\n| Mean error at |", *(f"{limit} |" for limit in LIMITS))
    for name, outputs in systems.items():
        errors = [np.mean([abs(len(text) - n) for text in outputs[n]]) for n in LIMITS]
        panel.plot(LIMITS, errors, marker="o", label=name)
        print(f"| {name} |", *(f"{error:.0f} |" for error in errors))
    panel.set(xlabel="Target length", ylabel="Mean distance from it, in characters", ylim=0)
    panel.grid(alpha=0.3)
    panel.legend()
    figure.savefig(DOCS / "length_error.png", dpi=90)


def print_scores(filtered: bool) -> None:
    """Table 1."""
    systems = {"short": MAIN[1], "long": MAIN[0], "base": OUTPUTS["base"][0]}
    references = {
        "Curated, Short + Long": ("summary", lambda row, system: True),
        "Curated, own division": ("summary", lambda row, system: row["division"] == system),
        "Gold, both corpora": ("reference", lambda row, system: True),
        "Gold, XSum": ("reference", lambda row, system: row["corpus"] == "xsum"),
        "Gold, CNN/DM": ("reference", lambda row, system: row["corpus"] == "cnndm"),
    }
    print(f"\n| References, filter {'on' if filtered else 'off'} | Short | Long | Base |")
    for name, (against, belongs) in references.items():
        cells = []
        for system, texts in systems.items():
            outputs = [each for each in kept(texts, filtered) if belongs(each[1], system)]
            kinds = ("rouge1", "rouge2", "rougeL") if outputs else ()
            cells.append(" / ".join(f"{score(outputs, kind, against):.1f}" for kind in kinds))
        print(f"| {name} | {' | '.join(cells)} |")


def print_lengths() -> None:
    """The means on the articles, and Table 2: single texts at each weight."""
    for name in OUTPUTS:
        for filtered in (False, True):
            means = {at: mean(kept(t[:ARTICLES], filtered)) for at, t in OUTPUTS[name].items()}
            print(name, "filtered" * filtered, *(f"{at:g}: {m:.0f}," for at, m in means.items()))
    table = np.array([list(map(len, MAIN[weight])) for weight in (1, 0.8, 0.6, 0.4, 0.2, 0)]).T
    print(*("/".join(map(str, lengths)) for lengths in table[:5]), sep="\n")
    print(f"{(np.diff(table) < 0).any(1).sum()} of {len(table)} texts are not monotone")
    every = [texts for each in OUTPUTS.values() for texts in each.values()]
    dropped = sum(len(texts) - len(kept(texts, True)) for texts in every)
    print(f"the filter drops {dropped} of {sum(map(len, every))} outputs")


print_lengths()
print_scores(filtered=False)
print_scores(filtered=True)
draw_histograms()
draw_sweeps()
draw_errors()
