"""Processes that hold the models. Threads would not do: much of an engine runs under the GIL."""

import asyncio
import multiprocessing
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

from gistfit.options import Keywords
from gistfit.server import jobs
from gistfit.server.faults import WorkerError, log

Output = TypeVar("Output")


class Worker:
    """An executor of one process, so that a death fails one job instead of all that are running."""

    def __init__(self, engines: Sequence[Keywords], is_slow: bool) -> None:
        self._engines, self._is_slow = engines, is_slow
        self.restarts = 0
        self._start()

    def _start(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self._executor = ProcessPoolExecutor(1, spawn, jobs.prepare, (self._is_slow,))
        self.loading: Future[None] = self._executor.submit(jobs.load, self._engines)

    async def run(self, job: Callable[[], Output]) -> Output:
        attempt = partial(jobs.attempt, job)
        try:
            running = self._executor.submit(attempt)
        except BrokenProcessPool:  # It died while idle, so the job is not to blame.
            self._restart()
            running = self._executor.submit(attempt)
        try:
            return await asyncio.wrap_future(running)
        except BrokenProcessPool:
            self._restart()
            raise WorkerError("a worker died, and another is starting; try again") from None

    def _restart(self) -> None:
        log.error("gistfit: a worker died; starting another")
        self.restarts += 1
        self._start()


class Pool:
    """Lends its idle workers in turn."""

    def __init__(self, size: int, engines: Sequence[Keywords], *, is_slow: bool) -> None:
        self.workers = [Worker(engines, is_slow) for _ in range(size)]
        self._idle = list(self.workers)
        self._turns = asyncio.Semaphore(size)

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[Worker]:
        async with self._turns:
            worker = self._idle.pop()  # The last one used has the warmest caches.
            try:
                yield worker
            finally:
                self._idle.append(worker)


def kill_workers() -> None:
    """They ignore gentler signals, and hold nothing that needs saving."""
    for process in multiprocessing.active_children():
        process.kill()
