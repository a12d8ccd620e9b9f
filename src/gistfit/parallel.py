"""Running one function over a stream, on every core."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from gistfit.collecting import collect_seldom

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Output = TypeVar("Output")

_AHEAD_PER_THREAD = 4
_MOST_WINDOWS_PROCESSES = 61  # ProcessPoolExecutor refuses more there.


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    from loky import cpu_count  # It is slow to import, and a single text never needs it.

    return int(cpu_count())


def map_in_order(
    function: Callable[[Item], Output], items: Iterable[Item], threads: int | None = None
) -> Generator[Output, None, None]:
    """Like `Executor.map`, but it reads only a few items ahead, so the stream may be endless."""
    from concurrent.futures import ThreadPoolExecutor

    threads = threads or usable_cores()
    pending: deque[Future[Output]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= threads * _AHEAD_PER_THREAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def map_as_they_arrive(
    function: Callable[[Item], Output], items: Iterable[Item]
) -> Generator[Output, None, None]:
    """Like `map_in_order`, but another thread reads the items, so no output waits for the next."""
    from concurrent.futures import Future, ThreadPoolExecutor
    from queue import Queue

    threads = usable_cores()
    pending: Queue[Future[Output] | BaseException | None] = Queue(threads * _AHEAD_PER_THREAD)
    pool = ThreadPoolExecutor(threads)

    def read() -> None:
        try:
            for item in items:
                pending.put(pool.submit(function, item))
            pending.put(None)
        except BaseException as error:
            pending.put(error)

    threading.Thread(target=read, daemon=True).start()  # It may wait for ever on an open pipe.
    try:
        while (entry := pending.get()) is not None:
            if isinstance(entry, BaseException):
                raise entry
            yield entry.result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def process_pool(processes: int) -> Iterator["Executor"]:
    """Processes that leave Ctrl-C to their parent, and end when it does, even by a kill."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    if sys.platform == "win32":
        processes = min(processes, _MOST_WINDOWS_PROCESSES)
    # A fork would copy locks that other threads hold.
    pool = ProcessPoolExecutor(processes, get_context("spawn"), _start_worker)
    try:
        # Processes start at the first tasks. Inheriting this, they are deaf from their birth.
        with _deferring_interrupts():
            for _ in range(processes):
                pool.submit(int)
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _deferring_interrupts() -> Iterator[None]:
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _start_worker() -> None:
    from multiprocessing import parent_process

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # Each core has a process of its own.
    threading.Thread(target=follow_parent, daemon=True).start()
