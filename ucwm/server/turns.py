"""A request that waits, and the time that some of them have in a worker."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ucwm.errors import InputError, WorkerError
from ucwm.jobs.job import Item
from ucwm.server.blame import blamed
from ucwm.server.service import Service
from ucwm.server.work import Answer, Outcomes, Work, answers
from ucwm.workers import LimitError, Pool

_SLOW_SECONDS = 0.5
_BATCH_SECONDS = 1.0
_TRIAL_SECONDS = 2.0
"""For one rule, to be cleared of blame. These three grow with a time limit that is above `_USUAL_LIMIT`."""
_USUAL_LIMIT = 10.0


@dataclass(eq=False)
class Ticket:
    """A request. Cancelling its `answer` gives it up."""

    work: Work
    item: Item
    size: int
    seconds: float
    shares: bool
    answer: asyncio.Future[Answer] = field(default_factory=asyncio.Future)
    issued: float = field(default_factory=time.monotonic)


class Turn:
    """Some tickets' time in a worker."""

    def __init__(self, tickets: list[Ticket], on_slow: Callable[[], object], aside: bool) -> None:
        self.tickets, self._on_slow, self.aside = tickets, on_slow, aside
        self.started, self.stopped = time.monotonic(), False
        self._stretch = max(1, tickets[0].seconds / _USUAL_LIMIT)
        self._elapsed = 0.0

    @property
    def is_slow(self) -> bool:
        return len(self.tickets) == 1 and self._elapsed > _SLOW_SECONDS * self._stretch

    @property
    def is_stuck(self) -> bool:
        return self._elapsed > _TRIAL_SECONDS * self._stretch

    def take(self, pool: Pool[Service]) -> Outcomes:
        """In a thread."""
        first, *others = self.tickets
        seconds = min(first.seconds, _BATCH_SECONDS * self._stretch) if others else first.seconds
        items = [each.item for each in self.tickets]
        call = partial(pool.call, seconds=seconds, watch=self._watch)
        try:
            try:
                return call(answers, first.work, items)
            except LimitError:
                raise
            except WorkerError:  # It may have been dying already, and a request changes nothing.
                return call(answers, first.work, items)
        except RecursionError:  # From pickling it.
            raise InputError("the body is nested too deeply") from None
        except WorkerError as error:
            if others:
                raise
            raise blamed(error, call, first.work, first.item, _TRIAL_SECONDS * self._stretch) from error

    def _watch(self, elapsed: float) -> bool:
        self._elapsed = max(self._elapsed, elapsed)
        if self.is_slow and not self.aside:
            self._on_slow()
        is_given_up = self._elapsed > _SLOW_SECONDS and all(each.answer.done() for each in self.tickets)
        return not (self.stopped or is_given_up)
