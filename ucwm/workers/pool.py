"""Sharing calls among workers."""

import operator
import pickle
import queue
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Generic, NamedTuple, Self, TypeVar

from ucwm.errors import InputError
from ucwm.workers.processes import Spawned, Template, Watch, Worker, pickled

State = TypeVar("State")
Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_AHEAD = 2  # For each worker: one in hand, and one waiting.
_MAX_WORKERS = 1024


class Limits(NamedTuple):
    seconds: float | None = None
    """For each call, once the worker has started."""
    megabytes: int | None = None
    """For each worker. Only Linux enforces it."""
    patient: bool = False
    """Whether `seconds` leaves out the wait for a processor, so that a busy machine does not fail a sound rule."""


UNLIMITED = Limits()
FOR_ONE_RULE = Limits(seconds=10.0, megabytes=2048, patient=True)


class Pool(Generic[State]):
    """Calls functions on a state that `setup` builds in each of up to `size` workers. Safe between threads.

    A worker starts when one is needed, and is replaced if it dies. Functions, arguments and results must pickle.
    """

    def __init__(
        self, setup: Callable[[], State] | Template[State], size: int = 1, limits: Limits = UNLIMITED
    ) -> None:
        create = setup.worker if isinstance(setup, Template) else partial(Spawned, pickled(setup))
        self.size, self.limits = size, limits
        self._workers: list[Worker] = [create(limits.megabytes) for _ in range(size)]
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()  # A second starts only if the first is busy.
        for worker in self._workers:
            self._idle.put(worker)

    def call(
        self,
        function: Callable[..., Result],
        *args: object,
        seconds: float | None = None,
        watch: Watch | None = None,
    ) -> Result:
        """`function(state, *args)`. Raises what that raises, or `WorkerError`."""
        question = pickle.dumps((function, args))
        worker = self._idle.get()
        try:
            worker.start()
            result: Result = worker.ask(
                question, seconds or self.limits.seconds, watch, patient=self.limits.patient
            )
        finally:
            self._idle.put(worker)
        return result

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
        """`map(work, items)` in order, a few items ahead, where `work` uses `call`. It ends by closing the pool."""
        pending: deque[Future[Result]] = deque()
        threads = ThreadPoolExecutor(self.size, "ucwm-worker")
        try:
            source, failure = iter(items), None
            while True:
                try:
                    pending.append(threads.submit(work, next(source)))
                except StopIteration:
                    break
                except Exception as error:  # As with `map`, what came before it is still answered.
                    failure = error
                    break
                while pending and (pending[0].done() or len(pending) >= _ITEMS_AHEAD * self.size):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
            if failure:
                raise failure
        finally:
            self.close()
            threads.shutdown(cancel_futures=True)

    def close(self) -> None:
        """End every worker. A call that is under way, or comes later, raises `WorkerError`."""
        for worker in self._workers:
            worker.retire()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def holding(state: State, size: int = 1, limits: Limits = UNLIMITED) -> Pool[State]:
    """A pool whose workers each have a copy of `state`."""
    return Pool(partial(_itself, state), size, limits)


def _itself(state: State) -> State:
    return state


def check_workers(workers: int) -> None:
    if not isinstance(workers, int) or not 1 <= workers <= _MAX_WORKERS:
        raise InputError(f"workers must be a whole number from 1 to {_MAX_WORKERS}, not {workers!r}")


def map_in_workers(
    job: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result, None, None]:
    """`map(job, items)` in processes that end with the generator. One worker means this process."""
    if workers == 1:
        yield from map(job, items)
    else:
        pool = holding(job, workers)
        yield from pool.map(partial(pool.call, operator.call), items)
