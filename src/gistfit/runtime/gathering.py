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
        batch: list[tuple[Item, Future[Output]]] = []
        try:
            with self._changed:
                self._waiting.append((item, own))
                self._changed.wait_for(lambda: own.done() or not self._is_running)
                if not own.done():
                    batch, self._waiting, self._is_running = self._waiting, [], True
            if batch:
                self._settle(batch)
        finally:
            if batch:
                with self._changed:
                    # Ctrl-C stops only this thread, so the others' calls join the next batch.
                    self._waiting += [(i, f) for i, f in batch if f is not own and not f.done()]
                    self._is_running = False
                    self._changed.notify_all()
        return own.result()

    def _settle(self, batch: Sequence[tuple[Item, Future[Output]]]) -> None:
        """Give each call its output, or else the error that failed them all."""
        items, futures = zip(*batch, strict=True)
        try:
            outputs = list(zip(futures, self._run_batch(items), strict=True))
        except Exception as error:
            for future in futures:
                future.set_exception(error)
        else:
            for future, output in outputs:
                future.set_result(output)
