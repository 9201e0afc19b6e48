"""Worker processes, with limits on time and memory. Ending its process is the only way to stop a Cozo query.

Each worker has a pipe of its own, so one that dies, even halfway through an answer, is seen at once and can hold up
no other. That is why this is not `concurrent.futures` or Pebble, whose workers share a pipe and its lock.
Workers are spawned, because Cozo hangs in a forked process.
"""

import contextlib
import gc
import multiprocessing
import operator
import os
import pickle
import queue
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any, Generic, NamedTuple, Self, TypeVar

from ucwm.errors import InputError, WorkerError

State = TypeVar("State")
Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_AHEAD = 2  # For each worker: one in hand, and one waiting.
_MAX_WORKERS = 1024
_START_SECONDS = 120.0


class Limits(NamedTuple):
    seconds: float | None = None
    """For each call, once the worker has started."""
    megabytes: int | None = None
    """For each worker. Only Linux enforces it."""


UNLIMITED = Limits()
FOR_ONE_RULE = Limits(seconds=10.0, megabytes=2048)


class LimitError(WorkerError):
    """A call passed a limit. The message goes on from whatever is to blame, as in "passed the time limit"."""


class Pool(Generic[State]):
    """Calls functions on a state that `setup` builds in each of up to `size` workers. Safe between threads.

    A worker starts when one is needed, and is replaced if it dies. Functions, arguments and results must pickle.
    """

    def __init__(self, setup: Callable[[], State], size: int = 1, limits: Limits = UNLIMITED) -> None:
        try:
            pickled = pickle.dumps(setup)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise WorkerError(
                f"the engine and its tokenizer must be picklable to use workers: {error}"
            ) from error
        self.size, self.limits = size, limits
        self._workers = [_Worker(pickled, limits.megabytes) for _ in range(size)]
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()  # A second starts only if the first is busy.
        for worker in self._workers:
            self._idle.put(worker)

    def call(self, function: Callable[..., Result], *args: object, seconds: float | None = None) -> Result:
        """`function(state, *args)`. Raises what that raises, or `WorkerError`."""
        question = pickle.dumps((function, args))
        worker = self._idle.get()
        try:
            worker.start()
            result: Result = worker.ask(question, seconds or self.limits.seconds)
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


class _Worker:
    """One thread uses it at a time, but any may retire it."""

    def __init__(self, setup: bytes, megabytes: int | None) -> None:
        self._setup, self._megabytes = setup, megabytes
        self._lock = threading.Lock()
        self._retired = self._greeted = False
        self._process: multiprocessing.process.BaseProcess | None = None

    def start(self) -> None:
        with self._lock:
            if self._retired:
                raise WorkerError("the workers have been shut down")
            if self._process and self._process.is_alive():
                return
            if multiprocessing.current_process().daemon:
                raise WorkerError("a daemon process, such as a pool's, cannot start workers; use workers=1")
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            self._process = context.Process(target=_serve, args=(theirs, self._megabytes), daemon=True)
            with _interrupts_held():
                self._process.start()
            theirs.close()
        try:
            self._greeted = False
            self.ask(None, _START_SECONDS)
            self._greeted = True
            self.ask(self._setup, _START_SECONDS)
        except BaseException:
            self._kill()
            raise

    def ask(self, question: bytes | None, seconds: float | None) -> Any:
        try:
            if question is not None:
                self._pipe.send_bytes(question)
            if seconds is not None and not self._pipe.poll(seconds):
                raise LimitError(f"passed the time limit of {seconds:g} second{'s' * (seconds != 1)}")
            answer = self._pipe.recv_bytes()
        except (EOFError, OSError):
            raise self._obituary() from None
        except BaseException:  # Its answer would otherwise go to the next question.
            self._kill()
            raise
        succeeded, value = pickle.loads(answer)
        if not succeeded:
            raise value
        return value

    def retire(self) -> None:
        self._retired = True
        self._kill()

    def _kill(self, grace: float = 0) -> int:
        """Its exit status."""
        with self._lock:
            if not self._process:
                return 0
            self._process.join(grace)
            self._process.kill()
            self._process.join()
            return self._process.exitcode or 0

    def _obituary(self) -> WorkerError:
        status = self._kill(grace=5)
        if status == -signal.SIGABRT and self._megabytes:  # What Rust does when it cannot allocate.
            return LimitError(f"passed the memory limit of {self._megabytes:,} MB")
        if status < 0:
            return WorkerError(f"a worker process was ended by signal {-status}")
        if self._greeted:
            return WorkerError(f"a worker process exited with status {status}")
        return WorkerError(
            'a worker process could not start; a script must call it under `if __name__ == "__main__":`'
        )


def _serve(pipe: Connection, megabytes: int | None) -> None:
    _settle(megabytes)
    state: list[object] = []
    with contextlib.suppress(EOFError, OSError):  # The parent has gone.
        answer = pickle.dumps((True, None))
        while True:
            pipe.send_bytes(answer)
            question = pipe.recv_bytes()
            try:
                if state:
                    function, args = pickle.loads(question)
                    answer = pickle.dumps((True, function(*state, *args)))
                else:
                    state.append(pickle.loads(question)())
            except MemoryError:
                os.abort()
            except Exception as error:
                answer = pickle.dumps((False, _portable(error)))


def _settle(megabytes: int | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    os.environ.setdefault(
        "RAYON_NUM_THREADS", "1"
    )  # Cozo's spare threads would spin on other workers' cores.
    os.environ["DISABLE_TQDM"] = "1"  # Or bm25s takes a lock for progress bars, which a killed worker leaks.
    gc.set_threshold(100_000)  # Results are many small objects, and make no cycles worth looking for.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if megabytes and sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    # Rust reports panics and failed allocations here, and the parent says it better.
    errors = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    sys.stderr = os.fdopen(errors, "w")


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _portable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return WorkerError(f"a worker process raised {error!r}")
    return error


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process started here inherits the mask, so Ctrl-C cannot reach it while it imports."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows.
        yield
        return
    resource_tracker.ensure_running()  # Starting the tracker would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
