"""The reading test: what share of outputs is grammatical, true and to the point?

Usage, with GISTFIT_DATA set:
  run.py write SPLIT NAME OUTPUTS [--engine E] [--model M]  # adds one system to the file OUTPUTS
  run.py sheets SPLIT OUTPUTS FOLDER                        # give N.txt and rubric.md to readers
  run.py collect FOLDER VERDICTS                            # once each N.txt has its N.marks
  run.py tally VERDICTS

VERDICTS holds ids and marks, and none of a corpus's words.
"""

import argparse
import gzip
import json
import os
import random
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path
from statistics import fmean

from sheets import Item, read_marks, write_sheets

import gistfit
from gistfit.evaluation.systems import Case, cut_at_word

ITEMS = {"validation": 200, "test": 270}
CUT = "cut at a word"
COLUMNS = (
    *("Grammatical", "True", "Main point", "All three", "All three, surer half"),
    *("Wins : losses against a cut", "Limit used", "Rewritten"),
)


def items_of(split: str) -> list[Item]:
    """Texts from each kind in turn, each at one of its three limits. The first is for a title."""
    path = Path(os.environ["GISTFIT_DATA"], "ladders", f"{split}.jsonl.gz")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    kinds = defaultdict(list)
    for row in random.Random(0).sample(rows, len(rows)):
        place = len(kind := kinds[row["id"].split("-")[0]]) % 3
        style = "sentence" if place else "headline"
        item = {"id": row["id"], "text": row["text"], "limit": row["limits"][place]}
        kind.append(item | {"style": style, "label": row["cuts"][place]})
    return [item for turn in zip_longest(*kinds.values()) for item in turn if item][: ITEMS[split]]


def write(split: str, name: str, outputs: Path, **options: str) -> None:
    summarizer = gistfit.Summarizer(**options)
    results = [
        summarizer.summarize(item["text"], item["limit"], style=item["style"])
        for item in items_of(split)
    ]
    systems = json.loads(outputs.read_text()) if outputs.exists() else {}
    systems[name] = [{"text": r.text, "how": r.how, "confidence": r.confidence} for r in results]
    outputs.write_text(json.dumps(systems))


def sheets(split: str, outputs: Path, folder: Path) -> None:
    items, systems = items_of(split), json.loads(outputs.read_text())
    for place, item in enumerate(items):
        cut = cut_at_word(Case(place, item["text"], item["limit"], ()))
        item["outputs"] = {CUT: {"text": cut, "how": "cut", "confidence": None}}
        # The corpus's own cut shows how strict the readers are.
        item["outputs"]["the labels"] = {"text": item["label"], "how": "", "confidence": None}
        item["outputs"] |= {name: written[place] for name, written in systems.items()}
        item["versions"] = [output["text"] for output in item["outputs"].values()]
    write_sheets(items, folder)


def collect(folder: Path, verdicts: Path) -> None:
    marked = read_marks(folder)  # A missing mark must not cost the verdicts that are there.
    with verdicts.open("w", encoding="utf-8") as out:
        for item, marks in marked:
            systems = {}
            for name, output in item["outputs"].items():
                text = output.pop("text")
                systems[name] = marks[text]._asdict() | output | {"length": len(text)}
            print(json.dumps({"id": item["id"], "limit": item["limit"], **systems}), file=out)


def tally(verdicts: Path) -> None:
    rows = [json.loads(line) for line in verdicts.open(encoding="utf-8")]
    print(f"| % of {len(rows)} | {' | '.join(COLUMNS)} |\n|---{'|--:' * len(COLUMNS)}|")
    for name in list(rows[0])[2:]:
        marks = [row[name] for row in rows]
        shares = [fmean(fault not in mark["faults"] for mark in marks) for fault in "gtp"]
        cells = [f"{100 * share:.0f}" for share in (*shares, _sound(marks))]
        # A result with no confidence ranks last.
        surer = sorted(marks, key=lambda mark: -(mark["confidence"] or 0))[: len(marks) // 2]
        cells.append(f"{100 * _sound(surer):.0f}" if surer[-1]["confidence"] else "")
        leads = [row[name]["grade"] - row[CUT]["grade"] for row in rows]
        cells.append(f"{sum(n > 0 for n in leads)} : {sum(n < 0 for n in leads)}" * (name != CUT))
        cells.append(f"{100 * fmean(row[name]['length'] / row['limit'] for row in rows):.0f}")
        cells.append(f"{100 * fmean(mark['how'] == 'rewritten' for mark in marks):.0f}")
        print(f"| {name} | {' | '.join(cells)} |")


def _sound(marks: list[dict]) -> float:
    return fmean(not mark["faults"] for mark in marks)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("step", choices=("write", "sheets", "collect", "tally"))
    parser.add_argument("values", nargs="+")
    parser.add_argument("--engine")
    parser.add_argument("--model")
    options = vars(parser.parse_args())
    step, values = options.pop("step"), options.pop("values")
    names = {"write": 2, "sheets": 1}.get(step, 0)
    steps = {"write": write, "sheets": sheets, "collect": collect, "tally": tally}
    steps[step](*values[:names], *map(Path, values[names:]), **options)
