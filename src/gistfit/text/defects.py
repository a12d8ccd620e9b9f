"""Faults that show on the surface of a line, whatever it means."""

import re

from gistfit.text.function_words import is_dangling

_DOUBLED = re.compile(r"(?<![\w'’-])([^\W\d_]+) \1(?![\w'’-])", re.IGNORECASE)
_PAIRED = re.compile(r'[()\[\]{}“”"]')
_OPENER_OF = {")": "(", "]": "[", "}": "{", "”": "“"}
_LOOP_WORDS = 4


def visible_defects(line: str) -> list[str]:
    """Which of "empty", "doubled word", "unfinished ending" and "open bracket" the line shows."""
    if not line.strip():
        return ["empty"]
    last = line.split()[-1]
    found = {
        "doubled word": bool(_DOUBLED.search(line)),
        "unfinished ending": last[-1] in ",;:"
        or is_dangling(last)
        or is_dangling(last.rstrip(".!?")),
        "open bracket": bool(_unpaired(line)),
    }
    return [name for name, present in found.items() if present]


def repeats_itself(line: str) -> bool:
    """Whether a run of words comes twice, as it does when a language model loops."""
    words = re.findall(r"\w+", line.lower())
    runs = [tuple(words[n : n + _LOOP_WORDS]) for n in range(len(words) - _LOOP_WORDS + 1)]
    return len(set(runs)) < len(runs)


def without_unpaired(line: str) -> str:
    """`line` less each bracket or double quotation mark that lacks its partner."""
    if not (unpaired := _unpaired(line)):
        return line.strip()
    return _PAIRED.sub(lambda mark: "" if mark.start() in unpaired else mark[0], line).strip()


def _unpaired(line: str) -> set[int]:
    waiting: dict[str, list[int]] = {opener: [] for opener in _OPENER_OF.values()}
    unpaired = set()
    for match in _PAIRED.finditer(line):
        mark, position = match[0], match.start()
        if mark == '"':
            mark = "”" if waiting["“"] or line[position - 1 : position].isalnum() else "“"
        if mark in waiting:
            waiting[mark].append(position)
        elif waiting[_OPENER_OF[mark]]:
            waiting[_OPENER_OF[mark]].pop()
        elif mark != "”" or not line[position - 1 : position].isdigit():  # Else it means inches.
            unpaired.add(position)
    return unpaired.union(*waiting.values())
