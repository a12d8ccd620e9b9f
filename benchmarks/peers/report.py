"""Writing the measurements into their page, between its markers, and drawing their plot."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from doc_tables import figure, fill_blocks, table
from matplotlib.figure import Figure

from peers.inputs import LIMITS
from peers.systems import SYSTEMS
from peers.targets import Results, target_rows

_STARTS = {
    "onnxruntime": '`python -c "import onnxruntime"`',
    "summary": "`gistfit`, one sentence shortened",
    "fits": "`gistfit`, a text that already fits",
    "help": "`gistfit --help`",
}
_PROFILED = {"sentences": "a sentence", "paragraphs": "600 characters"}
_INT8 = {
    "sentences": "The encoder, on a sentence",
    "passages": "The encoder, on 200 words",
    "matrix": "One large int8 product",
}


def fill_page(page: str, results: Results) -> str:
    blocks = {task: _task_table(results, task) for task in LIMITS} | {
        "machine": _machine(results["machine"]),
        "targets": table(["What", "Target", "Measured"], target_rows(results)),
        "int8": table(["On one thread", "Billions of multiply-adds a second"], _int8_rows(results)),
        "footprint": table(["System", "Cold start, s", "Install, MB"], _footprint_rows(results)),
        "bulk": table(["Command", "Rows", "Rows a second"], _bulk_rows(results)),
        "start": table(["Command", "Median ms"], _start_rows(results)),
        "profile": table(
            ["Engine", "Matrix products", "Other operators", "Python and numpy"],
            _profile_rows(results),
        ),
    }
    return fill_blocks(page, blocks)


def draw_plot(results: Results, path: Path) -> None:
    """Each system against a cut of its own texts, so that samples of any size can share a plot."""
    plot = Figure(figsize=(10, 4.4), layout="constrained")
    for axes, task in zip(plot.subplots(1, 2), ("sentences", "articles"), strict=True):
        cuts = results["cut"][task]["rouge"]
        for (label, run), marker in zip(
            _listed(results, task).items(), "os*P^Xv<>Dp", strict=False
        ):
            gains = np.array(
                [own[0] - cut[0] for own, cut in zip(run["rouge"], cuts, strict=False)]
            )
            error = gains.std(ddof=1) / len(gains) ** 0.5 if len(gains) > 1 else 0
            rate, name = 1000 / np.mean(run["ms"]), label.replace("`", "")
            axes.errorbar(rate, gains.mean(), error, fmt=marker, ms=9, elinewidth=0.6, label=name)
        axes.set(xscale="log", xlabel="Texts a second", ylabel="ROUGE-1 over a cut at a word")
        axes.set_title(f"{task.capitalize()}, to {LIMITS[task]} characters")
        axes.grid(alpha=0.25)
    plot.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    plot.savefig(path, dpi=110)


def _listed(results: Results, task: str) -> dict[str, Any]:
    names = [name for name in SYSTEMS if task in results.get(name, ())]
    return {SYSTEMS[name].label: results[name][task] for name in names}


def _shared_rows(runs: dict[str, Any]) -> int:
    return min((len(run["rouge"]) for run in runs.values()), default=0)


def _task_table(results: Results, task: str) -> str:
    runs = _listed(results, task)
    shared = _shared_rows(runs)
    header = ["System", "Texts", "A second", "Median ms", "p99 ms", "Peak MB", "Overruns"]
    header += ["ROUGE-1 / 2 / L", f"ROUGE-1, first {shared}"] if shared else []
    rows = []
    for label, run in runs.items():
        times, rouge = run["ms"], np.array(run["rouge"])
        timings = 1000 / np.mean(times), np.median(times), np.percentile(times, 99, method="higher")
        row = [label, len(times), *map(figure, timings), f"{run['peak_mb']:,}", run["overruns"]]
        if shared:
            row.append(" / ".join(f"{mean:.1f}" for mean in rouge.mean(axis=0)))
            row.append(f"{rouge[:shared, 0].mean():.1f}")
        rows.append(row)
    return table(header, rows)


def _footprint_rows(results: Results) -> Iterator[list[object]]:
    for name, system in SYSTEMS.items():
        if run := results.get(name):
            yield [system.label, f"{run['cold_seconds']:.2f}", f"{run['install_mb']:,}"]


def _bulk_rows(results: Results) -> Iterator[list[object]]:
    bulk = results.get("bulk", {"seconds": {}})
    for name, seconds in bulk["seconds"].items():
        label = "The bare encoder" if name == "bare" else f"`batch` with {SYSTEMS[name].label}"
        yield [label, f"{bulk['rows']:,}", figure(bulk["rows"] / seconds)]


def _start_rows(results: Results) -> Iterator[list[object]]:
    for name, seconds in results.get("start", {}).items():
        yield [_STARTS[name], figure(1000 * seconds)]


def _profile_rows(results: Results) -> Iterator[list[object]]:
    for engine, tasks in results.get("profile", {}).items():
        for task, shares in tasks.items():
            yield [f"`{engine}`, {_PROFILED[task]}", *(f"{share:.0%}" for share in shares)]


def _int8_rows(results: Results) -> Iterator[list[object]]:
    for name, rate in results.get("int8", {}).items():
        yield [_INT8[name], figure(rate / 1e9)]


def _machine(machine: dict[str, Any]) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    vnni = "with" if machine["has_vnni"] else "without"
    return f"{machine['cores']} cores of {machine['processor']}, {vnni} VNNI; {versions}."
