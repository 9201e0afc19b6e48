"""A worker process with limits on time and memory. Ending a process is the only way to stop a Cozo query."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from ucwm.errors import UcwmError, WorkerError

State = TypeVar("State")
Result = TypeVar("Result")
Params = ParamSpec("Params")

SECONDS = 10.0
MEGABYTES = 2048
_START_SECONDS = 120.0


class Sandbox(Generic[State]):
    """Calls functions on a state that `setup` builds in the worker. After a limit is passed, a new worker starts.

    Functions, arguments and results must pickle. Not for use by two threads at once.
    """

    def __init__(
        self, setup: Callable[[], State], seconds: float = SECONDS, megabytes: int = MEGABYTES
    ) -> None:
        self._setup, self._seconds, self._megabytes = setup, seconds, megabytes
        self._worker: tuple[BaseProcess, Connection] | None = None

    def call(
        self,
        function: Callable[Concatenate[State, Params], Result],
        *args: Params.args,
        **kwargs: Params.kwargs,
    ) -> Result:
        """Raises the function's own `UcwmError`, or `WorkerError` if it passes a limit."""
        self.start()
        result: Result = self._ask((function, args, kwargs), self._seconds)
        return result

    def start(self) -> None:
        if self._worker is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, self._megabytes), daemon=True)
            process.start()
            theirs.close()
            self._worker = process, ours
            try:
                self._ask(self._setup, _START_SECONDS)
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        if self._worker:
            (process, connection), self._worker = self._worker, None
            process.kill()
            process.join()
            connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, request: object, seconds: float) -> Any:
        assert self._worker
        process, connection = self._worker
        try:
            connection.send(request)
            if not connection.poll(seconds):
                self.close()
                raise WorkerError(f"passed the time limit of {seconds:g} seconds")
            result, error = connection.recv()
        except (EOFError, OSError):
            process.join(5)
            status = process.exitcode
            self.close()
            if status == -signal.SIGABRT:  # What Rust does when it cannot allocate.
                raise WorkerError(f"passed the memory limit of {self._megabytes:,} MB") from None
            raise WorkerError(f"ended its worker, with status {status}") from None
        if error:
            raise error
        return result


def _serve(connection: Connection, megabytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends us.
    os.environ["DISABLE_TQDM"] = "1"  # Or bm25s takes a lock for progress bars, which a killed worker leaks.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if sys.platform == "linux":  # No other system enforces a limit on memory.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    # Rust reports panics and failed allocations here, and the parent says it better.
    errors = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    sys.stderr = os.fdopen(errors, "w")
    state = None
    while True:
        try:
            request = connection.recv()
            if state is None:
                state, result = request(), None
            else:
                function, args, kwargs = request
                result = function(state, *args, **kwargs)
            connection.send((result, None))
        except EOFError:
            return
        except MemoryError:
            os.abort()
        except UcwmError as error:
            connection.send((None, error))


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
