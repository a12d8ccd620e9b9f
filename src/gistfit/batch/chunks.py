"""Cutting a stream of rows into units of work, each a fraction of a second long."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gistfit.batch.columns import cell
from gistfit.batch.plan import Plan
from gistfit.batch.tables.base import Row
from gistfit.engines.loading import LANGUAGE_MODEL_ENGINES, engine_name
from gistfit.options import Options

_MOST_TEXTS = 16
_MOST_CHARACTERS = 6000


class Chunk(NamedTuple):
    rows: list[Row]
    is_slow: bool = False  # One row for a language model or an endpoint.

    @property
    def key(self) -> int:
        return self.rows[0].number


def is_slow(plan: Plan) -> bool:
    engines = (engine_name(Options().updated(target.options)) for target in plan.targets)
    return any(name in ("llm", *LANGUAGE_MODEL_ENGINES) for name in engines)


def chunked(rows: Iterable[Row], plan: Plan) -> Iterator[Chunk]:
    """The cuts depend on nothing but the input and the plan, so a resumed run finds them again."""
    are_all_slow, reads_engines = is_slow(plan), "engine" in plan.option_columns
    waiting: list[Row] = []
    characters = 0
    for row in rows:
        engine = str(cell(row.cells, "engine")).strip().lower() if reads_engines else None
        is_alone = are_all_slow or engine in LANGUAGE_MODEL_ENGINES
        is_full = len(waiting) * len(plan.targets) >= _MOST_TEXTS or characters >= _MOST_CHARACTERS
        if waiting and (is_alone or is_full):
            yield Chunk(waiting)
            waiting, characters = [], 0
        if is_alone:
            yield Chunk([row], is_slow=True)
        else:
            waiting.append(row)
            characters += sum(len(value) for value in row.cells.values() if isinstance(value, str))
    if waiting:
        yield Chunk(waiting)
