"""Shortening one row of JSON Lines. The row's own text is kept as it was written."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from gistfit.errors import EndpointError, FitError, InputError, ModelError, OptionError
from gistfit.options import CHOICES, Keywords, is_weight
from gistfit.result import Result
from gistfit.summarizer import Summarizer

FAILED = "failed"
_MOST_OUTAGES = 5
# A file must not be able to send its text anywhere.
_ROW_CHOICES = CHOICES | {"engine": tuple(name for name in CHOICES["engine"] if name != "llm")}


class Outcome(NamedTuple):
    """An output line, and what the closing report needs to know of it."""

    line: str
    status: str  # A result's `how`, or FAILED.
    own_options: tuple[str, ...] = ()
    error: str = ""
    is_warned: bool = False


@dataclass(frozen=True)
class RowShortener:
    summarizer: Summarizer
    limit: int | None
    column: str = "text"
    output_column: str = "summary"
    adds_status: bool = False
    reads_row_options: bool = True
    _outages: list[EndpointError] = field(default_factory=list, init=False)  # In a row.

    def __call__(self, line: str) -> Outcome:
        line = line.strip()
        try:
            row = _parse(line)
        except InputError as error:
            unread = line.encode(errors="backslashreplace").decode()
            return self._failure(json.dumps({"unread_line": unread}, ensure_ascii=False), {}, error)
        options = _row_options(row) if self.reads_row_options else {}
        names = tuple(options)
        try:
            for suffix in ("", "_error", *(("_status", "_warnings") if self.adds_status else ())):
                if (name := self.output_column + suffix) in row:
                    raise InputError(f'the row already has "{name}"; give another --output-column')
            limit = options.pop("max", self.limit)
            if limit is None:
                raise OptionError('the row has no "max", and --max was not given')
            result = self._summarize(self._text(row), limit, options)
        except (InputError, OptionError, FitError, EndpointError) as error:
            return self._failure(line, row, error)._replace(own_options=names)
        added: dict[str, Any] = {"": result.text}
        if self.adds_status:
            added |= {"_status": result.how, "_warnings": result.warnings}
        return Outcome(
            self._extended(line, row, added), result.how, names, is_warned=bool(result.warnings)
        )

    def _summarize(self, text: str, limit: int, options: dict[str, Any]) -> Result:
        """A dead endpoint is given up on, so that the run ends soon with the rows it finished."""
        if len(self._outages) >= _MOST_OUTAGES:
            raise EndpointError(f"not tried, after {_MOST_OUTAGES} failures of the endpoint")
        try:
            result = self.summarizer.summarize(text, limit, **cast(Keywords, options))
        except EndpointError as error:
            self._outages.append(error)
            raise
        except ModelError as error:
            if "engine" not in options:
                raise
            raise OptionError(str(error)) from error  # The row's engine is not that of --model.
        if result.engine and len(self._outages) < _MOST_OUTAGES:
            self._outages.clear()
        return result

    def _text(self, row: dict[str, Any]) -> str:
        alike = (name for name in row if name.strip().lower() == self.column.lower())
        name = self.column if self.column in row else next(alike, None)
        if name is None:
            raise InputError(
                f'the row has no "{self.column}"; it has: {", ".join(row) or "nothing"}'
            )
        if not isinstance(text := row[name], str):
            raise InputError(f'"{name}" must be a string, not {json.dumps(text)[:40]}')
        return text

    def _failure(self, line: str, row: dict[str, Any], error: Exception) -> Outcome:
        added: dict[str, Any] = {"": None, "_error": str(error)}
        if self.adds_status:
            added |= {"_status": FAILED, "_warnings": []}
        return Outcome(self._extended(line, row, added), FAILED, error=str(error))

    def _extended(self, line: str, row: dict[str, Any], added: dict[str, Any]) -> str:
        """Append to the line's text: parsing and writing it again would respell its numbers."""
        cells = {self.output_column + suffix: value for suffix, value in added.items()}
        cells = {name: value for name, value in cells.items() if name not in row}
        if not cells:
            return line
        head = line[:-1].rstrip()
        return head + ("" if head == "{" else ", ") + json.dumps(cells, ensure_ascii=False)[1:]


def _parse(line: str) -> dict[str, Any]:
    try:
        line.encode()
        row = json.loads(line)
    except UnicodeEncodeError:
        raise InputError("the row is not UTF-8; name its encoding with --encoding") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"the row is not JSON: {getattr(error, 'msg', error)}") from None
    if not isinstance(row, dict):
        raise InputError("the row is not a JSON object")
    return row


def _row_options(row: dict[str, Any]) -> dict[str, Any]:
    """The row's own options. A catalogue has fields such as "style" and "engine" of its own, so
    any but `max` counts only when it holds a value that the option takes."""
    options: dict[str, Any] = {}
    row = {name.strip().lower(): value for name, value in row.items()} | row
    for name in ("max", "min"):
        value = row.get(name)
        is_digits = isinstance(value, str) and value.strip().isdecimal() and len(value) < 20
        if is_digits or (isinstance(value, float) and value.is_integer()):
            value = int(row[name])
        if type(value) is int or (name == "max" and value not in (None, "")):
            options[name] = value
    options |= {
        name: row[name] for name, choices in _ROW_CHOICES.items() if row.get(name) in choices
    }
    if row.get("engine") == "dlc" and is_weight(row.get("weight")):  # Else it is in kilograms.
        options["weight"] = row["weight"]
    if isinstance(row.get("strict"), bool):
        options["strict"] = row["strict"]
    return options
