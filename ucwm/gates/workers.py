"""Running a job over a stream of items in other processes: in order, and a few items ahead at most.

Each worker has a pipe of its own, so one that dies, even halfway through an answer, is seen at once
and can hold up no other. Workers are spawned, because Cozo hangs in a forked process.
"""

import contextlib
import gc
import multiprocessing
import os
import pickle
import queue
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from ucwm.errors import InputError, WorkerError

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_AHEAD = 2  # For each worker: one in hand, and one waiting.
_MAX_WORKERS = 1024


def check_workers(workers: int) -> None:
    if not isinstance(workers, int) or not 1 <= workers <= _MAX_WORKERS:
        raise InputError(f"workers must be a whole number from 1 to {_MAX_WORKERS}, not {workers!r}")


def map_in_workers(
    job: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result, None, None]:
    """`map(job, items)`, with a copy of `job` in each of up to `workers` processes.

    The processes end with the generator, however it ends. One worker means this process.
    """
    if workers == 1:
        yield from map(job, items)
        return
    try:
        pickled = pickle.dumps(job)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise WorkerError(
            f"the engine and its tokenizer must be picklable to use workers: {error}"
        ) from error

    started: list[_Worker] = []
    idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
    pending: deque[Future[bytes]] = deque()
    threads = ThreadPoolExecutor(workers, "ucwm-worker")

    def ask(question: bytes) -> bytes:
        worker = idle.get()
        try:
            return worker.ask(question)
        finally:
            idle.put(worker)

    try:
        source, failure = iter(items), None
        while True:
            try:
                question = pickle.dumps(next(source))
            except StopIteration:
                break
            except Exception as error:  # As with `map`, what came before it is still answered.
                failure = error
                break
            if len(started) < workers:
                with _interrupts_held():
                    started.append(_Worker(pickled))
                idle.put(started[-1])
            pending.append(threads.submit(ask, question))
            while pending and (pending[0].done() or len(pending) >= _ITEMS_AHEAD * workers):
                yield _unpack(pending.popleft().result())
        while pending:
            yield _unpack(pending.popleft().result())
        if failure:
            raise failure
    finally:
        for worker in started:
            worker.process.kill()  # Nothing else stops a query.
        threads.shutdown(cancel_futures=True)
        for worker in started:
            worker.process.join()
            worker.pipe.close()


class _Worker:
    def __init__(self, job: bytes) -> None:
        if multiprocessing.current_process().daemon:
            raise WorkerError("a daemon process, such as a pool's, cannot start workers; use workers=1")
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self._job = job
        self._ready = False

    def ask(self, question: bytes) -> bytes:
        try:
            if not self._ready:
                self.pipe.recv_bytes()
                self._ready = True
                self.pipe.send_bytes(self._job)
            self.pipe.send_bytes(question)
            return self.pipe.recv_bytes()
        except (EOFError, OSError):
            raise WorkerError(self._obituary()) from None

    def _obituary(self) -> str:
        self.process.join(5)
        status = self.process.exitcode or 0
        if status < 0:
            return f"a worker process was ended by signal {-status}"
        if self._ready:
            return f"a worker process exited with status {status}"
        return 'a worker process could not start; a script must call it under `if __name__ == "__main__":`'


def _unpack(answer: bytes) -> Any:
    succeeded, value = pickle.loads(answer)
    if not succeeded:
        raise value
    return value


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    os.environ.setdefault(
        "RAYON_NUM_THREADS", "1"
    )  # Cozo's spare threads would spin on the other workers' cores.
    gc.set_threshold(100_000)  # Results are many small objects, and make no cycles worth looking for.
    with contextlib.suppress(EOFError, OSError):  # The parent has gone.
        pipe.send_bytes(b"")
        pickled, job = pipe.recv_bytes(), None
        while True:
            question = pipe.recv_bytes()
            try:
                job = job or pickle.loads(pickled)
                answer = pickle.dumps((True, job(pickle.loads(question))))
            except Exception as error:
                answer = pickle.dumps((False, _portable(error)))
            pipe.send_bytes(answer)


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
