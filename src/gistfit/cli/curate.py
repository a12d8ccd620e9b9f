"""`gistfit curate`."""

import json
from pathlib import Path

from tqdm import tqdm

from gistfit.cli.arguments import Parser, amount, count, tell
from gistfit.cli.corpus_arguments import add_columns, chosen_columns
from gistfit.engines.llm.endpoint import Endpoint
from gistfit.files.pairs import read_pairs
from gistfit.files.writing import write_whole
from gistfit.options import Options
from gistfit.training.dlc.curation import (
    ANSWERS,
    DIVISIONS,
    SavedAnswers,
    Shorten,
    curate,
    with_compress,
)


def run(argv: list[str]) -> int:
    parser = Parser(
        "gistfit curate",
        "Write the divisions that DLC trains on, from texts and their reference summaries.",
        "Run the same command again to resume: an endpoint's answers are saved as they come.",
    )
    add, names = parser.add_argument, [division.name for division in DIVISIONS]
    add("files", type=Path, nargs="+", metavar="FILE", help="JSON Lines or CSV")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER")
    add("--rows", type=count, metavar="N", help="the most that each file gives each division")
    add("--division", choices=names, action="append", help="default: all; may be repeated")
    add("--threads", type=count, default=1, metavar="N", help="references at once (default: 1)")
    add_columns(parser)
    add = parser.add_argument_group("to shorten with an endpoint, and not compress").add_argument
    add("--base-url", metavar="URL", help="OpenAI-compatible; its key is read from OPENAI_API_KEY")
    add("--model", metavar="NAME", help="as the endpoint knows it")
    add("--timeout", type=amount, default=Options().timeout, metavar="SECONDS", help="default: 120")
    arguments = parser.parse_intermixed_args(argv)
    if bool(arguments.base_url) != bool(arguments.model):
        parser.error("an endpoint needs both --base-url and --model")
    chosen = [each for each in DIVISIONS if each.name in (arguments.division or names)]
    targets = {division: arguments.output / f"{division.name}.jsonl" for division in chosen}
    for path in targets.values():
        if path.resolve() in map(Path.resolve, arguments.files):
            parser.error(f"{path} is an input; choose another --output")

    corpora = [read_pairs(path, chosen_columns(arguments)) for path in arguments.files]
    shorten: Shorten = with_compress
    if arguments.base_url:
        Options(base_url=arguments.base_url)
        endpoint = Endpoint(arguments.base_url, arguments.model, arguments.timeout)
        shorten = SavedAnswers(endpoint, arguments.model, arguments.output / ANSWERS)
    arguments.output.mkdir(parents=True, exist_ok=True)
    for division, path in targets.items():
        rows = (
            row
            for pairs in corpora
            for row in curate(pairs, division, shorten, arguments.rows, arguments.threads)
        )
        progress = tqdm(rows, division.name, unit=" rows", leave=False, disable=None)
        lines = [json.dumps(row) + "\n" for row in progress]
        write_whole(path, "".join(lines).encode())
        tell(f"{path}: {len(lines):,} rows of {division.least} to {division.most} characters")
    return 0
