"""`gistfit train`."""

import argparse
from dataclasses import fields, replace
from pathlib import Path

from gistfit.cli.arguments import Parser, add_columns, amount, chosen_columns, count, tell
from gistfit.extras import require_extra
from gistfit.models.folder import ModelFolder, shipped
from gistfit.pairs import Columns, Pair, read_pairs

_ONLY_FOR = {
    "compress": ("documents",),
    "nacc": ("published", "unsupervised", "max"),
}
_ONLY_UNSUPERVISED = ("headlines", "search_words", "search_characters", "favour_lead")


def run(argv: list[str]) -> int:
    arguments = _parse(argv)
    require_extra("train", "training")
    pairs = _read(arguments.files, chosen_columns(arguments), paired=not arguments.unsupervised)
    _train(arguments, pairs)
    tell(f"wrote the model to {arguments.output}; use it with --model {arguments.output}")
    return 0


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser(
        "gistfit train",
        "Train a model on your own texts, and write a folder for --model.",
        "Run the same command again to resume from the last checkpoint.",
    )
    add = parser.add_argument
    add("engine", choices=tuple(_ONLY_FOR))
    add("files", type=Path, nargs="+", metavar="FILE", help="JSON Lines or CSV")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER")
    add("--validation", type=Path, metavar="FILE", help="pairs by which to keep the best weights")
    add("--init", metavar="FOLDER", help='a model to go on from, or "shipped"')
    add("--base", metavar="NAME", help="a BERT-like encoder (default: all-MiniLM-L6-v2)")
    add("--credits", type=Path, metavar="FILE", help="Markdown for the card: the data's rights")
    add_columns(parser)
    add = parser.add_argument_group("schedule: it ends at the first bound reached").add_argument
    add("--epochs", type=amount, metavar="N", help="default: 3")
    add("--steps", type=count, metavar="N")
    add("--minutes", type=amount, metavar="N", help="of training, over all resumptions")
    add("--rate", type=amount, metavar="X", help="the encoder's peak rate (default: 1.5e-4)")
    add("--head-rate", type=amount, metavar="X", help="of weights not pretrained (default: 1e-3)")
    add("--warmup-steps", type=count, metavar="N", help="default: 100")
    add("--batch-tokens", type=count, metavar="N", help="default: 1024")
    add("--validate-every", type=count, metavar="N", help="steps (default: 1000)")
    add("--dropout", type=float, default=0.1, metavar="X", help="of the encoder (default: 0.1)")
    add("--seed", type=int, metavar="N", help="default: 0")
    add(
        "--device", choices=("auto", "cpu", "cuda"), default="auto", help="default: CUDA if present"
    )
    add("--threads", type=count, metavar="N", help="default: one for each core")
    add = parser.add_argument_group("compress").add_argument
    add("--documents", type=Path, metavar="FILE", help="more pairs, for the sentence picker alone")
    add = parser.add_argument_group("nacc").add_argument
    add("--published", action="store_true", help="the paper's network and schedule, from scratch")
    add("--max", type=count, metavar="N", help="the limit that validation decodes to (default: 50)")
    add("--unsupervised", action="store_true", help="use no summaries: search for targets")
    add("--headlines", type=Path, metavar="FILE", help="unpaired headlines to guide the search")
    add("--search-words", type=count, metavar="N", help="words in a target (default: 8)")
    add("--search-characters", type=count, metavar="N", help="search by characters instead")
    add("--favour-lead", action="store_true", help="weigh a text's first words more in the search")
    arguments = parser.parse_intermixed_args(argv)

    unused = [n for engine, names in _ONLY_FOR.items() if engine != arguments.engine for n in names]
    for name in (*unused, *(() if arguments.unsupervised else _ONLY_UNSUPERVISED)):
        if getattr(arguments, name):
            user = "--unsupervised" if name in _ONLY_UNSUPERVISED else "the other engine"
            parser.error(f"--{name.replace('_', '-')} is only for {user}")
    if not 0 <= arguments.dropout < 1 or (arguments.seed or 0) < 0:
        parser.error("--dropout must be from 0 to under 1, and --seed at least 0")
    if arguments.base and (arguments.init or arguments.published):
        parser.error("--base cannot go with --init or --published")
    return arguments


def _read(paths: list[Path | None], columns: Columns, *, paired: bool = True) -> list[Pair]:
    return [pair for path in paths if path for pair in read_pairs(path, columns, paired=paired)]


def _train(arguments: argparse.Namespace, pairs: list[Pair]) -> None:
    columns = chosen_columns(arguments)
    validation = _read([arguments.validation], columns)
    documents = _read([arguments.documents], columns)
    headlines = _read([arguments.headlines], Columns(), paired=False)
    credits = arguments.credits.read_text("utf-8-sig", "replace") if arguments.credits else ""
    init = shipped(arguments.engine) if arguments.init == "shipped" else arguments.init
    folder = ModelFolder(init) if init else None

    import torch

    from gistfit.training.compress.run import train_compress
    from gistfit.training.encoder import DEFAULT_BASE
    from gistfit.training.job import Job
    from gistfit.training.loop import Schedule
    from gistfit.training.nacc.run import PUBLISHED_SCHEDULE, train_nacc
    from gistfit.training.nacc.targets import Search, search_targets

    torch.set_flush_denormal(True)  # Tiny link marginals would otherwise slow the backward pass.
    if arguments.threads:
        torch.set_num_threads(arguments.threads)
    given = {f.name: value for f in fields(Schedule) if (value := vars(arguments).get(f.name))}
    job = Job(
        engine=arguments.engine,
        pairs=pairs,
        output=arguments.output,
        data_names=[path.name for path in arguments.files],
        validation=validation,
        schedule=replace(PUBLISHED_SCHEDULE if arguments.published else Schedule(), **given),
        base=arguments.base or (folder and folder.settings.get("base")) or DEFAULT_BASE,
        dropout=arguments.dropout,
        init=folder,
        credits=credits,
        device=arguments.device,
    )
    if arguments.engine == "compress":
        train_compress(job, documents)
        return
    if arguments.unsupervised:
        search = Search(
            arguments.search_words or Search.words,
            arguments.search_characters,
            arguments.favour_lead,
            job.schedule.seed,
        )
        texts, corpus = ([pair.text for pair in each] for each in (pairs, headlines or pairs))
        job = replace(job, pairs=search_targets(texts, corpus, search, job.output))
    train_nacc(job, published=arguments.published, limit=arguments.max or 50)
