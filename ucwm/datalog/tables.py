"""Tables that stay in Cozo between calls, so that a call costs what it joins and not what they hold."""

import hashlib
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, TypeAlias

from pycozo.client import Client

from ucwm.datalog.database import Database, require_threads
from ucwm.datalog.syntax import numbered

Contents: TypeAlias = tuple[Sequence[str], Sequence[Sequence[object]]]
"""A table's columns, and its rows."""

_ROWS_AT_ONCE = 10_000
_BRIEF_SECONDS = 0.05
"""A script that took less has freed too little to be worth returning."""


@dataclass(frozen=True)
class View:
    """The rows of a script that reads only tables, kept as a table of their own."""

    script: str
    width: int

    @cached_property
    def name(self) -> str:
        return f"view.v{hashlib.sha256(self.script.encode()).hexdigest()[:12]}"


class TableStore(Database):
    """A private database of tables that never change. Safe to share between threads.

    Each name is what an `Input.stored` says, and must be a word that starts with a letter. Cells are strings,
    numbers, booleans or None. Nothing is loaded until the first query.
    """

    def __init__(self, tables: Mapping[str, Contents]) -> None:
        for name in tables:
            if not name.isidentifier() or name.startswith("_"):
                raise ValueError(f"Cozo cannot store a table under the name {name!r}")
        super().__init__(Client("mem", dataframe=False))
        self._waiting = dict(tables)
        self._views: set[str] = set()
        self._lock = threading.Lock()
        self._scratches = count()

    def keep(self, view: View) -> None:
        """Make the view readable, if it is not yet."""
        if view.name not in self._views:
            self._load()
            with self._lock:
                if view.name not in self._views:
                    self._create(view.name, view.width, f"{view.script}:disable_magic_rewrite true", {})
                    self._views.add(view.name)

    @contextmanager
    def holding(self, width: int, cells: list[object]) -> Iterator[str]:
        """The name of a table with these rows, until the block ends. `cells` is flat, and is emptied."""
        name, columns = f"scratch.s{next(self._scratches)}", ", ".join(numbered(width))
        self._create(name, width, f"?[{columns}] <- []", {})
        try:
            script = f"?[{columns}] <- chunks($cells, {width}) :put {name} {{{columns}}}"
            while piece := cells[-width * _ROWS_AT_ONCE :]:
                del cells[-len(piece) :]
                self._request(script, {"cells": piece}, (), immutable=False)
            yield name
        finally:
            self._write(f"::remove {name}", {})

    def put(self, table: str, head: Sequence[str], script: str, params: Mapping[str, object]) -> None:
        """Add the rows of `script`, whose entry has the columns `head`, to a table from `holding`."""
        self._load()
        columns = ", ".join(map("{} = {}".format, numbered(len(head)), head))
        self._write(f"{script} :put {table} {{{columns}}}", params)

    def size(self, table: str, width: int) -> int:
        rows: int = self.run(f"?[count(v0)] := *{table}[{', '.join(numbered(width))}]", {})[0][0]
        return rows

    def emptied(self, table: str, width: int) -> list[list[Any]]:
        """The rows of a table from `holding`, taken out a few at a time so that none is held twice."""
        columns = ", ".join(numbered(width))
        first = f"?[{columns}] := *{table}[{columns}] :limit {_ROWS_AT_ONCE}"
        rows: list[list[Any]] = []
        while some := self.run(first, {}):
            rows += _sharing(some, {})
            self._request(f"{first} :rm {table} {{{columns}}}", {}, (), immutable=False)
            if not len(rows) % (10 * _ROWS_AT_ONCE):
                _return_freed_memory()
        return rows

    def _write(self, script: str, params: Mapping[str, object]) -> None:
        start = time.process_time()
        self._request(script, params, (), immutable=False)
        if time.process_time() - start > _BRIEF_SECONDS:
            _return_freed_memory()

    def _execute(self, script: str, params: Mapping[str, object], immutable: bool = True) -> Any:
        if self._waiting and immutable:
            self._load()
        return super()._execute(script, params, immutable)

    def _load(self) -> None:
        with self._lock:
            for name, (columns, rows) in list(self._waiting.items()):
                script = f"?[{', '.join(numbered(len(columns)))}] <- $rows"
                self._create(name, len(columns), script, {"rows": list(rows)})
                del self._waiting[name]

    def _create(self, name: str, width: int, script: str, params: Mapping[str, object]) -> None:
        require_threads()
        self._request(
            f"{script} :create {name} {{{', '.join(numbered(width))}}}", params, (), immutable=False
        )


def _sharing(cells: list[Any], seen: dict[str | float, object]) -> list[Any]:
    """`cells`, in which equal strings and equal fractions are now one object. Zero is left alone, for its sign."""
    for at, cell in enumerate(cells):
        if type(cell) is list:
            _sharing(cell, seen)
        elif type(cell) in (str, float) and cell:
            cells[at] = seen.setdefault(cell, cell)
    return cells


def _return_freed_memory() -> None:
    """glibc keeps what one of Cozo's threads frees for that thread, where neither the others nor Python can use it."""
    import ctypes

    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
