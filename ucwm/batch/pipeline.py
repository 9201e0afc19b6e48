"""The work on one chunk, from records to bytes, so that the process which writes has little to do."""

import contextlib
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

from ucwm.batch.sources import Chunk, Position
from ucwm.batch.tasks import Task
from ucwm.errors import InputError, UcwmError
from ucwm.records import Record, carry
from ucwm.records.record import spellings
from ucwm.records.writing import assemble, encode
from ucwm.workers import UNLIMITED, LimitError, Limits, holding

_ROWS_AT_ONCE = 20_000
"""One dense text may give a million, and a row is much smaller once it is encoded."""


@dataclass(frozen=True)
class Piece:
    data: bytes
    written: int
    failures: list[str]
    end: Position
    bytes_read: int
    records: int


@dataclass(frozen=True)
class Pipeline:
    task: Task[Any]
    column: str
    format: str
    names_files: bool
    """Whether each row says which file it came from."""
    limits: Limits = UNLIMITED
    """For one record."""

    @property
    def options(self) -> Mapping[str, Any]:
        """What decides the output, besides the rules and the input."""
        return self.task.options

    def __call__(self, chunk: Chunk) -> Piece:
        return self.piece(chunk, self.outcomes(chunk.records))

    def outcomes(self, records: Sequence[Record]) -> list[Any]:
        """Each record's result, or its error."""
        items, unread = [], {}
        for record in records:
            try:
                items.append(self.item(record))
            except InputError as error:
                unread[record.row] = error
        results = iter(self.task.results(items))
        return [unread.get(record.row) or next(results) for record in records]

    def item(self, record: Record) -> dict[str, Any]:
        return self.task.item(record, self.column)

    def piece(self, chunk: Chunk, outcomes: Sequence[Any]) -> Piece:
        task, flat = self.task, self.format != "jsonl"
        place = {"file": str} if self.names_files else {}
        lead: dict[str, Any] = place | {"row": int} | ({"text": str} if task.job.repeats_text else {})
        own = task.columns(flat)
        columns, rows, failures = lead | own, list[dict[str, Any]](), []
        encoded = partial(encode, self.format, columns=list(columns), types=self._types(chunk, columns))
        parts: list[bytes] = []
        for record, result in zip(chunk.records, outcomes, strict=True):
            if isinstance(result, UcwmError):
                failures.append(f"{record.place}: {result}")
                if (result := task.instead(result)) is None:
                    continue
            known = {"file": record.source, "row": record.row, "text": self._text(record)}
            start = {name: known[name] for name in lead} | carry(record.others, columns)
            for values in task.rows(result, flat):
                if len(rows) == _ROWS_AT_ONCE:
                    parts.append(encoded(rows))
                    rows = []
                rows.append(start | dict(zip(own, values, strict=True)))
        count = len(parts) * _ROWS_AT_ONCE + len(rows)
        if rows or not failures:  # With only failures, it may not even give a table its columns.
            parts.append(encoded(rows))
        return Piece(b"".join(parts), count, failures, chunk.end, chunk.bytes_read, len(chunk.records))

    def assemble(self, pieces: BinaryIO, target: BinaryIO) -> None:
        """Makes the output, from a file of all its pieces."""
        assemble(self.format, pieces, target)

    def pour(self, pieces: Iterable[bytes], target: BinaryIO) -> None:
        """Writes the output as its pieces come."""
        for piece in pieces:
            target.write(piece)
            target.flush()

    def _text(self, record: Record) -> str | None:
        with contextlib.suppress(InputError):
            return record.text(self.column)
        return None

    def _types(self, chunk: Chunk, ours: dict[str, Any]) -> dict[str, Any]:
        if self.format != "parquet":
            return {}
        from ucwm.batch.frames import arrow_type

        text = spellings(self.column, chunk.types)
        carried = {name: kind for name, kind in chunk.types.items() if name not in text}
        return {name: arrow_type(kind) for name, kind in ours.items() if kind} | carry(carried, ours)


class Workers:
    """Does a pipeline's chunks: in this process if it can, and otherwise in workers under the pipeline's limits."""

    def __init__(self, pipeline: Pipeline, count: int = 1) -> None:
        self._pipeline = pipeline
        self._pool = (
            holding(pipeline, count, pipeline.limits) if count > 1 or pipeline.limits != UNLIMITED else None
        )

    def __call__(self, chunk: Chunk) -> Piece:
        if not self._pool:
            return self._pipeline(chunk)
        try:
            return self._pool.call(Pipeline.__call__, chunk)
        except LimitError:  # One record may be to blame, or none: each now has the limits to itself.
            return self._pipeline.piece(chunk, list(map(self._alone, chunk.records)))

    def map(self, chunks: Iterable[Chunk]) -> Generator[Piece, None, None]:
        yield from self._pool.map(self, chunks) if self._pool else map(self, chunks)

    def _alone(self, record: Record) -> Any:
        assert self._pool
        try:
            return self._pool.call(Pipeline.outcomes, [record])[0]
        except LimitError as error:
            return LimitError(f"the rules {error}")
