"""Starting, asking and ending one worker process."""

import contextlib
import multiprocessing
import pickle
import signal
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from multiprocessing import reduction, resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

from ucwm.errors import WorkerError
from ucwm.workers import inside

State = TypeVar("State")
Watch: TypeAlias = Callable[[float], bool]
"""Is told every so often how many seconds a call has taken, and says whether to go on."""

_WATCH_SECONDS = 0.1
_START_SECONDS = 120.0
_PATIENCE_SECONDS = 30
"""However busy the machine is, a patient call is given no more than this beyond its limit."""


class LimitError(WorkerError):
    """A call passed a limit. The message goes on from whatever is to blame, as in "passed the time limit"."""


class StoppedError(Exception):
    """A call's `Watch` ended it."""


class Template(Generic[State]):
    """A process that builds a state once, so that a pool's workers start in milliseconds, as copies of it.

    `setup` must run no query. Only Linux forks safely: elsewhere, each worker builds its own state.
    """

    def __init__(self, setup: Callable[[], State]) -> None:
        self._setup = pickled(setup)
        self._process = Spawned(self._setup, None)
        self._lock = threading.Lock()
        self._copies: set[int] = set()

    def worker(self, megabytes: int | None) -> "Worker":
        return _Forked(self, megabytes) if sys.platform == "linux" else Spawned(self._setup, megabytes)

    def fork(self, pipe: Connection, megabytes: int | None) -> int:
        """The id of a new process that answers on `pipe`."""
        with self._lock:
            self._process.start()
            question = pickle.dumps((inside.fork, (self._process.descriptor, megabytes)))
            self._copies.add(pid := int(self._process.ask(question, _START_SECONDS, enclosed=pipe)))
            return pid

    def end(self, pid: int) -> int:
        """The exit status of a forked process."""
        with self._lock, contextlib.suppress(WorkerError):
            self._copies.discard(pid)
            return int(self._process.ask(pickle.dumps((inside.end, (pid,))), _START_SECONDS))
        return -signal.SIGKILL  # The template has died, and its copies with it.

    def close(self) -> None:
        """It ends its copies first. Orphans would stay as zombies where nothing reaps them, as in a container."""
        for pid in () if self._lock.locked() else list(self._copies):  # It may take long to start.
            self.end(pid)
        self._process.retire()


def pickled(setup: Callable[[], object]) -> bytes:
    try:
        return pickle.dumps(setup)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise WorkerError(
            f"the engine and its tokenizer must be picklable to use workers: {error}"
        ) from error


class Worker(ABC):
    """One thread uses it at a time, but any may retire it."""

    _pipe: Connection
    _pid: int

    def __init__(self, megabytes: int | None) -> None:
        self._megabytes = megabytes
        self._lock = threading.Lock()
        self._retired = self._running = self._greeted = False

    def start(self) -> None:
        if self._running and not self._retired and not self._pipe.poll():  # An idle one has nothing to say.
            return
        self._kill()
        with self._lock:
            if self._retired:
                raise WorkerError("the workers have been shut down")
            self._pipe, theirs = multiprocessing.Pipe()
            with theirs:
                self._launch(theirs)
            self._running, self._greeted = True, False
        try:
            self.descriptor: int = self.ask(None, _START_SECONDS)
            """Of the pipe, as the worker has it."""
            self._greeted = True
            self._prepare()
        except BaseException:
            self._kill()
            raise

    def ask(
        self,
        question: bytes | None,
        seconds: float | None,
        watch: Watch | None = None,
        enclosed: Connection | None = None,
        patient: bool = False,
    ) -> Any:
        try:
            if question is not None:
                self._pipe.send_bytes(question)
            if enclosed:
                reduction.send_handle(self._pipe, enclosed.fileno(), 0)
            self._wait(seconds, watch, patient)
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

    @abstractmethod
    def _launch(self, pipe: Connection) -> None: ...

    @abstractmethod
    def _prepare(self) -> None:
        """Give a new process its state."""

    @abstractmethod
    def _end(self, grace: float) -> int:
        """Its exit status."""

    def _wait(self, seconds: float | None, watch: Watch | None, patient: bool) -> None:
        start, queued = time.monotonic(), _queued(self._pid) if patient else 0.0
        while not self._pipe.poll(_WATCH_SECONDS if watch or patient else seconds):
            counted = elapsed = time.monotonic() - start
            if patient:
                counted = elapsed - min(max(0, _queued(self._pid) - queued), _PATIENCE_SECONDS)
            if seconds is not None and (not (watch or patient) or counted >= seconds):
                raise LimitError(f"passed the time limit of {seconds:g} second{'s' * (seconds != 1)}")
            if watch and not watch(elapsed):
                raise StoppedError

    def _kill(self, grace: float = 0) -> int:
        with self._lock:
            was_running, self._running = self._running, False
            return self._end(grace) if was_running else 0

    def _obituary(self) -> WorkerError:
        status = self._kill(grace=5)
        if self._retired:
            return WorkerError("the workers have been shut down")
        if status == -signal.SIGABRT and self._megabytes:  # What Rust does when it cannot allocate.
            return LimitError(f"passed the memory limit of {self._megabytes:,} MB")
        if status < 0:
            return WorkerError(f"a worker process was ended by signal {-status}")
        if self._greeted:
            return WorkerError(f"a worker process exited with status {status}")
        return WorkerError(
            'a worker process could not start; a script must call it under `if __name__ == "__main__":`'
        )


class Spawned(Worker):
    def __init__(self, setup: bytes, megabytes: int | None) -> None:
        super().__init__(megabytes)
        self._setup = setup

    def _launch(self, pipe: Connection) -> None:
        if multiprocessing.current_process().daemon:
            raise WorkerError("a daemon process, such as a pool's, cannot start workers; use workers=1")
        context = multiprocessing.get_context("spawn")
        self._process = context.Process(target=inside.begin, args=(pipe, self._megabytes), daemon=True)
        with _interrupts_held():
            self._process.start()
        self._pid = self._process.pid or 0

    def _prepare(self) -> None:
        self.ask(self._setup, _START_SECONDS)

    def _end(self, grace: float) -> int:
        self._process.join(grace)
        self._process.kill()
        self._process.join()
        return self._process.exitcode or 0


class _Forked(Worker):
    def __init__(self, template: Template[Any], megabytes: int | None) -> None:
        super().__init__(megabytes)
        self._template = template

    def _launch(self, pipe: Connection) -> None:
        self._pid = self._template.fork(pipe, self._megabytes)

    def _prepare(self) -> None:
        """It was born with it."""

    def _end(self, grace: float) -> int:
        return self._template.end(self._pid)


def _queued(pid: int) -> float:
    """The seconds for which a process has been ready to run, with no processor free. Only Linux tells."""
    try:
        return (
            sum(int(each.read_text().split()[1]) for each in Path(f"/proc/{pid}/task").glob("*/schedstat"))
            / 1e9
        )
    except (OSError, IndexError):
        return 0.0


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
