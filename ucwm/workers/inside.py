"""What runs in a worker process."""

import contextlib
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from functools import cache, partial
from multiprocessing import reduction
from multiprocessing.connection import Connection

from ucwm.errors import WorkerError


def begin(pipe: Connection, megabytes: int | None) -> None:
    _settle()
    _limit_memory(megabytes)
    _serve(pipe, [])


def _serve(pipe: Connection, state: list[object]) -> None:
    """With no `state`, the first question is what builds it."""
    with contextlib.suppress(EOFError, OSError):  # The parent has gone.
        answer = pickle.dumps((True, pipe.fileno()))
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


def fork(state: object, descriptor: int, megabytes: int | None) -> int:
    """In a template, whose own pipe is `descriptor`."""
    with Connection(os.dup(descriptor)) as own:
        pipe = Connection(reduction.recv_handle(own))
    watched, held = _lifeline()
    gc.freeze()  # Or the collector would write to every page that the copies share.
    with pipe:
        if pid := os.fork():
            return pid
        try:
            os.close(descriptor)
            os.close(held)
            _exit_after(partial(os.read, watched, 1))
            _limit_memory(megabytes)
            _serve(pipe, [state])
        finally:
            os._exit(1)


@cache
def _lifeline() -> tuple[int, int]:
    """A pipe that only the template holds open, so that its copies see it die."""
    return os.pipe()


def end(state: object, pid: int) -> int:
    """In a template: the exit status of one of its copies."""
    try:
        ended, status = os.waitpid(pid, os.WNOHANG)
    except ChildProcessError:  # It went with an earlier template.
        return -signal.SIGKILL
    if not ended:
        os.kill(pid, signal.SIGKILL)
        _, status = os.waitpid(pid, 0)
    return os.waitstatus_to_exitcode(status)


def _settle() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    if hasattr(signal, "SIGHUP"):  # So is this, which a server takes as a call to reload.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    # Cozo's spare threads would spin on other workers' cores.
    os.environ.setdefault("RAYON_NUM_THREADS", "1")
    os.environ["DISABLE_TQDM"] = "1"  # Or bm25s takes a lock for progress bars, which a killed worker leaks.
    gc.set_threshold(100_000)  # Results are many small objects, and make no cycles worth looking for.
    parent = multiprocessing.parent_process()
    assert parent
    _exit_after(parent.join)
    # Rust reports panics and failed allocations here, and the parent says it better.
    errors = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    sys.stderr = os.fdopen(errors, "w")


def _limit_memory(megabytes: int | None) -> None:
    if megabytes and sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))


def _exit_after(wait: Callable[[], object]) -> None:
    def waiting() -> None:
        wait()
        os._exit(1)

    threading.Thread(target=waiting, daemon=True).start()


def _portable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return WorkerError(f"a worker process raised {error!r}")
    return error
