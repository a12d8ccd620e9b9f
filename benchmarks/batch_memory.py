"""Peak memory of `batch` at 10,000 and 100,000 rows, beside pandas holding the whole file.

One row in 200 needs the model, so that the run takes minutes. The others fit, and are still
read, counted, checkpointed and written. Each row also has a cell of 600 characters to carry along.
One in 1,000 is Spanish, so that both sizes load the language identifier, which takes 110 MB.
The model for other languages is left out.

Usage: GISTFIT_DATA=CORPORA python benchmarks/batch_memory.py
"""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pandas as pd
from batch_usage import BATCH, usage_of
from samples import SPANISH, shuffled

SIZES = (10_000, 100_000)
LIMIT = 80
SHORTENED_EVERY = 200
_PANDAS = f"""
import sys, gistfit, pandas
table = pandas.read_csv(sys.argv[1])
table["summary"] = [r.text for r in gistfit.Summarizer().many(table["text"], {LIMIT}, threads=1)]
table.to_csv(sys.argv[3], index=False)
"""
SYSTEMS = {
    "`batch --threads 1`, CSV": (".csv", (*BATCH, "--max", LIMIT, "--threads", 1)),
    "`batch --threads 2`, CSV (three processes)": (
        ".csv",
        (*BATCH, "--max", LIMIT, "--threads", 2),
    ),
    "`batch --threads 1`, Parquet": (".parquet", (*BATCH, "--max", LIMIT, "--threads", 1)),
    "pandas and `Summarizer.many`, CSV": (".csv", ("-c", _PANDAS)),
}


def table_of(size: int, sentences: list[str]) -> pd.DataFrame:
    def row(number: int) -> dict[str, object]:
        start = number // SHORTENED_EVERY % (len(sentences) - 8)
        text = f"{number}: {sentences[start] if number % 1000 else SPANISH}"
        other = f"{number}: {' '.join(sentences[start : start + 8])}"[:600]
        return {
            "id": number,
            "text": text[:LIMIT] if number % SHORTENED_EVERY else text,
            "x": other,
        }

    return pd.DataFrame(map(row, range(size)))


def main(folder: Path) -> None:
    os.environ["GISTFIT_LANGUAGES"] = "0"
    sentences = [pair.text for pair in shuffled("google_compression") if len(pair.text) > LIMIT]
    for size in SIZES:
        table = table_of(size, sentences)
        table.to_csv(folder / f"{size}.csv", index=False)
        table.to_parquet(folder / f"{size}.parquet", index=False)
    megabytes = {size: (folder / f"{size}.csv").stat().st_size / 2**20 for size in SIZES}
    heads = (f"{size:,} rows ({megabytes[size]:.0f} MB of CSV)" for size in SIZES)
    print(f"| Peak MB | {' | '.join(heads)} |\n|---|--:|--:|")

    def line(number: int, name: str) -> str:
        suffix, program = SYSTEMS[name]
        output = folder / f"out{number}{suffix}"
        runs = (usage_of(*program, folder / f"{size}{suffix}", "-o", output) for size in SIZES)
        return f"| {name} | {' | '.join(f'{run.megabytes:.0f}' for run in runs)} |"

    with ThreadPoolExecutor(len(SYSTEMS)) as pool:  # Memory does not depend on load.
        for each in pool.map(line, count(), SYSTEMS):
            print(each, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
