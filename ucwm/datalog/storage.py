"""A Cozo database in a sqlite file: one user at a time, and each write one transaction.

Cozo's interactive transactions are never used. Their `commit()` swallows errors, and a panic inside one, such
as a damaged page causes, aborts the whole process. A transaction is instead a single script, whose errors
come back like any other's.
"""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import filelock
from pycozo.client import Client, QueryException

from ucwm.datalog.database import Database, Piece, require_threads
from ucwm.datalog.syntax import Row
from ucwm.errors import UcwmError

LOCK_SECONDS = 30.0
"""How long to wait for another user of the file."""

_ROLL_BACK = "RollBack"
_FROM_STORAGE = re.compile(r"\(code \d+\)|Cannot find requested stored relation")


class StorageError(UcwmError):
    """The file cannot be read or written. The message is the cause, as sqlite or Cozo gives it."""


class BusyError(StorageError):
    """Something else is using the file."""


@dataclass(frozen=True, slots=True)
class Table:
    """A stored relation. A look-up is quick only if it binds the first columns, with no gap."""

    name: str
    keys: tuple[str, ...]
    values: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.keys, *self.values)

    @property
    def schema(self) -> str:
        return f"{self.name} {{{', '.join(self.keys)} => {', '.join(self.values)}}}"


class Change(NamedTuple):
    table: Table
    put: Sequence[Row]
    remove: Sequence[Row] = ()
    """Whole rows, removed before any is put."""


class Store(Database):
    """An open file. As a `Database`, it runs read-only scripts over what is stored."""

    def __init__(self, path: Path) -> None:
        require_threads()
        self._path = path.absolute()
        self._handed_over: list[list[list[Any]]] = []
        super().__init__(self._connect())

    def close(self) -> None:
        self._client.close()

    def scan(self, table: Table) -> list[list[Any]]:
        columns = ", ".join(table.columns)
        return self._script(f"?[{columns}] := *{table.name}[{columns}]", {})

    def find(self, table: Table, *firsts: object) -> list[list[Any]]:
        """The rows whose first column is one of `firsts`, in key order."""
        columns = ", ".join(table.columns)
        script = f"?[{columns}] := {table.keys[0]} in $firsts, *{table.name}[{columns}]"
        return self._script(script, {"firsts": firsts})

    def write(self, changes: Iterable[Change]) -> None:
        """Store all of `changes`, or else raise and store none."""
        self._script(*_writes(changes), immutable=False)

    def as_if(self, changes: Iterable[Change]) -> Database:
        """A database that answers as this one would after `changes`. Nothing reaches the file."""
        return _Rehearsal(self, *_writes(changes))

    def _execute(self, script: str, params: Mapping[str, object], immutable: bool = True) -> Any:
        self._handed_over.clear()
        try:
            return self._client.run(script, params, immutable=immutable)["rows"]
        except QueryException as error:
            if self._handed_over:
                return self._handed_over.pop()
            if _FROM_STORAGE.search(cause := _cause(error)):
                raise _storage_error(cause) from None
            raise
        except BaseException as error:
            if _is_panic(error) and not immutable:  # It has poisoned the connection's lock.
                self.close()
                self._client = self._connect()
            raise

    def _connect(self) -> Any:
        with _blaming_the_file():
            client = Client("sqlite", str(self._path), dataframe=False)
        client.register_fixed_rule(_ROLL_BACK, 1, _roll_back_into(self._handed_over))
        return client

    def _script(self, script: str, params: Mapping[str, object], immutable: bool = True) -> list[list[Any]]:
        with _blaming_the_file():
            rows: list[list[Any]] = self._execute(script, params, immutable)
        return rows


class _Rehearsal(Database):
    """Makes the changes, runs the query, hands its rows to Python, and fails, which undoes the changes."""

    def __init__(self, store: Store, writes: str, rows: Mapping[str, object]) -> None:
        self._store, self._before, self._rows = store, writes + "{", rows

    def run(self, script: str, params: Mapping[str, object], pieces: Iterable[Piece] = ()) -> list[list[Any]]:
        whole = f"{self._before}{script}\n}} as _answer {{?[never] <~ {_ROLL_BACK}(*_answer[])}}"
        return super().run(whole, {**params, **self._rows}, [(self._before, None), *pieces])

    def _execute(self, script: str, params: Mapping[str, object], immutable: bool = True) -> Any:
        return self._store._execute(script, params, immutable=False)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold this around `create` and `opened`: two processes with one file open can corrupt it."""
    try:
        with filelock.FileLock(path.with_suffix(".lock")).acquire(LOCK_SECONDS, poll_interval=0.01):
            yield
    except filelock.Timeout:
        raise BusyError(f"another command has held its lock for {LOCK_SECONDS:g} seconds") from None


def opened(path: Path) -> contextlib.closing[Store]:
    if not path.stat().st_size:  # Cozo would take it for a new database, and write to it.
        raise StorageError("the file is empty")
    return contextlib.closing(Store(path))


def create(path: Path, tables: Iterable[Table], contents: Iterable[Change]) -> None:
    """The file appears whole, or not at all."""
    draft = path.with_suffix(".new")
    # A journal without its database would be played into the new one.
    for leftover in (draft, Path(f"{draft}-journal"), Path(f"{path}-journal")):
        leftover.unlink(missing_ok=True)
    with contextlib.closing(Store(draft)) as store:
        store._script("".join(f"{{:create {table.schema}}}" for table in tables), {}, immutable=False)
        store.write(contents)
    os.replace(draft, path)


def _writes(changes: Iterable[Change]) -> tuple[str, dict[str, object]]:
    script = ""
    rows: dict[str, object] = {}
    for table, put, remove in changes:
        for operation, given in (
            (f":rm {table.name} {{{', '.join(table.keys)}}}", remove),
            (f":put {table.schema}", put),
        ):
            if given:
                name = f"written_{len(rows)}"
                rows[name] = given
                script += f"{{?[{', '.join(table.columns)}] <- ${name} {operation}}}\n"
    return script, rows


def _roll_back_into(answers: list[list[list[Any]]]) -> object:
    def roll_back(inputs: list[list[list[Any]]], options: object) -> None:
        answers.append(inputs[0])
        raise InterruptedError("only a rehearsal")

    return roll_back


@contextlib.contextmanager
def _blaming_the_file() -> Iterator[None]:
    """Around our own scripts, which fail only if the file does."""
    try:
        yield
    except UcwmError:
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and not _is_panic(error):
            raise
        raise _storage_error(_cause(error)) from None


def _is_panic(error: BaseException) -> bool:
    return type(error).__name__ == "PanicException"


def _cause(error: BaseException) -> str:
    report = getattr(error, "resp", None)
    if not isinstance(report, dict):
        message = str(report or error)
        # A panic quotes sqlite's own words inside a Rust value.
        return quoted[1] if (quoted := re.search(r'message: Some\("(.*?)"\)', message)) else message
    return ": ".join([report["message"], *report.get("causes", ())])


def _storage_error(cause: str) -> StorageError:
    return (BusyError if "is locked" in cause else StorageError)(cause)
