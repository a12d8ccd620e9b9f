"""Reading the corpora that the recipes mix, and writing a mixture."""

import gzip
import json
import os
import random
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def read(corpus: str, split: str = "train") -> list[Row]:
    path = Path(os.environ["GISTFIT_DATA"], corpus, f"{split}.jsonl.gz")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def shuffled(rows: list[Row]) -> list[Row]:
    return random.Random(0).sample(rows, len(rows))


def write(path: Path, rows: Iterable[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def read_labels(name: str) -> list[Row]:
    path = Path(__file__).with_name("labels") / f"{name}.jsonl"
    return [json.loads(line) for line in path.open(encoding="utf-8")]


def read_marked(name: str) -> list[Row]:
    """A round of `marking.py`, with its words put back from the corpora."""
    rows = read_labels(name)
    corpora = {row["corpus"] for row in rows}
    texts = {
        (corpus, row["id"]): row["text"]
        for corpus in corpora
        for row in (read_labels("unmarked") if corpus == "invented" else read(corpus))
    }
    return [_with_words(row, texts[row["corpus"], row["id"]][: row["length"]]) for row in rows]


def _with_words(row: Row, text: str) -> Row:
    def spelt(offsets: str) -> str:
        cut = re.sub(r"(\d+)-(\d+)", lambda run: text[int(run[1]) : int(run[2])], offsets)
        return cut.replace("..", ".") if offsets.endswith(".") else cut.rstrip(".")

    return {
        "text": text,
        "summaries": [spelt(cut) for _, cut in row["cuts"]],
        "limits": [limit for limit, _ in row["cuts"]],
        "rejected": [spelt(cut) for _, cut in row["rejected"]],
    }
