"""Processes that hold the models. Threads would not do: much of an engine runs under the GIL."""

import asyncio
import multiprocessing
import pickle
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

from gistfit.errors import GistfitError
from gistfit.options import Keywords
from gistfit.server import jobs
from gistfit.server.faults import WorkerError, log

Output = TypeVar("Output")


class Worker:
    """One process, which runs one job at a time, so that its death fails no other.

    The event loop talks to it over a socket: an executor's threads add a millisecond to each job.
    """

    def __init__(self, engines: Sequence[Keywords], is_slow: bool) -> None:
        self._engines, self._is_slow = engines, is_slow
        self.restarts = 0

    async def start(self) -> None:
        """Start the process, and wait until its models have loaded."""
        ours, theirs = socket.socketpair()
        with theirs:
            spawn = multiprocessing.get_context("spawn")
            spawn.Process(target=jobs.work, args=(theirs, self._is_slow)).start()
        self._reader, self._writer = await asyncio.open_connection(sock=ours)
        await self._ask(partial(jobs.load, self._engines))

    async def run(self, job: Callable[[], Output]) -> Output:
        if self._writer.is_closing() or self._reader.at_eof():
            log.error("gistfit: a worker died; starting another")
            self.restarts += 1
            self._writer.close()
            await self.start()
        return await self._ask(job)

    async def _ask(self, job: Callable[[], Output]) -> Output:
        self._writer.write(pickle.dumps(job))
        try:
            size = int.from_bytes(await self._reader.readexactly(jobs.SIZE_BYTES))
            outcome: Output | GistfitError = pickle.loads(await self._reader.readexactly(size))
        except (EOFError, ConnectionError):
            self._writer.close()
            raise WorkerError("a worker died, and will be replaced; try again") from None
        if isinstance(outcome, GistfitError):
            raise outcome
        return outcome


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
