"""The input of a run, as chunks that can be sent to another process."""

import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ucwm.errors import InputError
from ucwm.records import Reading, Record, RecordFile, find_files, open_records
from ucwm.records.copies import Shape
from ucwm.records.files import STANDARD_INPUT
from ucwm.records.finding import expand_patterns

_CHUNK_ROWS = 500
_CHUNK_CHARS = 250_000


class Position(NamedTuple):
    """The last record done: which file, and which of its rows."""

    file: int = 0
    row: int = 0


@dataclass(frozen=True)
class Chunk:
    records: list[Record]
    types: dict[str, Any]
    end: Position
    bytes_read: int
    """Of this file, so far."""
    is_first: bool = False
    shape: Shape | None = None


@dataclass(frozen=True)
class Source:
    """One input file, and how to read it."""

    index: int
    name: str
    path: str
    """Absolute, since a cluster's nodes have other working folders."""
    size: int | None
    """None for a pipe."""
    reading: Reading
    to_copy: bool = False
    """Whether its records are taken whole, with no column for the text."""

    def chunks(self, after: Position) -> Iterator[Chunk]:
        """The chunks past `after`. An empty file gives an empty one, for the sake of its types."""
        if self.index < after.file:
            return
        row = after.row if self.index == after.file else 0
        with self._open() as file:
            records: list[Record] = []
            chars = 0

            def chunk() -> Chunk:
                end = Position(self.index, row)
                return Chunk(records, file.types, end, file.bytes_read, row == len(records), file.shape)

            for record in itertools.islice(file, row, None):
                records.append(record)
                row = record.row
                chars += sum(map(_size, (*record.values.values(), *record.others.values())))
                if len(records) == _CHUNK_ROWS or chars > _CHUNK_CHARS:
                    yield chunk()
                    records, chars = [], 0
            if records or not row:
                yield chunk()

    def check(self) -> None:
        """Raise now what opening the file would raise hours from now."""
        if self.size is not None:
            with self._open():
                pass

    def _open(self) -> AbstractContextManager[RecordFile]:
        columns: list[str] | None = [] if self.to_copy else None
        return open_records(self.path, columns, self.reading, name=self.name, to_copy=self.to_copy)


def _size(value: object) -> int:
    if isinstance(value, list | dict):
        return len(str(value))
    return len(value) if isinstance(value, str | bytes) else 0


def find_sources(
    paths: Sequence[Path], reading: Reading, output: Path | None, to_copy: bool = False
) -> list[Source]:
    paths = expand_patterns(paths)
    files = find_files(paths, reading.format)
    if output:
        if output.exists() and any(path.exists() and path.samefile(output) for path in paths):
            raise InputError(f"{output} is both input and output; write to another file")
        for folder in filter(Path.is_dir, paths):
            if output.resolve().is_relative_to(folder.resolve()):
                raise InputError(f"{output} is inside {folder}, and would be read as input; write elsewhere")
    sources = []
    for index, file in enumerate(files):
        piped = str(file) == STANDARD_INPUT
        name, path = ("standard input", STANDARD_INPUT) if piped else (str(file), os.path.abspath(file))
        if not piped and not file.exists():
            raise InputError(f"cannot read {file}: there is no such file")
        size = file.stat().st_size if not piped and file.is_file() else None
        sources.append(Source(index, name, path, size, reading, to_copy))
        sources[-1].check()
    return sources
