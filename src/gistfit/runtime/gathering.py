"""Making batches of the calls that several threads make one at a time."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")


class Gatherer(Generic[Item, Output]):
    """The calls that arrive while a batch runs make the next one, so a lone call never waits."""

    def __init__(self, run_batch: Callable[[Sequence[Item]], Sequence[Output]]) -> None:
        self._run_batch = run_batch
        self._changed = threading.Condition()
        self._waiting: list[tuple[Item, Future[Output]]] = []
        self._is_running = False

    def run(self, item: Item) -> Output:
        own: Future[Output] = Future()
        with self._changed:
            self._waiting.append((item, own))
            self._changed.wait_for(lambda: own.done() or not self._is_running)
            if own.done():
                return own.result()
            batch, self._waiting, self._is_running = self._waiting, [], True
        items, futures = zip(*batch, strict=True)
        try:
            for future, output in zip(futures, self._run_batch(items), strict=True):
                future.set_result(output)
        except BaseException as error:  # Even after Ctrl-C, no other thread may be left waiting.
            for future in futures:
                if not future.done():
                    future.set_exception(error)
            raise
        finally:
            with self._changed:
                self._is_running = False
                self._changed.notify_all()
        return own.result()
