"""Write the mixture for one round of training on marked outputs.

Usage: python recipes/round_data.py ROUND FOLDER   # FOLDER holds what compress_data.py wrote
"""

import json
import random
import sys
from pathlib import Path

from corpora import Row, read_labels, read_marked, read_rivals, write

number, folder = int(sys.argv[1]), Path(sys.argv[2])
chance = random.Random(number)
rows = [json.loads(line) for line in (folder / "everyday.jsonl").open(encoding="utf-8")]


def some(rows: list[Row], count: int) -> list[Row]:
    return chance.sample(rows, min(count, len(rows)))


ladders = list({row["text"]: row for row in rows if len(row.get("limits", ())) > 1}.values())
sentences = [row for row in rows if len(row.get("limits", ())) == 1]
rewrites = [row for row in rows if "limits" not in row]
invented = read_labels("invented")
marked = [read_marked("round1"), read_marked("round2"), read_rivals("rivals3")][:number]

# The newest labels show the faults that are left, so they count twice.
labelled = invented + [row for each in marked for row in each] + marked[-1]
write(
    folder / f"round{number}.jsonl",
    ladders + labelled + some(sentences, 3000) + some(rewrites, 1200),
)
