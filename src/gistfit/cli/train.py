"""`gistfit train`."""

import argparse
import math
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from gistfit.cli.arguments import tell
from gistfit.cli.corpus_arguments import chosen_columns
from gistfit.cli.train_arguments import parse
from gistfit.engines.table import ENGINES
from gistfit.extras import require_extra
from gistfit.files.pairs import Columns, Pair, read_labelled, read_pairs
from gistfit.runtime.folder import ModelFolder, shipped

if TYPE_CHECKING:
    from gistfit.training.job import Job
    from gistfit.training.schedule import Schedule

# It takes an engine's own base model and schedule, and lets the flags overrule them.
NewJob = Callable[[str, "Schedule"], "Job"]


def run(argv: list[str]) -> int:
    arguments = parse(argv)
    require_extra("train", "training")
    _train(arguments)
    needs_curve = ENGINES[arguments.engine].blends_adapters
    first = "run gistfit calibrate on it, then " if needs_curve else ""
    tell(f"wrote the model to {arguments.output}; {first}use it with --model {arguments.output}")
    return 0


def _read(paths: list[Path | None], columns: Columns, *, paired: bool = True) -> list[Pair]:
    return [pair for path in paths if path for pair in read_pairs(path, columns, paired=paired)]


def _read_for(engine: str, path: Path, columns: Columns, *, paired: bool = True) -> list[Pair]:
    if paired and ENGINES[engine].has_reranker:
        return read_labelled(path, columns)
    return read_pairs(path, columns, paired=paired)


def _folder(name: str | None, engine: str) -> ModelFolder | None:
    return ModelFolder(shipped(engine) if name == "shipped" else name) if name else None


def _train(arguments: argparse.Namespace) -> None:
    """Every file is read before torch loads, so that a wrong one is refused at once."""
    columns, engine = chosen_columns(arguments), arguments.engine
    paired = not arguments.unsupervised
    files = [_read_for(engine, path, columns, paired=paired) for path in arguments.files]
    validation = _read_for(engine, arguments.validation, columns) if arguments.validation else []
    # An engine has one second corpus at most: Long's pairs, documents or headlines.
    second = files.pop() if ENGINES[engine].blends_adapters else []
    second += _read([arguments.documents], columns)
    second += _read([arguments.headlines], Columns(), paired=False)
    credits = arguments.credits.read_text("utf-8-sig", "replace") if arguments.credits else ""
    if ENGINES[engine].has_reranker and not (arguments.init or arguments.base):
        arguments.init = "shipped"
    folder, arguments.teacher = _folder(arguments.init, engine), _folder(arguments.teacher, "best")

    import torch

    from gistfit.training.job import Job

    if arguments.threads:
        torch.set_num_threads(arguments.threads)
    if arguments.base and Path(arguments.base).is_dir():  # The model must load from anywhere.
        arguments.base = str(Path(arguments.base).resolve())

    def new_job(base: str, schedule: "Schedule") -> Job:
        given = {f.name: vars(arguments).get(f.name) for f in fields(schedule)}
        if arguments.epochs or arguments.steps or arguments.minutes:
            given["last_step"] = math.inf  # A preset's own stop would cut the longer run short.
        return Job(
            engine=engine,
            pairs=[pair for pairs in files for pair in pairs],
            output=arguments.output,
            data_names=[path.name for path in arguments.files],
            validation=validation,
            schedule=replace(schedule, **{name: value for name, value in given.items() if value}),
            base=arguments.base or (folder and folder.settings.get("base")) or base,
            dropout=arguments.dropout,
            layers=arguments.layers or (folder.settings.get("layers") if folder else None),
            init=folder,
            credits=credits,
            device=arguments.device,
        )

    torch.set_flush_denormal(True)  # Tiny link marginals would otherwise slow the backward pass.
    try:
        _TRAINERS[engine](new_job, arguments, second)
    finally:
        torch.set_flush_denormal(False)


def _compress(new_job: NewJob, arguments: argparse.Namespace, documents: list[Pair]) -> None:
    from gistfit.training.compress.run import GOING_ON, train_compress
    from gistfit.training.compress.task import Distilling
    from gistfit.training.encoder import DEFAULT_BASE
    from gistfit.training.schedule import Schedule

    job = new_job(DEFAULT_BASE, GOING_ON if arguments.init else Schedule())
    replays = Distilling.replays if arguments.replays is None else arguments.replays
    distilling = Distilling(arguments.imitation_steps or 0, replays)
    train_compress(job, documents, arguments.teacher, distilling, arguments.rank)


def _best(new_job: NewJob, arguments: argparse.Namespace, _: list[Pair]) -> None:
    from gistfit.runtime.reranking.adapter import BASE
    from gistfit.training.best.run import FROM_BASE, GOING_ON, train_best

    train_best(new_job(BASE, GOING_ON if arguments.init else FROM_BASE), arguments.rank)


def _nacc(new_job: NewJob, arguments: argparse.Namespace, headlines: list[Pair]) -> None:
    from gistfit.training.encoder import DEFAULT_BASE
    from gistfit.training.nacc.run import PUBLISHED_SCHEDULE, train_nacc
    from gistfit.training.nacc.targets import Search, search_targets
    from gistfit.training.schedule import Schedule

    job = new_job(DEFAULT_BASE, PUBLISHED_SCHEDULE if arguments.published else Schedule())
    if arguments.unsupervised:
        search = Search(
            arguments.search_words or Search.words,
            arguments.search_characters,
            arguments.favour_lead,
            job.schedule.seed,
        )
        texts, corpus = ([p.text for p in each] for each in (job.pairs, headlines or job.pairs))
        job = replace(job, pairs=search_targets(texts, corpus, search, job.output))
    train_nacc(job, published=arguments.published, limit=arguments.max or 50)


def _dlc(new_job: NewJob, arguments: argparse.Namespace, long: list[Pair]) -> None:
    from gistfit.training.dlc.run import PRESETS, train_dlc

    preset = PRESETS[arguments.preset or "small"]
    preset = replace(
        preset,
        input_characters=arguments.input_characters or preset.input_characters,
        rank=arguments.rank or preset.rank,
        adapts_prompt=not arguments.generated_only,
    )
    train_dlc(new_job(preset.base, preset.schedule), preset, long)


def _rewrite(new_job: NewJob, arguments: argparse.Namespace, _: list[Pair]) -> None:
    from gistfit.training.rewrite import REWRITE_BASE, REWRITE_SCHEDULE, train_rewrite

    job = new_job(REWRITE_BASE, REWRITE_SCHEDULE)
    train_rewrite(job, arguments.input_characters, arguments.rank)


_TRAINERS = {"compress": _compress, "best": _best, "nacc": _nacc, "dlc": _dlc, "rewrite": _rewrite}
