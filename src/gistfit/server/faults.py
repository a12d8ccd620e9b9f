"""How errors reach the client and the log."""

import logging
import traceback

from gistfit.errors import EndpointError, GistfitError, ModelError

log = logging.getLogger("gistfit.server")


class BusyError(GistfitError):
    """A lane's queue is full."""


class TooLargeError(GistfitError):
    """A request is past a stated limit."""


class GoneError(GistfitError):
    """The client hung up while its request waited."""


class WorkerError(GistfitError):
    """A worker process died."""


class ServerError(GistfitError):
    """A fault of ours, which the log has the place of."""

    def __str__(self) -> str:
        return "the server failed; its log says where"


_STATUSES = {
    TooLargeError: 413,
    BusyError: 429,
    GoneError: 499,
    ModelError: 500,
    ServerError: 500,
    EndpointError: 502,
    WorkerError: 503,
}


def status_of(error: GistfitError) -> int:
    return _STATUSES.get(type(error), 422)


def log_fault(error: BaseException) -> None:
    """Log the kind and the place. The message is left out, since it may quote a user's text."""
    place = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    log.error("gistfit: a request failed with %s at\n%s", type(error).__name__, place)
