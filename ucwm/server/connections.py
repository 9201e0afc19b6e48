"""Running the app in uvicorn, so that no client can hold a connection, or keep the server from stopping."""

import asyncio
import gc
import socket

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

STALL_SECONDS = 10
_SHUTDOWN_SECONDS = 5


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


class _Impatient(H11Protocol):
    """Drops a client that stalls where the app cannot see it: in its headers, or in reading an answer."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._check(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def _check(self, before: object) -> None:
        unsent = self.transport.get_write_buffer_size()
        is_our_turn = self.cycle is not None and not self.cycle.response_complete and not unsent
        progress = self.cycle, is_our_turn, unsent
        if progress == before and not is_our_turn:
            self.transport.abort()
        else:
            self._next_check: asyncio.TimerHandle = self.loop.call_later(STALL_SECONDS, self._check, progress)
