"""Labelled text, from files or from memory."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ucwm.diagnostics import did_you_mean
from ucwm.errors import InputError
from ucwm.records import Reading, Record, find_files, open_records

Labelled = str | os.PathLike[str] | Mapping[str, Any]
"""A file or folder of records, or one record."""

_LABELS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "positive"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "negative"), False),
}


@dataclass(frozen=True, slots=True)
class Example:
    place: str
    text: str
    gate: str
    label: bool


def read_records(
    sources: Iterable[Labelled], columns: Sequence[str], reading: Any, encoding: str = "utf-8"
) -> Iterator[Record]:
    if not isinstance(reading, Reading):
        reading = Reading(format=reading, encoding=encoding)
    for row, source in enumerate(sources, 1):
        if isinstance(source, Mapping):
            yield Record.of("examples", row, None, dict(source), columns)
        elif isinstance(source, str | os.PathLike):
            for path in find_files([source], reading.format):
                with open_records(path, columns, reading) as records:
                    yield from records
        else:
            raise InputError(
                f"expected a path or a mapping of text, gate and label, not {type(source).__name__}"
            )


def gate_of(record: Record) -> str:
    return record.text("gate").strip().lower()


def label_of(record: Record) -> bool:
    label = record.value("label")
    if (meaning := _LABELS.get(str(label).strip().lower())) is None:
        raise InputError(f"the label {label!r:.40} is not true or false, yes or no, 1 or 0")
    return meaning


def as_example(record: Record, column: str, gate_ids: Collection[str]) -> Example:
    gate = gate_of(record)
    if gate not in gate_ids:
        raise InputError(
            f"unknown gate `{gate:.60}`; {did_you_mean(gate, gate_ids) or 'is --rules missing?'}"
        )
    if not (text := record.text(column)).strip():
        raise InputError(f"`{column}` is empty")
    return Example(record.place, text, gate, label_of(record))
