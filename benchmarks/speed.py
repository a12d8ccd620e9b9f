"""Speed, memory and quality beside the peers, into docs/speed.md, speed.png and speed.json.

Usage, on Linux: GISTFIT_DATA=CORPORA python benchmarks/speed.py
"""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any

from peers.measuring import Bench, describe_machine
from peers.report import draw_plot, fill_page
from peers.systems import SYSTEMS

FORMAT = 2
DOCS = Path(__file__).parents[1] / "docs"
PARTS = ("start", "bulk", "server", "profile", "int8", *SYSTEMS)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--scale", type=float, default=1, help="multiplies every sample size (default: 1)")
    add("--only", nargs="*", choices=PARTS, help="rerun these, keep the rest, and redraw")
    add("--output", type=Path, default=DOCS, metavar="FOLDER", help="default: docs")
    return parser.parse_args()


def read_results(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    results = json.loads(path.read_bytes())
    if results["format"] != FORMAT:
        sys.exit(f"{path} has another format; run without --only")
    return results


def main() -> None:
    arguments = parse_arguments()
    stored = arguments.output / "speed.json"
    arguments.output.mkdir(parents=True, exist_ok=True)
    if arguments.only is None:
        parts, results = PARTS, {}
    else:
        parts, results = arguments.only, read_results(stored)
    results = {"format": FORMAT, "machine": describe_machine(), **results}
    if parts:
        if results["machine"] != describe_machine():
            sys.exit(f"{stored} is from another machine or other versions; run without --only")
        bench = Bench(arguments.scale)
        for part in parts:
            started = time.perf_counter()
            results[part] = bench.system(part) if part in SYSTEMS else getattr(bench, part)()
            stored.write_text(json.dumps(results, separators=(",", ":")) + "\n")
            print(f"{part}: {time.perf_counter() - started:.0f} s", flush=True)
    page = fill_page((DOCS / "speed.md").read_text("utf-8"), results)
    (arguments.output / "speed.md").write_text(page, "utf-8")
    if "cut" in results:
        draw_plot(results, arguments.output / "speed.png")


if __name__ == "__main__":
    main()
