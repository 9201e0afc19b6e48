"""The work on one chunk, from records to bytes, so that the process which writes has little to do."""

from dataclasses import dataclass
from typing import Any

from ucwm.batch.columns import column_names, column_types, column_values
from ucwm.batch.sources import Chunk, Position
from ucwm.errors import InputError, UcwmError
from ucwm.gates.engine import Engine
from ucwm.records import carry
from ucwm.records.record import spellings
from ucwm.records.writing import encode


@dataclass(frozen=True)
class Piece:
    data: bytes
    written: int
    failures: list[str]
    end: Position
    bytes_read: int


@dataclass(frozen=True)
class Job:
    engine: Engine
    gate_ids: tuple[str, ...]
    column: str
    format: str
    names_files: bool
    """Whether each row says which file it came from."""

    @property
    def columns(self) -> list[str]:
        """The fields that are ours, in order."""
        place = ["file", "row", "text"] if self.names_files else ["row", "text"]
        if self.format == "jsonl":
            return [*place, "fingerprint", "gates"]
        return column_names(self.gate_ids, place)

    def __call__(self, chunk: Chunk) -> Piece:
        failures: dict[int, str] = {}
        good = []
        for record in chunk.records:
            try:
                good.append((record, record.text(self.column)))
            except InputError as error:
                failures[record.row] = f"{record.place}: {error}"

        columns, fingerprint = self.columns, self.engine.fingerprint
        reserved, results = set(columns), columns[columns.index("fingerprint") :]
        outcomes = self.engine.evaluate_many([text for _, text in good], gates=self.gate_ids, errors="return")
        rows = []
        for (record, text), signals in zip(good, outcomes, strict=True):
            if isinstance(signals, UcwmError):
                failures[record.row] = f"{record.place}: {signals}"
                continue
            row: dict[str, Any] = {"file": record.source} if self.names_files else {}
            row |= {"row": record.row, "text": text, **carry(record.others, reserved)}
            if self.format == "jsonl":
                row |= {"fingerprint": fingerprint, "gates": signals.model_dump()}
            else:
                row.update(zip(results, column_values(fingerprint, self.gate_ids, signals), strict=True))
            rows.append(row)

        data = encode(self.format, rows, columns, self._types(chunk)) if rows or not chunk.records else b""
        return Piece(
            data, len(rows), [failures[row] for row in sorted(failures)], chunk.end, chunk.bytes_read
        )

    def _types(self, chunk: Chunk) -> dict[str, Any]:
        if self.format != "parquet":
            return {}
        from ucwm.records.parquet import pa

        ours = {"file": pa.string(), "row": pa.int64(), "text": pa.string(), **column_types(self.gate_ids)}
        text = spellings(self.column, chunk.types)
        carried = {name: kind for name, kind in chunk.types.items() if name not in text}
        return ours | carry(carried, self.columns)
