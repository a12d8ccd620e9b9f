"""Sheets for readers, with each text's versions shuffled and unnamed, and their marks read back."""

import json
import random
import re
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

_VERSIONS_PER_SHEET = 300
_MARK = re.compile(r"\b([a-z])([1-5])([gtp]*)\b")

# An item has "text", "limit", "style" and "versions", and keeps whatever else it is given.
Item = dict[str, Any]


class Verdict(NamedTuple):
    grade: int
    faults: str


def write_sheets(items: list[Item], folder: Path) -> None:
    """N.txt is for the reader, who answers in N.marks. N.json is the key."""
    folder.mkdir(parents=True)
    chance = random.Random(0)
    sheets: list[list[Item]] = [[]]
    for item in items:
        if sum(len(each["versions"]) for each in sheets[-1]) >= _VERSIONS_PER_SHEET:
            sheets.append([])
        versions = sorted(set(item["versions"]))
        sheets[-1].append(item | {"versions": chance.sample(versions, len(versions))})
    for number, sheet in enumerate(sheets, 1):
        entries = (_entry(place, item) for place, item in enumerate(sheet, 1))
        (folder / f"{number:02}.txt").write_text("\n".join(entries), encoding="utf-8")
        (folder / f"{number:02}.json").write_text(json.dumps(sheet), encoding="utf-8")


def read_marks(folder: Path) -> list[tuple[Item, dict[str, Verdict]]]:
    """Each item with the verdict on each of its versions. A missing one is an error."""
    marked = []
    for key in sorted(folder.glob("*.json")):
        text = key.with_suffix(".marks").read_text(encoding="utf-8")
        lines = dict(re.findall(r"(?m)^#(\d+)(.*)", text))
        for place, item in enumerate(json.loads(key.read_text(encoding="utf-8")), 1):
            found = _MARK.findall(lines.get(str(place), ""))
            marks = {letter: Verdict(int(grade), faults) for letter, grade, faults in found}
            lettered = dict(zip(ascii_lowercase, item["versions"], strict=False))
            if marks.keys() != lettered.keys():
                raise SystemExit(
                    f"{key.with_suffix('.marks')}: #{place} needs {', '.join(lettered)}"
                )
            marked.append((item, {lettered[letter]: marks[letter] for letter in lettered}))
    return marked


def _entry(place: int, item: Item) -> str:
    text = " ".join(item["text"].replace("\n\n", " ¶ ").split())
    style = "title" if item["style"] == "headline" else "sentence"
    versions = "".join(map("{} {}\n".format, ascii_lowercase, item["versions"]))
    return f"#{place} {text}\n[{style}, {item['limit']}]\n{versions}"
