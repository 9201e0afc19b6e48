"""Running a script in Cozo, and tracing its errors back to the file that they came from."""

import functools
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from pycozo.client import Client, QueryException

from ucwm.diagnostics import Diagnostic, Place
from ucwm.errors import EvaluationError, WorkerError

Piece: TypeAlias = tuple[str, Place | None]
"""A stretch of a script, and where it was written. A list of them is a source map."""

# Cozo's worker threads start with the first query and do not survive a fork, so a child would wait for ever.
_process_with_threads: int | None = None


class Database:
    """Runs read-only scripts. `client` is a pycozo client."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def run(self, script: str, params: Mapping[str, object], pieces: Iterable[Piece] = ()) -> list[list[Any]]:
        """The rows of `?`. `pieces` spell out `script`, and are read only if it fails."""
        require_threads()
        return self._request(script, params, pieces)

    def compile(self, pieces: Iterable[Piece], params: Mapping[str, object]) -> None:
        """Raise whatever Cozo objects to, without evaluating anything or starting its threads."""
        pieces = [("::explain {", None), *pieces, ("}", None)]
        self._request("".join(text for text, _ in pieces), params, pieces)

    def _request(
        self, script: str, params: Mapping[str, object], pieces: Iterable[Piece], immutable: bool = True
    ) -> list[list[Any]]:
        try:
            rows: list[list[Any]] = self._execute(script, params, immutable)
        except QueryException as error:
            raise EvaluationError([_diagnose(error.resp, pieces)]) from None
        except BaseException as error:
            if type(error).__name__ != "PanicException":  # Rust's panics have no importable class.
                raise
            advice = "a function was given arguments that it cannot take, such as a reversed slice"
            raise EvaluationError([Diagnostic("panic", f"Cozo panicked: {error}", help=advice)]) from None
        return rows

    def _execute(self, script: str, params: Mapping[str, object], immutable: bool = True) -> Any:
        return self._client.run(script, params, immutable=immutable)["rows"]


@functools.cache
def memory() -> Database:
    """The process's in-memory database. Nothing is ever stored in it, so everything can share it."""
    return Database(Client("mem", dataframe=False))


def require_threads() -> None:
    """Call before any query: raises where the query would hang."""
    global _process_with_threads
    if _process_with_threads is None:
        _process_with_threads = os.getpid()
    elif _process_with_threads != os.getpid():
        raise WorkerError(
            "Cozo cannot run in a process that was forked after its parent ran rules. Start processes with "
            "multiprocessing.get_context('spawn'), or run no rules before forking; building an engine is safe."
        )


def _diagnose(response: Any, pieces: Iterable[Piece]) -> Diagnostic:
    if not isinstance(response, dict):
        return Diagnostic("cozo", str(response))
    place = None
    if labels := response.get("labels"):
        remaining = labels[0]["span"]["offset"]  # In bytes.
        for text, place in pieces:  # noqa: B007
            remaining -= len(text.encode())
            if remaining < 0:
                break
    return Diagnostic("cozo", response["message"], place, response.get("help"))
