"""Limits on connections, so that a client that stalls holds neither memory nor a place for long."""

import asyncio
from http import HTTPStatus
from typing import Any, ClassVar

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from gistfit.server.responses import refusal
from gistfit.server.settings import Settings

_MOST_BODIES = 64  # Unfinished requests may hold as many bytes as this many of the largest.
_HEADER_BYTES = 16_384
_CROWDED = "the server has too many connections; try again shortly"


def limited(settings: Settings) -> type[asyncio.Protocol]:
    """Return uvicorn's protocol with one server's limits. Its own would wait for ever."""
    waiting = _Waiting(_MOST_BODIES * (settings.max_body + _HEADER_BYTES))
    return type("Connection", (_Connection,), {"settings": settings, "waiting": waiting})


class _Waiting:
    """The connections that owe the server a request, oldest first, and the bytes each has sent."""

    def __init__(self, most_bytes: int) -> None:
        self.sent: dict[_Connection, int] = {}
        self._room = most_bytes

    def add_bytes(self, connection: "_Connection", size: int) -> None:
        self.sent[connection] += size
        self._room -= size
        while self._room < 0:
            next(each for each, sent in self.sent.items() if sent).drop(503, _CROWDED)

    def remove(self, connection: "_Connection") -> None:
        self._room += self.sent.pop(connection, 0)


class _Connection(HttpToolsProtocol):
    """When room is short, the longest wait gives way, so stalled clients shut no one else out."""

    settings: ClassVar[Settings]
    waiting: ClassVar[_Waiting]

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._await_request()
        if len(self.connections) > self.settings.max_connections:
            next(iter(self.waiting.sent)).drop(503, _CROWDED)

    def data_received(self, data: bytes) -> None:
        if self in self.waiting.sent:
            self.waiting.add_bytes(self, len(data))
        if not self.transport.is_closing():
            super().data_received(data)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        # Starlette's `is_disconnected` tells the same, for a tenth of a whole request's cost.
        self.scope["state"]["is_gone"] = self.transport.is_closing

    def on_message_complete(self) -> None:
        super().on_message_complete()
        if not self.cycle.response_complete:  # A refusal can come before the body has.
            self._stop_waiting()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.cycle.response_complete or self.cycle.more_body:  # Else it sent another already.
            self._await_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def drop(self, status: int, message: str) -> None:
        """Close the connection, and say why unless its last request has been answered."""
        self._stop_waiting()
        self.connections.discard(self)  # Its place is free at once.
        if self.transport.get_write_buffer_size():  # It does not even read its answers.
            self.transport.abort()
            return
        if not (self.transport.is_closing() or (self.cycle and self.cycle.response_started)):
            self.transport.write(_last_answer(status, message))
        self.transport.close()

    def _await_request(self) -> None:
        self._stop_waiting()
        seconds = self.settings.read_timeout
        late = f"the request did not arrive whole in {seconds} s"
        self._timer = self.loop.call_later(seconds, self.drop, 408, late)
        self.waiting.sent[self] = 0

    def _stop_waiting(self) -> None:
        if self in self.waiting.sent:
            self._timer.cancel()
            self.waiting.remove(self)


def _last_answer(status: int, message: str) -> bytes:
    answer = refusal(status, message)
    lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}".encode(), b"connection: close"]
    lines += [b": ".join(header) for header in answer.raw_headers]
    return b"\r\n".join([*lines, b"", bytes(answer.body)])
