"""A JSON object, edited as text: parsing and writing it again would respell its numbers."""

import json
import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from gistfit.errors import InputError
from gistfit.files.tables.base import Edits, Layout, Row
from gistfit.files.tables.columns import find, fold

DECODER = json.JSONDecoder(parse_float=Decimal)  # A price of 1.10 is quoted as it is written.
_ENCODER = json.JSONEncoder(ensure_ascii=False)
_BETWEEN = re.compile(r"[\s,:]*")


def row_of(number: int, text: str, columns: Collection[str]) -> Row:
    """The object as a row, with values for these columns alone."""
    try:
        row = _parse(text)
    except InputError as error:
        return Row(number, {}, str(error))
    wanted = set(map(fold, columns))
    return Row(number, {key: value if fold(key) in wanted else None for key, value in row.items()})


def edited(text: str, edits: Edits, layout: Layout) -> str:
    if not edits:
        return text
    try:
        row = _parse(text)
    except InputError:
        row = {"unread_line": text.encode(errors="backslashreplace").decode()}
        text = _dumps(row)
    for name, value in edits.items():
        key = find(name, row) if name in layout.filled else name
        if key is None or key not in row:
            text = _with_member(text, f"{_dumps(name)}: {_dumps(value)}")
        elif name in layout.filled:
            start, end = _value_spans(text)[key]
            text = text[:start] + _dumps(value) + text[end:]
    return text


def _parse(text: str) -> dict[str, Any]:
    try:
        text.encode()
        row = DECODER.decode(text)
    except (ValueError, ArithmeticError, RecursionError) as error:
        if isinstance(error, UnicodeError) or "\0" in text:
            raise InputError("the row is not UTF-8; name its encoding with --encoding") from None
        raise InputError(f"the row is not JSON: {getattr(error, 'msg', error)}") from None
    if not isinstance(row, dict):
        raise InputError("the row is not a JSON object")
    return row


def _with_member(text: str, member: str) -> str:
    """The object with one member more, on a line of its own if the first has one."""
    head, indent = text[:-1].rstrip(), text[1 : _skip(text, 1)]
    gap = "" if head == "{" else "," + (indent if "\n" in indent else " ")
    return head + gap + member + text[len(head) :]


def _value_spans(text: str) -> dict[str, tuple[int, int]]:
    spans = {}
    end = 1
    while text[start := _skip(text, end)] != "}":
        key, end = DECODER.raw_decode(text, start)
        _, end = DECODER.raw_decode(text, start := _skip(text, end))
        spans[key] = start, end
    return spans


def _skip(text: str, start: int) -> int:
    between = _BETWEEN.match(text, start)
    return between.end() if between else start


def _dumps(value: object) -> str:
    """JSON with its letters as they are, but for half a surrogate pair, which UTF-8 lacks."""
    return _ENCODER.encode(value).encode(errors="backslashreplace").decode()
