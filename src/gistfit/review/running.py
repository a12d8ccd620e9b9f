"""Working through a review's rows in the background, in turns with the server's requests."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import partial

from gistfit.batch.rows.plan import Plan
from gistfit.batch.running.chunks import Chunk, chunked
from gistfit.errors import GistfitError
from gistfit.review.judging import judge, status_columns
from gistfit.review.review import Review
from gistfit.review.store import Verdict
from gistfit.server.faults import BusyError, ServerError, log_fault
from gistfit.server.lanes import Lane, Lanes

_PAUSE = 1  # Seconds to wait for room in a full queue.


def long_lane(lanes: Lanes, engine: str) -> Lane:
    """The lane in which this engine's long work leaves a worker free for short requests."""
    return lanes.by_name.get(engine, lanes.by_name["long"])


class Run:
    """One review's work. It is stopped by a flag: a cancelled job would garble its worker."""

    def __init__(self, review: Review, lanes: Lanes, width: int) -> None:
        self.error = ""
        self.turn = asyncio.Lock()  # Whatever changes the review holds it.
        self._review, self._lanes, self._width = review, lanes, width
        self._task: asyncio.Task[None] | None = None
        self._is_stopping = False

    def resume(self) -> None:
        """Start, unless the work has been started since the review last changed."""
        if self._task is None and not self._is_stopping:
            self._task = asyncio.create_task(self._work())

    @asynccontextmanager
    async def stopped(self) -> AsyncIterator[None]:
        async with self.turn:
            self._is_stopping = True
            try:
                if self._task:
                    await self._task
                yield
            finally:
                self._task, self._is_stopping, self.error = None, False, ""

    async def _work(self) -> None:
        try:
            for name in reversed(list(self._review.facts["choices"])):  # The newest is on show.
                if waiting := await asyncio.to_thread(self._review.store.waiting, name):
                    await self._work_on(name, waiting)
        except Exception as error:
            self._fail(error)

    async def _work_on(self, name: str, waiting: set[int]) -> None:
        plan, chunks = await asyncio.to_thread(self._chunks, name, waiting)
        lane = long_lane(self._lanes, self._review.choices(name).engine)
        reading = asyncio.Lock()

        async def hand() -> None:
            try:
                while not (self._is_stopping or self.error):
                    async with reading:
                        chunk = await asyncio.to_thread(next, chunks, None)
                    if chunk is None:
                        return
                    verdicts = await self._judged(lane, plan, chunk)
                    await asyncio.to_thread(self._review.store.record, name, verdicts)
            except Exception as error:
                self._fail(error)

        await asyncio.gather(*(hand() for _ in range(self._width)))

    def _chunks(self, name: str, waiting: set[int]) -> tuple[Plan, Iterator[Chunk]]:
        snapshot = self._review.snapshot
        plan = self._review.plan(name, snapshot)
        rows = snapshot.table.rows([*plan.read_columns, *status_columns(name)])
        return plan, chunked((row for row in rows if row.number in waiting), plan)

    async def _judged(self, lane: Lane, plan: Plan, chunk: Chunk) -> list[Verdict]:
        while not self._is_stopping:
            try:
                return (await lane.run([partial(judge, plan, chunk)], is_gone=lambda: False))[0]
            except BusyError:
                await asyncio.sleep(_PAUSE)
        return []

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, GistfitError):
            log_fault(error)
            error = ServerError()
        self.error = str(error)
