"""The ranking that a run prints, and the tables of its page."""

from collections.abc import Iterable, Iterator

from doc_tables import figure, fill_blocks, table

from by_feature.features import FEATURES
from by_feature.measuring import INTERFACES, Cell

_WORST_GROWTHS = 6
_HEADER = ["Feature", "Small ms", "Large ms", "Growth", "Over the encoder"]


def ranking(cells: Iterable[Cell]) -> str:
    return table(_HEADER, map(row_of, sorted(cells, key=lambda cell: -cell.over_encoder)))


def row_of(cell: Cell) -> list[object]:
    times = (f"{1000 * seconds:,.0f}" for seconds in (cell.small, cell.large))
    ratios = f"{cell.growth:.1f}", figure(cell.over_encoder)
    return [f"`{cell.feature}`, {cell.interface}", *times, *ratios]


def fill_page(page: str, cells: list[Cell], machine: str) -> str:
    steepest = sorted(cells, key=lambda cell: -cell.growth)[:_WORST_GROWTHS]
    blocks = {
        "machine": machine,
        "features": table(["Feature", "Encoder ms", *INTERFACES], _feature_rows(cells)),
        "growth": table(_HEADER, map(row_of, steepest)),
    }
    return fill_blocks(page, blocks)


def _feature_rows(cells: list[Cell]) -> Iterator[list[object]]:
    for name in FEATURES:
        if own := {cell.interface: cell for cell in cells if cell.feature == name}:
            first = next(iter(own.values()))
            encoder = f"{1000 * first.encoder:,.0f}"
            ratios = (figure(own[each].over_encoder) if each in own else "" for each in INTERFACES)
            yield [f"`{name}`", f"({encoder})" if first.is_stand_in else encoder, *ratios]
