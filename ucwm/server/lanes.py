"""Where requests run: short ones in threads, and long ones in other processes.

A thread is not enough for a long text, because all the queries of a process share Cozo's few threads.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Request, Response

from ucwm.errors import InputError
from ucwm.server.encoding import encode, json_response
from ucwm.server.service import Service
from ucwm.workers import Limits, holding

Given = TypeVar("Given")

_LONG_BYTES = 20_000
_THREADS = 4
_PROCESSES = 2
_SECONDS = 300
_MEGABYTES = 8192


class Lanes:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._short, self._long = CapacityLimiter(_THREADS), CapacityLimiter(_PROCESSES)
        self._pool = holding(service, _PROCESSES, Limits(_SECONDS, _MEGABYTES))

    async def answer(self, request: Request, job: Callable[[Service, Given], Any], body: Given) -> Response:
        """`job(service, body)`, as JSON."""
        if len(await request.body()) > _LONG_BYTES:
            content = await to_thread.run_sync(self._in_worker, job, body, limiter=self._long)
        else:
            content = await to_thread.run_sync(_encoded, self._service, job, body, limiter=self._short)
        return json_response(content)

    def close(self) -> None:
        self._pool.close()

    def _in_worker(self, job: Callable[[Service, Given], Any], body: Given) -> bytes:
        try:
            return self._pool.call(_encoded, job, body)
        except RecursionError:  # From pickling it.
            raise InputError("the body is nested too deeply") from None


def _encoded(service: Service, job: Callable[[Service, Given], Any], body: Given) -> bytes:
    return encode(job(service, body))
