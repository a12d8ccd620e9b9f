"""Shortening chunks on this machine: in threads, or in a process for each core."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import zip_longest

from gistfit.batch.rows.outcome import Outcomes
from gistfit.batch.rows.plan import Plan
from gistfit.batch.rows.shortening import RowShortener
from gistfit.batch.running.checkpoint import Checkpoint
from gistfit.batch.running.chunks import Chunk
from gistfit.errors import GistfitError
from gistfit.parallel import map_in_order, process_pool, usable_cores

_THREADS_FOR_CUDA = 8  # The encoder on a GPU makes a batch of the texts that wait for it.

Finished = Generator[tuple[Chunk, list[Outcomes]], None, None]
Workers = Callable[[Plan, Iterable[Chunk], Checkpoint], Finished]
"""Gives each chunk's outcomes in order: those in the checkpoint, or new ones that it puts there."""


@contextmanager
def local_workers(count: int | None, *, in_processes: bool) -> Iterator[Workers]:
    """Processes escape the interpreter's lock, and cost a start and a model each."""
    count = count or usable_cores()
    shorten = RowShortener()
    pool: Executor | None
    with process_pool(count) if in_processes and count > 1 else nullcontext() as pool:

        def work(plan: Plan, chunks: Iterable[Chunk], checkpoint: Checkpoint) -> Finished:
            def finish(chunk: Chunk) -> tuple[Chunk, list[Outcomes]]:
                if (outcomes := checkpoint.get(chunk)) is None:
                    if pool is None:
                        outcomes = _shortened(shorten, plan, chunk)
                    else:
                        outcomes = pool.submit(shorten_in_worker, plan, chunk).result()
                    checkpoint.put(chunk, outcomes)
                return chunk, outcomes

            # Two chunks for each process, so that none waits for its next.
            return map_in_order(finish, chunks, count if pool is None else 2 * count)

        try:
            yield work
        except BrokenExecutor:
            cause = "a worker process was killed; if memory is short, give fewer --threads"
            raise GistfitError(cause) from None


def shorten_in_worker(plan: Plan, chunk: Chunk) -> list[Outcomes]:
    return _shortened(_process_shortener(), plan, chunk)


def _shortened(shorten: RowShortener, plan: Plan, chunk: Chunk) -> list[Outcomes]:
    tasks = zip_longest(chunk.rows, chunk.revisions)
    if len(chunk.rows) > 1 and _may_be_on_cuda(plan):
        return list(map_in_order(lambda task: shorten(plan, *task), tasks, _THREADS_FOR_CUDA))
    return [shorten(plan, *task) for task in tasks]


def _may_be_on_cuda(plan: Plan) -> bool:
    if "onnxruntime" not in sys.modules:  # No row has needed a model yet, and perhaps none will.
        return False
    from gistfit.runtime.devices import may_use_cuda

    return any(may_use_cuda(target.options.get("device", "auto")) for target in plan.targets)


@cache
def _process_shortener() -> RowShortener:
    """A worker process loads its models once."""
    return RowShortener()
