"""Noticing two stray quotes that pass for one quoted cell, and so swallow the rows between them."""

import re

_LINE_END = re.compile(r"\r\n|\r|\n")
_DIGITS = re.compile(r"\d+")


def swallowed_rows(record: str, separator: str, width: int) -> int:
    """How many rows of `width` cells a record seems to be made of, or 0 if it seems to be one."""
    if '"' not in record:
        return 0
    lines = [line for line in _LINE_END.split(record) if line.strip()]
    if len(lines) < 2 or width < 2:
        return 0
    # In prose a space follows a comma, and in a table none follows the separator.
    between = re.compile("\t" if separator == "\t" else re.escape(separator) + "(?! )")
    first, *rest = (between.split(line) for line in lines)
    if len(first) < width or not all(len(cells) == width and cells[0].strip() for cells in rest):
        return 0
    # One comma in each line is too little to go by, unless the lines begin alike, as ids do.
    starts = {_DIGITS.sub("0", cells[0]) for cells in (first, *rest)}
    return len(lines) if separator == "\t" or width > 2 or len(starts) == 1 else 0
