"""`gistfit batch`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gistfit.batch.output import paths
from gistfit.batch.output.repeats import Repeats, scratch_database
from gistfit.batch.output.report import Report, closing_lines
from gistfit.batch.rows.outcome import FAILED
from gistfit.batch.rows.plan import Plan
from gistfit.batch.rows.survey import Survey, fitted, survey
from gistfit.batch.running import folders
from gistfit.batch.running.checkpoint_names import checkpoint_file, checkpoint_folder
from gistfit.batch.running.chunks import is_slow
from gistfit.batch.running.run import Job, Progress, check_formats, shorten_table
from gistfit.batch.running.unique import Ledger
from gistfit.batch.running.workers import Workers, local_workers
from gistfit.cli.arguments import tell
from gistfit.cli.batch_arguments import parse
from gistfit.engines.compress import multilingual
from gistfit.extras import require_extra
from gistfit.files.tables.opening import open_table
from gistfit.files.tables.posts import holds_posts
from gistfit.files.writing import is_stream

# Either can be a second's work, which repays the start of worker processes.
_MANY_ROWS = 1000
_MANY_CHARACTERS = 50_000


def run(argv: list[str]) -> int:
    arguments, plan = parse(argv)
    arguments.ray = arguments.ray or bool(arguments.ray_address)
    if arguments.ray:
        require_extra("ray", "--ray")
    multilingual.whole_folder()  # Now, since no row may start a download.
    is_folder = str(arguments.input) != "-" and arguments.input.is_dir()
    is_posts = is_folder and holds_posts(arguments.input)
    run_kind = _run_folder if is_folder else _run_file
    if is_posts:
        run_kind = _run_file if plan.lists_changes else _run_posts
    with scratch_database() as database:
        plan, reports = run_kind(arguments, plan, repeats := Repeats(database))
        if _may_retry(reports) and not is_stream(arguments.output):
            tell("the same command will retry only the rows that the endpoint failed")
        for line in closing_lines(plan, reports, repeats):
            tell(line)
    return 1 if any(report.statuses[FAILED] for report in reports) else 0


def _run_file(arguments: Namespace, plan: Plan, repeats: Repeats) -> tuple[Plan, list[Report]]:
    output: Path = arguments.output
    paths.check_output(arguments.input, output)
    checkpoint = None if is_stream(output) else checkpoint_file(output)
    with paths.rereadable(arguments.input) as source:
        job = Job(source, output, checkpoint)
        check_formats(job, plan)
        found = _survey([source], plan)
        with _resumable(checkpoint):
            reports = _run_job(arguments, job, found, repeats)
    if checkpoint and not _may_retry(reports):
        checkpoint.unlink()
    return found.plan, reports


def _run_posts(arguments: Namespace, plan: Plan, repeats: Repeats) -> tuple[Plan, list[Report]]:
    folders.check_folders(arguments.input, arguments.output, plan)
    found = _survey([arguments.input], plan)
    checkpoint = checkpoint_folder(arguments.output)
    with _resumable(checkpoint):
        [job] = folders.folder_jobs(arguments.input, None, checkpoint)
        reports = _run_job(arguments, job, found, repeats)
        folders.publish(checkpoint, arguments.output, may_retry=_may_retry(reports))
    return found.plan, reports


def _run_job(arguments: Namespace, job: Job, found: Survey, repeats: Repeats) -> list[Report]:
    with (
        _workers(arguments, found) as (workers, _),
        _progress(arguments, found.rows, "rows") as progress,
    ):
        if not found.plan.is_unique:
            return shorten_table(job, found.plan, workers, progress._replace(note=repeats.add))
        with scratch_database() as database:
            ledger = Ledger(database, workers)
            ledger.gather(job, found.plan, progress)
            ledger.tell_apart()
            return shorten_table(job, found.plan, ledger.replay(job), Progress(note=repeats.add))


def _run_folder(arguments: Namespace, plan: Plan, repeats: Repeats) -> tuple[Plan, list[Report]]:
    folders.check_folders(arguments.input, arguments.output, plan)
    files = folders.files_in(arguments.input)
    found = _survey(folders.surveyed(files), plan, scale=len(files) / len(folders.surveyed(files)))
    plan, of_files = found.plan, []
    checkpoint = checkpoint_folder(arguments.output)
    if checkpoint.exists():
        tell("resuming an unfinished run; a file whose input or options changed starts afresh")
    with _resumable(checkpoint):
        jobs = folders.folder_jobs(arguments.input, files, checkpoint)
        with (
            _workers(arguments, found) as (workers, cluster),
            _progress(arguments, len(jobs), "files") as progress,
        ):
            if plan.is_unique:
                of_files = _unique_files(plan, jobs, workers, progress)
            else:
                shares_files = cluster and len(jobs) >= cluster.actors
                work = (
                    cluster.work_on_files
                    if shares_files
                    else partial(folders.work_in_turn, workers=workers)
                )
                for each in work(plan, jobs):
                    of_files.append(each)
                    progress.advance(1)
        reports = folders.merged(of_files, plan, repeats)
        folders.publish(checkpoint, arguments.output, may_retry=_may_retry(reports))
    return plan, reports


def _unique_files(
    plan: Plan, jobs: list[Job], workers: Workers, progress: Progress
) -> list[tuple[Job, list[Report]]]:
    """Return each file's reports. No file is written until the rows of all have been compared."""
    with scratch_database() as database:
        ledger = Ledger(database, workers)
        for job in jobs:
            with folders.naming(job.source):
                ledger.gather(job, plan, Progress(), f"{job.source.name} ")
            progress.advance(1)
        ledger.tell_apart()
        return [
            each for job in jobs for each in folders.work_in_turn(plan, [job], ledger.replay(job))
        ]


def _may_retry(reports: list[Report]) -> bool:
    return any(report.flags["transient"] for report in reports)


def _survey(files: list[Path], plan: Plan, scale: float = 1) -> Survey:
    tables = [open_table(file, plan.reading, plan.named_columns) for file in files]
    found = survey(tables, plan)
    fitted(found.plan, tables[0])  # A wrong header is refused before any worker starts.
    for note in found.notes:
        tell(note)
    return found._replace(rows=int(found.rows * scale), characters=int(found.characters * scale))


@contextmanager
def _workers(arguments: Namespace, found: Survey) -> Iterator[tuple[Workers, Any]]:
    if arguments.ray:
        from gistfit.batch.running.cluster import connected

        with connected(arguments.ray_address, arguments.threads) as cluster:
            yield cluster.work, cluster
    else:
        is_large = found.rows >= _MANY_ROWS or found.characters >= _MANY_CHARACTERS
        in_processes = is_large and not is_slow(found.plan)  # A language model is too big to copy.
        with local_workers(arguments.threads, in_processes=in_processes) as workers:
            yield workers, None


@contextmanager
def _progress(arguments: Namespace, total: int, unit: str) -> Iterator[Progress]:
    interval = 0.2 if sys.stderr.isatty() else 10
    with tqdm(total=total, unit=f" {unit}", disable=arguments.quiet, mininterval=interval) as bar:

        def tell_above(message: str) -> None:
            with tqdm.external_write_mode(sys.stderr):
                tell(message)

        yield Progress(bar.update, tell_above)


@contextmanager
def _resumable(checkpoint: Path | None) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, OSError):
        if checkpoint and checkpoint.exists():
            tell(f"finished rows are kept in {checkpoint}; the same command resumes")
        raise
