"""Where requests run, and under which limits. Long ones have a lane of their own, and so hold up no short one."""

import asyncio
import json
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeVar

from fastapi import HTTPException, Request, Response

from ucwm.errors import WorkerError
from ucwm.jobs.job import Item
from ucwm.limits import MAX_CHARS
from ucwm.server.encoding import json_response
from ucwm.server.lane import Lane
from ucwm.server.monitor import Metrics
from ucwm.server.service import Service
from ucwm.server.settings import Capacity
from ucwm.server.turns import Ticket
from ucwm.server.work import SAMPLE, Call, Greet, Work, prepared
from ucwm.workers import Limits, Pool, Template

Given = TypeVar("Given")

_SHORT_BYTES = 20_000
_SPARE_WORKERS = 4
_LONG_WORKERS = 2
_LONGEST_TIMES = 30
_LONG_MEMORY_TIMES = 4
_TRIAL_TIMES = 3  # It runs every pack, in a cold worker, while the old ones keep the machine busy.
_TABLE_ROWS_A_SECOND = 25_000  # A new worker loads the user's tables during its first request.
_CLIENT_HAS_GONE = 499


class Lanes:
    def __init__(self, service: Service, capacity: Capacity, metrics: Metrics) -> None:
        self._service, self._seconds = service, capacity.seconds
        rows = sum(len(table.rows) for layer in service.layers for table in layer.tables.values())
        self._loading_seconds = rows // _TABLE_ROWS_A_SECOND
        self._template = Template(partial(prepared, service))
        limits = Limits(capacity.seconds, capacity.megabytes)
        short = Pool(self._template, capacity.workers + _SPARE_WORKERS, limits)
        limits = limits._replace(megabytes=capacity.megabytes * _LONG_MEMORY_TIMES)
        long = Pool(self._template, max(capacity.workers, _LONG_WORKERS), limits)
        self._short = Lane("short", short, _SPARE_WORKERS, capacity.queue, metrics)
        self._long = Lane("long", long, 0, capacity.queue, metrics)
        self.by_name, self._metrics = {"short": self._short, "long": self._long}, metrics
        self.fingerprints: dict[str, str] = {}
        """By route, those that are not the engine's. Only a worker knows the router's."""

    async def start(self, trial: bool = False) -> None:
        """Raises if no worker answers or, in a `trial`, if a user's rule fails on a plain sentence."""
        seconds = self._seconds * (_TRIAL_TIMES if trial else 1) + self._loading_seconds
        ticket = Ticket(Greet(trial), {"text": SAMPLE}, 0, seconds, shares=False)
        self.fingerprints = json.loads((await self._short.answer(ticket)).value)

    async def run(self, request: Request, work: Work, item: Item) -> Response:
        size = len(await request.body())
        if size > MAX_CHARS:  # An over-long text is refused before it queues.
            work.documents(self._service, item)
        seconds = self._seconds * min(1 + size // _SHORT_BYTES, _LONGEST_TIMES) + self._loading_seconds
        ticket = Ticket(work, item, size, seconds, work.can_share(item))
        gone = asyncio.ensure_future(request.receive())
        gone.add_done_callback(lambda _: ticket.answer.cancel())
        try:
            answer = await (self._short if size < _SHORT_BYTES else self._long).answer(ticket)
        except asyncio.CancelledError:
            if gone.done():
                raise HTTPException(_CLIENT_HAS_GONE, "the client has gone") from None
            raise
        finally:
            gone.cancel()
        self._metrics.answers.add(request.scope["route"].path, answer.counts)
        return json_response(answer.value)

    async def answer(self, request: Request, work: Callable[[Service, Given], Any], body: Given) -> Response:
        """`work(service, body)`, as JSON."""
        return await self.run(request, Call(work), {"body": body})

    async def health(self) -> tuple[Literal["ok", "degraded", "unavailable"], str | None]:
        """Whether a short request would be answered in good time, and what is wrong."""
        if self._short.is_full or self._short.is_behind:
            return "unavailable", "requests are arriving faster than they are answered"
        if self._short.has_lost_a_worker:
            try:
                await self.start()
            except WorkerError as error:
                return "unavailable", str(error)
        if stuck := self._short.stuck + self._long.stuck:
            return "degraded", f"slow requests: {stuck}"
        if self._long.is_full:
            return "degraded", "the queue of long requests is full"
        return "ok", None

    def close(self) -> None:
        self._template.close()  # First, so that nothing waits for it to start.
        self._short.close()
        self._long.close()
