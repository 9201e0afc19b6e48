"""Redacting files. Every field of a record is read, and the record comes back in its own shape."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from ucwm.batch.pipeline import Piece, Pipeline
from ucwm.batch.sources import Chunk, Source
from ucwm.diagnostics import printable
from ucwm.errors import InputError, UcwmError
from ucwm.records import Record, carry
from ucwm.records.copies import COPIED, Shape, copy_of, encoded
from ucwm.records.finding import COMPRESSIONS, format_of
from ucwm.records.places import Data, Place
from ucwm.records.record import BARE
from ucwm.records.writing import check_writable, encode, format_to_write

_COPY = "copy"
"""The format of an output that is like its input. Its pieces are JSON Lines: a `Shape`, and then the records."""


def format_to_redact_to(output: Path | None, sources: Sequence[Source]) -> str:
    path = Path(sources[0].path)
    given = sources[0].reading.format or format_of(path) or "text"
    is_alike = not output or format_of(output) == given or output.suffix == path.suffix
    if (
        len(sources) > 1
        or given not in COPIED
        or not is_alike
        or (output and output.suffix.lower() in COMPRESSIONS)
    ):
        return format_to_write(output) if output else "jsonl"
    if output:
        check_writable(output)
    return _COPY


@dataclass(frozen=True)
class Only(Place):
    """On the way to the fields that were named, such as `user.text`. Each stands for itself in any letter case."""

    paths: tuple[str, ...]
    data: Place

    reads_numbers = looks_inside = refuses = False

    def keys(self) -> Place | None:
        return None

    def field(self, key: str, fields: Mapping[Any, Any]) -> Place | None:
        return self._step([_name(key)], fields[key], self.data.field(key, fields))

    def item(self, index: int, items: Sequence[Any]) -> Place | None:
        return self._step([str(index), str(index - len(items))], items[index], self.data.item(index, items))

    def _step(self, names: list[str], value: object, data: Place | None) -> Place | None:
        paths = [path.strip().casefold() for path in self.paths]
        if any(name in paths for name in names):
            return data
        rest = [path[len(name) + 1 :] for path in paths for name in names if path.startswith(f"{name}.")]
        if not rest or not data:
            return None
        # Where a path goes on into a text, which may be JSON, all of that is read.
        return Only(tuple(rest), data) if isinstance(value, dict | list) else data


@dataclass(frozen=True)
class Redacting(Pipeline):
    only: tuple[str, ...] = ()
    """The fields to redact, if not all."""

    @property
    def options(self) -> Mapping[str, Any]:
        return {**self.task.options, "only": self.only, "written_as": self.format}

    def __call__(self, chunk: Chunk) -> Piece:
        if chunk.is_first and any(not each.error for each in chunk.records):
            for path in self.only:
                if not any(_has(each.others, path) for each in chunk.records):
                    raise InputError(f"{chunk.records[0].source}: no column `{path}` to redact")
        return super().__call__(chunk)

    def item(self, record: Record) -> dict[str, Any]:
        if record.error:
            raise InputError(record.error)
        item = {"text": record.others, "place": Only(self.only, Data()) if self.only else Data()}
        return item | self.task.brought(record)

    def piece(self, chunk: Chunk, outcomes: Sequence[Any]) -> Piece:
        results = list(zip(chunk.records, outcomes, strict=True))
        failures = [f"{record.place}: {each}" for record, each in results if isinstance(each, UcwmError)]
        done = [(record, each.text) for record, each in results if not isinstance(each, UcwmError)]
        if self.format == _COPY:
            lines = [self._safe(chunk.shape)] if chunk.shape and chunk.is_first else []
            lines += [(record.line, _count_lines(record), fields) for record, fields in done]
            data = "".join(json.dumps(each) + "\n" for each in lines).encode()
        else:
            rows = [self._row(record, fields) for record, fields in done]
            names = [] if rows or self.names_files else list(chunk.types)
            data = b"" if failures and not rows else encode(self.format, rows, names, chunk.types)
        return Piece(data, len(done), failures, chunk.end, chunk.bytes_read, len(chunk.records))

    def assemble(self, pieces: BinaryIO, target: BinaryIO) -> None:
        if self.format != _COPY:
            return super().assemble(pieces, target)
        pieces.seek(0)
        self.pour(pieces, target)

    def pour(self, pieces: Iterable[bytes], target: BinaryIO) -> None:
        if self.format != _COPY:
            return super().pour(pieces, target)
        lines = (json.loads(line) for piece in pieces for line in piece.splitlines())
        shape = Shape(*next(lines))
        text = copy_of(shape, lines)
        if target.isatty():
            shape, text = (
                shape._replace(encoding="utf-8"),
                (printable(each.replace("\r\n", "\n")) for each in text),
            )
        target.writelines(encoded(shape, text))

    def _safe(self, shape: Shape) -> Any:
        """A title may name somebody, and a file with no header has its first record there."""
        if self.only:
            return shape
        item = {"text": {"title": shape.title, "header": shape.names}, "place": Place()}
        (result,) = self.task.results([item])
        if isinstance(result, UcwmError):
            raise result
        title, names = result.text.values()
        return shape._replace(title=title, names=names)

    def _row(self, record: Record, fields: dict[str, Any]) -> dict[str, Any]:
        fields = {"text": fields[BARE]} if fields.keys() == {BARE} else fields
        return {"file": record.source} | carry(fields, ["file"]) if self.names_files else fields


def _count_lines(record: Record) -> int:
    text = record.others.get("text")
    return 1 + text.count("\n") if isinstance(text, str) else 1


def _name(key: str) -> str:
    return "text" if key == BARE else key.strip().casefold()


def _has(fields: dict[str, Any], path: str) -> bool:
    """Whether the path leads to a value, so that a misspelt one does not leave a file as it was."""

    def reaches(value: Any, place: Place | None) -> bool:
        if not isinstance(place, Only):
            return place is not None
        if isinstance(value, dict):
            return any(reaches(each, place.field(key, value)) for key, each in value.items())
        return any(reaches(each, place.item(at, value)) for at, each in enumerate(value))

    return reaches(fields, Only((path,), Data()))
