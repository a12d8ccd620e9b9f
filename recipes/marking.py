"""One round of marking: a reader mends the faulty outputs of a model on unused texts.

Usage: python recipes/marking.py sheets MODEL TEXTS FOLDER   # TEXTS has "corpus", "id" and "text"
       python recipes/marking.py collect FOLDER OUTPUT       # once each N.txt has its N.marks

labels/marking.md is the reader's brief. The output holds offsets, and none of a corpus's words.
"""

import json
import random
import re
import sys
from pathlib import Path

from corpora import Row, write
from offsets import as_offsets

import gistfit

PER_SHEET = 60
MARK = re.compile(r"([a-d]) +([gtp]+)\b *(.*)")


def limits_for(text: str, chance: random.Random) -> list[tuple[int, str]]:
    ranges = [(20, 38, "headline"), (40, 65, "headline"), (55, 100, "sentence")]
    ranges += [(110, min(280, int(0.6 * len(text))), "sentence")] * (len(text) > 190)
    return [(chance.randint(low, high), style) for low, high, style in ranges]


def write_sheets(model: str, texts: Path, folder: Path) -> None:
    summarizer, chance = gistfit.Summarizer(model=model), random.Random(0)
    rows = [json.loads(line) for line in texts.open(encoding="utf-8")]
    for first in range(0, len(rows), PER_SHEET):
        sheet, entries = rows[first : first + PER_SHEET], []
        for number, row in enumerate(sheet, 1):
            text, limits = row["text"], limits_for(row["text"], chance)
            row["limits"] = [limit for limit, _ in limits]
            row["outputs"] = [
                summarizer.summarize(text, n, style=style).text for n, style in limits
            ]
            lines = map("{} [{}] {}\n".format, "abcd", row["limits"], row["outputs"])
            flat = " ".join(text.replace("\n\n", " ¶ ").split())
            entries.append(f"#{number} {flat}\n{''.join(lines)}")
        path = folder / f"{first // PER_SHEET + 1:02}.jsonl"
        write(path, sheet)
        path.with_suffix(".txt").write_text("\n".join(entries), encoding="utf-8")


def marked(row: Row, lines: list[str]) -> Row:
    marks = {m[1]: m for m in map(MARK.match, lines) if m}
    text, cuts, rejected = row["text"], [], []
    for letter, limit, output in zip("abcd", row["limits"], row["outputs"], strict=False):
        mark = marks.get(letter)
        best = mark[3].strip() if mark else output
        if len(best) <= 1.3 * limit and (offsets := as_offsets(text, best)):
            cuts.append([max(limit, len(best)), offsets])
        if mark and best != output and (offsets := as_offsets(text, output)):
            rejected.append([mark[2], offsets])
    names = {"corpus": row["corpus"], "id": row["id"], "length": len(text)}
    return names | {"cuts": cuts, "rejected": rejected}


def collect(folder: Path, output: Path) -> None:
    rows = []
    for marks in sorted(folder.glob("*.marks")):
        sheet = [json.loads(line) for line in marks.with_suffix(".jsonl").open(encoding="utf-8")]
        for entry in re.split(r"(?m)^#", marks.read_text(encoding="utf-8"))[1:]:
            number, *lines = entry.splitlines()
            rows.append(marked(sheet[int(number.split()[0]) - 1], lines))
    write(output, [row for row in rows if row["cuts"]])


if __name__ == "__main__":
    if sys.argv[1] == "sheets":
        write_sheets(sys.argv[2], *map(Path, sys.argv[3:]))
    else:
        collect(*map(Path, sys.argv[2:]))
