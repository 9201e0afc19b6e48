"""A queue of requests in front of some workers. All but `_Turn.take` happens in the event loop.

Requests that are waiting when a worker comes free run as one batch. If that fails or is slow, each runs again alone.
A lone request that is slow steps aside: it keeps its process, and a spare one takes over the queue. If there is no
spare, it is stopped, and starts again when there is. So a rule that never ends delays other requests only briefly.
"""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from starlette.exceptions import HTTPException

from ucwm.errors import InputError, WorkerError
from ucwm.server.blame import blamed
from ucwm.server.jobs import Item, Job, answers
from ucwm.server.monitor import Metrics
from ucwm.server.refusals import TRY_AGAIN
from ucwm.server.service import Service
from ucwm.workers import LimitError, Pool, StoppedError

_BATCH_REQUESTS = 64
_BATCH_BYTES = 10_000
_QUEUE_BYTES = 500_000_000
_MAX_STOPPED = 16

_SLOW_SECONDS = 0.5
_BATCH_SECONDS = 1.0
_TRIAL_SECONDS = 2.0
"""For one rule, to be cleared of blame. These three grow with a time limit that is above `_USUAL_LIMIT`."""
_USUAL_LIMIT = 10.0


@dataclass(eq=False)
class Ticket:
    """A request. Cancelling its `answer` gives it up."""

    job: Job
    item: Item
    size: int
    seconds: float
    shares: bool
    answer: asyncio.Future[bytes] = field(default_factory=asyncio.Future)
    issued: float = field(default_factory=time.monotonic)


class _Turn:
    """Some tickets' time in a worker."""

    def __init__(self, tickets: list[Ticket], on_slow: Callable[[], object], aside: bool) -> None:
        self.tickets, self._on_slow, self.aside = tickets, on_slow, aside
        self.stopped = False
        self._stretch = max(1, tickets[0].seconds / _USUAL_LIMIT)
        self._elapsed = 0.0

    @property
    def is_slow(self) -> bool:
        return len(self.tickets) == 1 and self._elapsed > _SLOW_SECONDS * self._stretch

    @property
    def is_stuck(self) -> bool:
        return self._elapsed > _TRIAL_SECONDS * self._stretch

    def take(self, pool: Pool[Service]) -> Sequence[bytes | Exception]:
        """In a thread."""
        first, *others = self.tickets
        seconds = min(first.seconds, _BATCH_SECONDS * self._stretch) if others else first.seconds
        items = [each.item for each in self.tickets]
        call = partial(pool.call, seconds=seconds, watch=self._watch)
        try:
            try:
                return call(answers, first.job, items)
            except LimitError:
                raise
            except WorkerError:  # It may have been dying already, and a request changes nothing.
                return call(answers, first.job, items)
        except RecursionError:  # From pickling it.
            raise InputError("the body is nested too deeply") from None
        except WorkerError as error:
            if others:
                raise
            raise blamed(error, call, first.job, first.item, _TRIAL_SECONDS * self._stretch) from error

    def _watch(self, elapsed: float) -> bool:
        self._elapsed = max(self._elapsed, elapsed)
        if self.is_slow and not self.aside:
            self._on_slow()
        is_given_up = self._elapsed > _SLOW_SECONDS and all(each.answer.done() for each in self.tickets)
        return not (self.stopped or is_given_up)


class Lane:
    """`spare` of the pool's workers are only for requests that have stepped aside."""

    def __init__(self, name: str, pool: Pool[Service], spare: int, queue: int, metrics: Metrics) -> None:
        self._pool, self._spare, self._queue, self._metrics = pool, spare, queue, metrics
        self._threads = ThreadPoolExecutor(pool.size, f"ucwm-{name}")
        self._waiting: deque[Ticket] = deque()
        self._stopped: deque[Ticket] = deque()
        self._turns: list[_Turn] = []
        self._batch_requests = _BATCH_REQUESTS
        self.has_lost_a_worker = False
        """Whether the latest turn ended with a death that no limit explains."""
        metrics.waiting.labels(name).set_function(lambda: len(self._waiting) + len(self._stopped))
        metrics.busy.labels(name).set_function(lambda: len(self._turns))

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

    async def answer(self, ticket: Ticket) -> bytes:
        if self.is_full:
            raise HTTPException(503, f"the queue is full, with {len(self._waiting):,} waiting", TRY_AGAIN)
        self._waiting.append(ticket)
        ticket.answer.get_loop().call_soon(self._schedule)  # After the others that arrived with it.
        try:
            return await ticket.answer
        except asyncio.CancelledError:
            for queue in (self._waiting, self._stopped):
                with contextlib.suppress(ValueError):
                    queue.remove(ticket)
            raise

    def close(self) -> None:
        self._waiting.clear()
        self._stopped.clear()
        self._pool.close()
        self._threads.shutdown()

    def _schedule(self) -> None:
        for turn in self._turns:
            if self._spare and turn.is_slow and not turn.aside and not turn.stopped:
                turn.aside = self._has_room(aside=True)
                turn.stopped = not turn.aside and bool(self._waiting)
        while self._stopped and self._has_room(aside=True):
            self._start([self._stopped.popleft()], aside=True)
        while self._waiting and self._has_room(aside=False):
            self._start(self._next_batch(), aside=False)

    def _has_room(self, aside: bool) -> bool:
        places = self._spare if aside else self._pool.size - self._spare
        return sum(turn.aside == aside for turn in self._turns) < places

    def _next_batch(self) -> list[Ticket]:
        first = self._waiting.popleft()
        batch, size = [first], first.size
        for ticket in list(self._waiting) if first.shares else ():
            fits = len(batch) < self._batch_requests and size + ticket.size <= _BATCH_BYTES
            if fits and ticket.shares and ticket.job == first.job:
                self._waiting.remove(ticket)
                batch.append(ticket)
                size += ticket.size
        return batch

    def _start(self, tickets: list[Ticket], aside: bool) -> None:
        loop = asyncio.get_running_loop()
        turn = _Turn(tickets, partial(loop.call_soon_threadsafe, self._schedule), aside)
        self._turns.append(turn)
        self._metrics.batches.observe(len(tickets))
        taken = loop.run_in_executor(self._threads, turn.take, self._pool)
        taken.add_done_callback(partial(self._finish, turn))

    def _finish(self, turn: _Turn, taken: asyncio.Future[Any]) -> None:
        self._turns.remove(turn)
        error = taken.exception()
        wanted = [each for each in turn.tickets if not each.answer.done()]
        self.has_lost_a_worker = isinstance(error, WorkerError) and type(error.__cause__) is WorkerError
        if error is None:
            self._batch_requests = min(self._batch_requests + 1, _BATCH_REQUESTS)
            for ticket, outcome in zip(turn.tickets, taken.result(), strict=True):
                _settle(ticket, outcome)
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


def _settle(ticket: Ticket, outcome: bytes | BaseException) -> None:
    if ticket.answer.done():
        return
    if isinstance(outcome, bytes):
        ticket.answer.set_result(outcome)
    else:
        ticket.answer.set_exception(outcome)
