"""Signals as flat columns, the same in CSV, Parquet, pandas and Arrow."""

from collections.abc import Mapping, Sequence
from typing import Any

from ucwm.errors import InputError
from ucwm.gates.signals import GateSignal

_SUFFIXES = ("", "_confidence", "_spans")


def column_names(gate_ids: Sequence[str], before: Sequence[str] = ()) -> list[str]:
    names = [*before, "fingerprint", *(gate + suffix for gate in gate_ids for suffix in _SUFFIXES)]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"a table would have two columns named `{twice}`; rename that gate, or leave it out")
    return names


def column_values(fingerprint: str, gate_ids: Sequence[str], signals: Mapping[str, GateSignal]) -> list[Any]:
    values: list[Any] = [fingerprint]
    for gate in gate_ids:
        signal = signals[gate]
        spans = [{"start": span.start, "end": span.end, "text": span.text} for span in signal.evidence_spans]
        values += (signal.activated, signal.confidence, spans)
    return values


def column_types(gate_ids: Sequence[str]) -> dict[str, Any]:
    from ucwm.records.parquet import pa

    spans = pa.list_(pa.struct({"start": pa.int64(), "end": pa.int64(), "text": pa.string()}))
    types = [pa.string(), *[pa.bool_(), pa.float64(), spans] * len(gate_ids)]
    return dict(zip(column_names(gate_ids), types, strict=True))
