"""CPU time for each row of a batch, and what 100 million rows would cost at that rate.

Every row needs the model, and every process counts, Ray's own included. A run of a few rows is
taken off each figure, so that starting up is left out.

Usage: GISTFIT_DATA=CORPORA python benchmarks/batch_cost.py
"""

import json
import tempfile
from pathlib import Path

from batch_usage import BATCH, usage_of
from samples import shuffled

ROWS = 100_000_000
FEW = 4
# The name, corpus, limit, rows, whether the input is a folder, and flags.
CASES = [
    ("a sentence to 60, `batch`", "google_compression", 60, 900, False, ()),
    ("a sentence to 60, `--ray` on a file", "google_compression", 60, 900, False, ("--ray",)),
    ("a sentence to 60, `--ray` on a folder", "google_compression", 60, 900, True, ("--ray",)),
    ("a news article to 280, `batch`", "cnndm", 280, 100, False, ()),
]


def cpu_seconds(texts: list[str], is_folder: bool, *flags: object) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "in", "rows.jsonl")
        file.parent.mkdir()
        file.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        source, output = file.parent if is_folder else file, Path(scratch, "out")
        return usage_of(*BATCH, source, "-o", output, "--threads", 1, *flags).cpu_seconds


def main() -> None:
    print("| Each row | CPU ms a row, measured | Core-hours for 100 million, worked out |")
    print("|---|--:|--:|")
    for name, corpus, limit, count, is_folder, flags in CASES:
        texts = [pair.text for pair in shuffled(corpus) if len(pair.text) > limit][:count]
        few, many = (
            cpu_seconds(each, is_folder, "--max", limit, *flags) for each in (texts[:FEW], texts)
        )
        seconds = (many - few) / (len(texts) - FEW)
        print(f"| {name} | {1000 * seconds:.1f} | {ROWS * seconds / 3600:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
