"""Every feature through every interface, at two sizes, into docs/speed-by-feature.md.

Usage, on Linux: GISTFIT_DATA=CORPORA python benchmarks/breadth.py
"""

import argparse
import json
import os
import platform
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

# Threads that spin while they wait would count as CPU time. Libraries read it as they load.
os.environ["OMP_NUM_THREADS"] = "1"

from by_feature.features import FEATURES
from by_feature.measuring import INTERFACES, Bench, Cell
from by_feature.report import fill_page, ranking, row_of
from doc_tables import processor_name

DOCS = Path(__file__).parents[1] / "docs"
PAGE = "speed-by-feature.md"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    names, meaning = [*FEATURES, *INTERFACES], "rerun these features or interfaces; keep the rest"
    add("--only", nargs="+", default=[], choices=names, metavar="NAME", help=meaning)
    add("--scale", type=int, default=1, help="multiplies both inputs; the page is then left alone")
    add("--output", type=Path, default=DOCS, metavar="FOLDER", help="default: docs")
    return parser.parse_args()


def describe_machine() -> str:
    versions = f"Python {platform.python_version()} and onnxruntime {version('onnxruntime')}"
    return f"{processor_name()}, with {versions}."


def write_page(cells: list[Cell], folder: Path, keeps_others: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    stored = (folder / PAGE).with_suffix(".json")
    if keeps_others and stored.exists():
        earlier = [Cell(*row) for row in json.loads(stored.read_bytes())]
        cells = list({(cell.feature, cell.interface): cell for cell in earlier + cells}.values())
    rounded = [[round(v, 5) if isinstance(v, float) else v for v in cell] for cell in cells]
    stored.write_text(json.dumps(rounded, separators=(",", ":")) + "\n")
    page = fill_page((DOCS / PAGE).read_text("utf-8"), cells, describe_machine())
    (folder / PAGE).write_text(page, "utf-8")


def main() -> None:
    arguments, cells = parse_arguments(), []
    features, interfaces = (
        [name for name in every if name in arguments.only] or every
        for every in (FEATURES, INTERFACES)
    )
    with ExitStack() as stack:
        bench = Bench(stack, interfaces, arguments.scale)
        for name in features:
            for cell in bench.measure(name):
                cells.append(cell)
                print(*row_of(cell), sep="\t", flush=True)
    print(f"\n{ranking(cells)}")
    if arguments.scale == 1:
        write_page(cells, arguments.output, keeps_others=bool(arguments.only))


if __name__ == "__main__":
    main()
