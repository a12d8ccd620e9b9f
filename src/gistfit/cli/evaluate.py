"""`gistfit evaluate`."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from gistfit.cli.arguments import (
    Parser,
    add_options,
    chosen_options,
    count,
    tell,
)
from gistfit.cli.corpus_arguments import add_columns, chosen_columns
from gistfit.engines.loading import check_option, engine_spec, uses_endpoint
from gistfit.evaluation.report import Protocol, format_table, run_system
from gistfit.evaluation.systems import BASELINES, System, engine_system, make_cases, saved_system
from gistfit.files.pairs import read_pairs
from gistfit.files.writing import write_whole
from gistfit.options import OPTIONS, Keywords, Options


def run(argv: list[str]) -> int:
    parser = Parser("gistfit evaluate", "Score engines and baselines against reference summaries.")
    add = parser.add_argument
    add("file", type=Path, help="JSON Lines or CSV of texts and summaries")
    add(
        "--max",
        type=count,
        action="append",
        metavar="N",
        help="default: each row's; may be repeated",
    )
    add("--measure", choices=("f1", "recall", "precision"), default="f1", help="default: f1")
    add("--byte-limit", type=count, metavar="N", help="cut outputs and references first (DUC: 75)")
    add("--outputs", type=Path, action="append", default=[], metavar="FILE", help="score these too")
    add("--rows", type=count, metavar="N", help="use only the first N rows")
    add("--save", type=Path, metavar="FILE", help="write every output to this JSON Lines file")
    add("--json", action="store_true", help="print JSON instead of a table")
    add_columns(parser)
    scored = (name for name in OPTIONS if name not in ("strict", "review_below"))
    add_options(parser, scored, repeatable=("engine", "model", "decoder"))
    arguments = parser.parse_args(argv)
    if arguments.save and arguments.save.resolve() in map(
        Path.resolve, [arguments.file, *arguments.outputs]
    ):
        parser.error(f"--save would overwrite the input {arguments.save}")

    if arguments.save and (arguments.save.is_dir() or not arguments.save.parent.is_dir()):
        parser.error(f"cannot write {arguments.save}: it must be a file in a folder that exists")

    pairs = read_pairs(arguments.file, chosen_columns(arguments), keep_blank=True)
    if blank := sum(not (pair.text and pair.summaries) for pair in pairs):
        tell(f"skipping {blank:,} of {len(pairs):,} rows, which lack a text or a summary")
    saved = [saved_system(path, len(pairs)) for path in arguments.outputs]
    systems = [*BASELINES, *saved, *_engines(arguments)]
    protocol = Protocol(arguments.measure, arguments.byte_limit)
    rows, written = [], []
    for limit in arguments.max or [None]:
        cases = make_cases(pairs[: arguments.rows], limit)
        if not cases:
            parser.error(f"none of the first {arguments.rows} rows has a text and a summary")
        for system in systems:
            row, outputs = run_system(system, cases, protocol)
            rows.append(row)
            written += [
                {"system": system.name, "row": case.row, "max": case.limit, "summary": output}
                for case, output in zip(cases, outputs, strict=True)
            ]
    signature = protocol.signature(cases)
    if arguments.json:
        print(json.dumps({"signature": signature, "rows": [asdict(row) for row in rows]}))
    else:
        print(format_table(rows), "", signature, sep="\n")
        print(*(f"{s.name}: {s.signature}" for s in systems if s.signature), sep="\n")
    if arguments.save:
        write_whole(arguments.save, "".join(json.dumps(each) + "\n" for each in written).encode())
    return 0


def _engines(arguments: argparse.Namespace) -> list[System]:
    """Each engine and model named, and for NACC, each of those with each decoder named."""
    engines, models = arguments.engine or [], arguments.model or []
    endpoint = next(filter(uses_endpoint, engines), None)
    choices = [Keywords(engine=each) for each in engines if each != endpoint or not models]
    choices += [Keywords(model=model, engine=endpoint) for model in models]
    shared = chosen_options(arguments) | {"engine": None, "model": None}
    choices = choices or [Keywords()]
    specs = [engine_spec(Options(**choice)) for choice in choices]
    if arguments.weight is not None:
        check_option("weight", specs)
    systems = []
    for choice, spec in zip(choices, specs, strict=True):
        weight = arguments.weight if "weight" in spec.options else None
        if "instructions" not in spec.options and any("instructions" in s.options for s in specs):
            choice["instructions"] = ""
        for decoder in ("decoder" in spec.options and arguments.decoder) or [Options().decoder]:
            options = shared | choice | Keywords(decoder=decoder, weight=weight)
            systems.append(engine_system(**options))
    return systems
