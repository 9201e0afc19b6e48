"""A queue of requests in front of some workers. It is used only from the event loop.

Requests that are waiting when a worker comes free run as one batch. If that fails or is slow, each runs again alone.
A lone request that is slow steps aside: it keeps its process, and a spare one takes over the queue. If there is no
spare, it is stopped, and starts again when there is. So a rule that never ends delays other requests only briefly.
"""

import asyncio
import contextlib
import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from starlette.exceptions import HTTPException

from ucwm.errors import WorkerError
from ucwm.server.monitor import Metrics
from ucwm.server.refusals import TRY_AGAIN
from ucwm.server.service import Service
from ucwm.server.turns import Ticket, Turn
from ucwm.server.work import Answer
from ucwm.workers import LimitError, Pool, StoppedError

_BATCH_REQUESTS = 64
_BATCH_BYTES = 10_000
_QUEUE_BYTES = 500_000_000
_MAX_STOPPED = 16
_BURST_REQUESTS = 4
_LULL = 1 / 6
"""Of the time that the last batch took, which is mostly saved if the next two are one."""


class _Burst:
    """Clients that were answered together come back together. The next batch takes them in, until there is a lull."""

    def __init__(self, on_lull: Callable[[], None]) -> None:
        self.expected, self._lull = 0, 0.0
        self._on_lull = on_lull
        self._timer: asyncio.TimerHandle | None = None

    def expect(self, count: int, lull: float) -> None:
        self.expected, self._lull = max(count, 0), lull
        self.note(arrivals=0)

    def note(self, arrivals: int) -> None:
        """Something has happened, so this is no lull."""
        self.expected = max(self.expected - arrivals, 0)
        if self._timer:
            self._timer.cancel()
        if self.expected:
            self._timer = asyncio.get_running_loop().call_later(self._lull, self._end)

    def _end(self) -> None:
        self.expected = 0
        self._on_lull()


class Lane:
    """`spare` of the pool's workers are only for requests that have stepped aside."""

    def __init__(self, name: str, pool: Pool[Service], spare: int, queue: int, metrics: Metrics) -> None:
        self._pool, self._spare, self._queue, self._metrics = pool, spare, queue, metrics
        self._threads = ThreadPoolExecutor(pool.size, f"ucwm-{name}")
        self._waiting: deque[Ticket] = deque()
        self._stopped: deque[Ticket] = deque()
        self._turns: list[Turn] = []
        self._batch_requests = _BATCH_REQUESTS
        self._burst = _Burst(self._schedule)
        self.has_lost_a_worker = False
        """Whether the latest turn ended with a death that no limit explains."""

    @property
    def waiting(self) -> int:
        return len(self._waiting) + len(self._stopped)

    @property
    def busy(self) -> int:
        return len(self._turns)

    @property
    def stuck(self) -> int:
        """How many requests look as if they will pass their time limit."""
        return sum(turn.is_stuck for turn in self._turns) + len(self._stopped)

    @property
    def is_full(self) -> bool:
        return len(self._waiting) >= self._queue or sum(each.size for each in self._waiting) > _QUEUE_BYTES

    @property
    def is_behind(self) -> bool:
        """Whether a request has waited longer than it may run."""
        return any(time.monotonic() - each.issued > each.seconds for each in self._waiting)

    async def answer(self, ticket: Ticket) -> Answer:
        if self.is_full:
            raise HTTPException(503, f"the queue is full, with {len(self._waiting):,} waiting", TRY_AGAIN)
        self._waiting.append(ticket)
        self._burst.note(arrivals=1)
        ticket.answer.get_loop().call_soon(self._schedule)  # After the others that arrived with it.
        try:
            return await ticket.answer
        except asyncio.CancelledError:
            for queue in (self._waiting, self._stopped):
                with contextlib.suppress(ValueError):
                    queue.remove(ticket)
            raise
        finally:
            self._burst.note(arrivals=0)

    def close(self) -> None:
        self._waiting.clear()
        self._stopped.clear()
        self._pool.close()
        self._threads.shutdown()

    def _schedule(self) -> None:
        for turn in self._turns:
            if self._spare and turn.is_slow and not turn.aside and not turn.stopped:
                turn.aside = self._room(aside=True) > 0
                turn.stopped = not turn.aside and bool(self._waiting)
        while self._stopped and self._room(aside=True):
            self._start([self._stopped.popleft()], aside=True)
        while self._waiting and not self._burst.expected and (free := self._room(aside=False)):
            share = math.ceil(len(self._waiting) / free)
            self._start(self._next_batch(min(share, self._batch_requests)), aside=False)

    def _room(self, aside: bool) -> int:
        places = self._spare if aside else self._pool.size - self._spare
        return places - sum(turn.aside == aside for turn in self._turns)

    def _next_batch(self, most: int) -> list[Ticket]:
        first = self._waiting.popleft()
        batch, size = [first], first.size
        for ticket in list(self._waiting) if first.shares else ():
            fits = len(batch) < most and size + ticket.size <= _BATCH_BYTES
            if fits and ticket.shares and ticket.work == first.work:
                self._waiting.remove(ticket)
                batch.append(ticket)
                size += ticket.size
        return batch

    def _start(self, tickets: list[Ticket], aside: bool) -> None:
        loop = asyncio.get_running_loop()
        turn = Turn(tickets, partial(loop.call_soon_threadsafe, self._schedule), aside)
        self._turns.append(turn)
        self._metrics.batches.observe(len(tickets))
        taken = loop.run_in_executor(self._threads, turn.take, self._pool)
        taken.add_done_callback(partial(self._finish, turn))

    def _finish(self, turn: Turn, taken: asyncio.Future[Any]) -> None:
        self._turns.remove(turn)
        error = taken.exception()
        wanted = [each for each in turn.tickets if not each.answer.done()]
        self.has_lost_a_worker = isinstance(error, WorkerError) and type(error.__cause__) is WorkerError
        if error is None:
            self._batch_requests = min(self._batch_requests + 1, _BATCH_REQUESTS)
            for ticket, outcome in zip(turn.tickets, taken.result(), strict=True):
                _settle(ticket, outcome)
            # More would stand idle.
            if len(wanted) >= _BURST_REQUESTS and self._pool.size - self._spare == 1:
                room = self._batch_requests - len(self._waiting)
                self._burst.expect(min(len(wanted), room), _LULL * (time.monotonic() - turn.started))
        elif len(turn.tickets) > 1:
            if isinstance(error, LimitError):  # Perhaps these rules are just too slow for so many.
                self._batch_requests = len(turn.tickets) // 2
            for ticket in reversed(wanted):
                ticket.shares = False
                self._waiting.appendleft(ticket)
        elif not isinstance(error, StoppedError):
            _settle(turn.tickets[0], error)
        elif len(self._stopped) < _MAX_STOPPED:
            self._stopped += wanted
        else:
            _settle(turn.tickets[0], HTTPException(503, "too many slow requests are waiting", TRY_AGAIN))
        self._schedule()


def _settle(ticket: Ticket, outcome: Answer | BaseException) -> None:
    if ticket.answer.done():
        return
    if isinstance(outcome, Answer):
        ticket.answer.set_result(outcome)
    else:
        ticket.answer.set_exception(outcome)
