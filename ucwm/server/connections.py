"""Running the app in uvicorn, so that no client can hold a connection, or keep the server from stopping."""

import asyncio
import gc
import socket

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

STALL_SECONDS = 10
_SHUTDOWN_SECONDS = 5
_MAX_HEADER_BYTES = 100_000


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Until SIGINT or SIGTERM."""
    config = uvicorn.Config(
        app,
        http=_Impatient,
        ws="none",
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    gc.freeze()  # The rules last as long as the process, so the collector need not go through them.
    uvicorn.Server(config).run([listener])


class _Impatient(HttpToolsProtocol):
    """Drops a client that stalls where the app cannot see it: in its headers, or in reading an answer."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._unparsed = 0
        self._check(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._unparsed > _MAX_HEADER_BYTES:  # httptools would keep them all.
            return self.transport.abort()
        self._unparsed += len(data)
        super().data_received(data)

    def on_headers_complete(self) -> None:
        self._unparsed = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        super().on_body(body)

    def _check(self, before: object) -> None:
        unsent = self.transport.get_write_buffer_size()
        is_our_turn = self.cycle is not None and not self.cycle.response_complete and not unsent
        progress = self.cycle, is_our_turn, unsent
        if progress == before and not is_our_turn:
            self.transport.abort()
        else:
            self._next_check: asyncio.TimerHandle = self.loop.call_later(STALL_SECONDS, self._check, progress)
