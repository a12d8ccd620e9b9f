"""Reading the corpora that the recipes mix, and writing a mixture."""

import gzip
import json
import os
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from offsets import spelt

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


def with_texts(rows: list[Row]) -> list[Row]:
    """Labelled rows, each with its text put back from its corpus."""
    texts = {
        (corpus, row["id"]): row["text"]
        for corpus in {row["corpus"] for row in rows}
        for row in (read_labels("unmarked") if corpus == "invented" else read(corpus))
    }
    return [row | {"text": texts[row["corpus"], row["id"]][: row["length"]]} for row in rows]


def read_marked(name: str) -> list[Row]:
    """A round of `marking.py`, as pairs to train on."""
    return [
        {
            "text": row["text"],
            "summaries": [spelt(row["text"], cut) for _, cut in row["cuts"]],
            "limits": [limit for limit, _ in row["cuts"]],
            "rejected": [spelt(row["text"], cut) for _, cut in row["rejected"]],
        }
        for row in with_texts(read_labels(name))
    ]


def read_rivals(name: str) -> list[Row]:
    """A round of `rivals.py`, as pairs: each limit's best sound chain, and all the faulty ones."""
    pairs = []
    for row in with_texts(read_labels(name)):
        pair: Row = {"text": row["text"], "summaries": [], "limits": [], "rejected": []}
        for limit, _, marks in row["rivals"]:
            lines = [(grade, faults, spelt(row["text"], cut)) for grade, faults, cut in marks]
            sound = [(grade, line) for grade, faults, line in lines if grade >= 4 and not faults]
            if sound:
                pair["summaries"].append(max(sound, key=lambda each: (each[0], len(each[1])))[1])
                pair["limits"].append(limit)
                pair["rejected"] += [line for _, faults, line in lines if faults]
        pairs += [pair] if pair["summaries"] else []
    return pairs
