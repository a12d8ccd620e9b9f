"""Bounded queues that keep slow work out of the way of quick work."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from gistfit.server.faults import BusyError, GoneError
from gistfit.server.settings import SLOW_ENGINES, Settings
from gistfit.server.workers import Pool

Output = TypeVar("Output")

LONGEST_SHORT = 5000  # Characters, in a text or in one share of a list.
_TEXT_OVERHEAD = 300  # A pass of the model costs this much, however short its text.


class Lane:
    """Runs `width` jobs at once, and refuses a request when `depth` more are waiting."""

    def __init__(self, pool: Pool, width: int, depth: int) -> None:
        self.requests = 0
        self._pool, self._width, self._depth = pool, width, depth
        self._turns = asyncio.Semaphore(width)

    async def run(
        self, jobs: Sequence[Callable[[], Output]], is_gone: Callable[[], bool]
    ) -> list[Output]:
        """The outputs of one request's jobs, in order."""
        if self.requests >= self._width + self._depth:
            raise BusyError(f"the queue is full, with {self._depth} waiting; try again shortly")
        waiting, outputs, errors = iter(enumerate(jobs)), {}, list[Exception]()

        # A request queues again after each job, so that others take turns with a long list.
        async def work() -> None:
            while not errors and (entry := next(waiting, None)):
                try:
                    outputs[entry[0]] = await self._run(entry[1], is_gone)
                except Exception as error:
                    errors.append(error)

        self.requests += 1
        try:
            hands = [work() for _ in jobs[: self._width]]
            await (hands[0] if len(hands) == 1 else asyncio.gather(*hands))
        finally:
            self.requests -= 1
        if errors:
            raise errors[0]
        return [outputs[index] for index in range(len(jobs))]

    async def _run(self, job: Callable[[], Output], is_gone: Callable[[], bool]) -> Output:
        async with self._turns, self._pool.lend() as worker:
            if is_gone():
                raise GoneError("the client hung up")
            return await worker.run(job)


class Lanes:
    """Holds every worker, and knows which lane a request belongs in.

    The quick engines share one pool, with a worker more than long requests may take. So long
    requests can fill every core, and a short one still starts at once.
    """

    def __init__(self, settings: Settings) -> None:
        cores, depth = settings.workers, settings.max_queue
        quick = [each for name, each in settings.engines.items() if name not in SLOW_ENGINES]
        pool = Pool(cores + 1, quick, is_slow=False)
        self.workers = list(pool.workers)
        self.by_name = {"short": Lane(pool, cores + 1, depth), "long": Lane(pool, cores, depth)}
        for name, options in settings.engines.items():
            if name in SLOW_ENGINES:
                pool = Pool(settings.slow_workers, [options], is_slow=True)
                self.workers += pool.workers
                self.by_name[name] = Lane(pool, settings.slow_workers, depth)

    async def start(self) -> None:
        await asyncio.gather(*(worker.start() for worker in self.workers))

    def choose(self, engine: str, texts: Sequence[str]) -> Lane:
        if engine in SLOW_ENGINES:
            return self.by_name[engine]
        return self.by_name["long" if sum(map(_cost, texts)) > LONGEST_SHORT else "short"]


def shares(engine: str, texts: Sequence[str]) -> list[list[str]]:
    """A list in runs of texts, each a job that a worker soon finishes."""
    runs: list[list[str]] = []
    room = 0
    for text in texts:
        if engine in SLOW_ENGINES or _cost(text) > room:
            runs.append([])
            room = LONGEST_SHORT
        runs[-1].append(text)
        room -= _cost(text)
    return runs


def _cost(text: str) -> int:
    return max(len(text), _TEXT_OVERHEAD)
