"""What runs inside a worker process."""

import multiprocessing
import os
import pickle
import signal
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

import gistfit
from gistfit.collecting import collect_seldom
from gistfit.errors import FitError, GistfitError, InputError
from gistfit.options import Keywords, Messages
from gistfit.server.faults import ServerError, log_fault

Output = TypeVar("Output")

SIZE_BYTES = 8
_summarizer = gistfit.Summarizer()


def work(connection: socket.socket, is_slow: bool) -> None:
    """Answer each pickled job with a size and a pickled outcome, until the server hangs up."""
    _prepare(is_slow)
    with connection.makefile("rb") as waiting, suppress(EOFError, ConnectionError):
        while True:
            answer = pickle.dumps(attempt(pickle.load(waiting)))
            connection.sendall(len(answer).to_bytes(SIZE_BYTES) + answer)


def _prepare(is_slow: bool) -> None:
    # A terminal or a service manager signals the whole group, and draining needs the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    collect_seldom()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if not is_slow:
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # Each core has a process of its own.
    elif hasattr(os, "nice"):
        os.nice(10)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def attempt(job: Callable[[], Output]) -> Output | GistfitError:
    """An unforeseen error is logged here, where its traceback is."""
    try:
        return job()
    except GistfitError as error:
        return error
    except Exception as error:
        log_fault(error)
        return ServerError()


def load(engines: Sequence[Keywords]) -> None:
    for options in engines:
        _summarizer.load(**options)


def summarize(
    texts: Sequence[tuple[str | Messages, int | None]], options: Keywords
) -> list[gistfit.Result | GistfitError]:
    """Return an outcome for each text and its limit. One that fails costs the others nothing."""
    outcomes: list[gistfit.Result | GistfitError] = []
    for text, limit in texts:
        try:
            outcomes.append(_summarizer.summarize(text, limit, **options))
        except (FitError, InputError) as error:
            outcomes.append(error)
    return outcomes


def ladder(text: str, limit: int | None, repeats: bool, options: Keywords) -> list[gistfit.Result]:
    return _summarizer.ladder(text, limit, repeats=repeats, **options)


def variants(text: str, limit: int | None, count: int, options: Keywords) -> list[gistfit.Result]:
    return _summarizer.variants(text, limit, count, **options)
