"""The options that a row sets for itself, in the columns that the command names for them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from gistfit.engines.loading import engine_spec
from gistfit.engines.table import DEFAULT_ENGINE, ENGINES, choices_of
from gistfit.errors import OptionError
from gistfit.files.tables.columns import Cells, cell, is_blank
from gistfit.limits.destinations import ANYWHERE, DESTINATIONS
from gistfit.limits.units import SMS
from gistfit.options import ALIASES, OPTIONS, Keywords, Options

LIMITS = ("max", "for")
NAMES = (
    *LIMITS,
    *"min unit parts prefix suffix keep style markup strict engine decoder weight".split(),
)


def own_options(
    cells: Cells, columns: Sequence[tuple[str, str]], given: Mapping[str, object]
) -> dict[str, Any]:
    """The options that a row sets. `columns` pairs each option with its column.

    `given` are the command's options, which stand where a cell is blank.
    """
    if not columns:
        return {}
    values = {name: cell(cells, column) for name, column in columns}
    options = {name: _read(name, value) for name, value in values.items() if not is_blank(value)}
    chosen = dict(given) | options
    engine = ENGINES.get(str(chosen.get("engine") or DEFAULT_ENGINE))
    if engine and "weight" not in engine.options:
        options.pop("weight", None)
    destination = DESTINATIONS.get(str(chosen.get("for", chosen.get("destination"))), ANYWHERE)
    if not (destination.has_parts or chosen.get("unit") == SMS.name):
        options.pop("parts", None)
    return options


def check_engine(own: Mapping[str, Any], given: Keywords) -> None:
    """Only the command may choose an engine that reaches the network."""
    name = own.get("engine")
    spec = name and engine_spec(Options(engine=name))
    if spec and (spec.extra or spec.is_endpoint) and spec != engine_spec(Options(**given)):
        cause = f"a row cannot choose {name}, which may download a model or send the text away"
        remedy = f'give --engine {name}, and let other rows name "{DEFAULT_ENGINE}"'
        raise OptionError(f"{cause}; {remedy}")


def _read(name: str, value: object) -> object:
    """The cell as a value of the option. One that is none stays as it is, and fails its row."""
    spelling = str(value).strip().lower()
    option = OPTIONS["min" if name == "max" else ALIASES.get(name, name)]  # Both are lengths.
    if option.kind in (int, float):
        with suppress(ValueError):
            number = float(spelling)
            return int(number) if number.is_integer() else number
    if option.kind is bool:
        return {"true": True, "false": False}.get(spelling, value)
    return spelling if choices_of(option) else value
