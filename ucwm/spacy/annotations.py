"""What the component leaves on a `Doc`, and reading it back."""

import contextlib
import struct
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import srsly  # type: ignore[import-untyped]
from spacy.tokens import Doc, SpanGroup
from spacy.tokens import Span as DocSpan

from ucwm.extract.ruleset import Extraction
from ucwm.gates.signals import GateSignal, Signals
from ucwm.spacy.saved import record_number, store, stored
from ucwm.text.highlighting import on_text
from ucwm.text.spans import Span

_SAVED_SPAN = struct.Struct(">QQQllll")


def add_extensions(name: str) -> None:
    if not Doc.has_extension(name):
        Doc.set_extension(name, getter=partial(_signals, name), setter=partial(_set_signals, name))
    if not DocSpan.has_extension(name):
        DocSpan.set_extension(name, getter=partial(_fields, name))


def annotate(doc: Doc, name: str, signals: Signals, records: Sequence[Extraction] | None) -> None:
    add_extensions(name)  # A process that has unpickled the pipeline has not yet seen them.
    _set_signals(name, doc, signals)
    spans = (
        _widened(doc, span, gate_id) for gate_id, each in signals.items() for span in each.evidence_spans
    )
    # Two pieces of evidence inside one of spaCy's tokens come to the same span.
    distinct = {(span.start, span.end, span.label_): span for span in spans if span}
    doc.spans[name] = _Anchored(doc, name=name, spans=[distinct[key] for key in sorted(distinct)])
    if records is not None:
        key = f"{name}_records"
        store(doc, name, "records", [each.model_dump(include={"fields"})["fields"] for each in records])
        spans = (_widened(doc, each.span, each.kind, f"{key}/{index}") for index, each in enumerate(records))
        doc.spans[key] = _Anchored(doc, name=key, spans=[span for span in spans if span])


class _Anchored(SpanGroup):
    """spaCy leaves a group's token numbers as they were when tokens are merged or split. Its offsets stay true."""

    def __getitem__(self, index: int) -> DocSpan:
        with contextlib.suppress(IndexError):  # Its tokens may now lie past the end.
            span = super().__getitem__(index)
            if not span or (span[0].idx, span[-1].idx + len(span[-1])) == (span.start_char, span.end_char):
                return span
        self._renumber()
        return super().__getitem__(index)

    def copy(self, doc: Doc | None = None) -> SpanGroup:
        self._renumber()
        return super().copy(doc)

    def to_bytes(self) -> bytes:
        self._renumber()
        return super().to_bytes()

    def _renumber(self) -> None:
        """A span that lies past the end cannot be read, other than as spaCy saves it."""
        for index, saved in enumerate(srsly.msgpack_loads(super().to_bytes())["spans"]):
            id, kb_id, label, _, _, start, end = _SAVED_SPAN.unpack(saved)
            if span := self.doc.char_span(start, end, label, kb_id, alignment_mode="expand", span_id=id):
                self[index] = span  # type: ignore[index]


def _widened(doc: Doc, span: Span, label: str, id: str = "") -> DocSpan | None:
    return doc.char_span(span.start, span.end, label, alignment_mode="expand", span_id=id)


def _set_signals(name: str, doc: Doc, signals: Any) -> None:
    store(doc, name, "signals", signals.model_dump() if hasattr(signals, "model_dump") else signals)


def _signals(name: str, doc: Doc) -> "_JsonSignals | None":
    """Those of joined docs are merged. A doc that was cut from another has none."""
    text = doc.text
    parts = [each for each in stored(doc, name, "signals") if each.start >= 0 and each.end <= len(text)]
    parts.sort(key=lambda each: each[:2])
    edges = [0, *(edge for start, end, _ in parts for edge in (start, end)), len(text)]
    if not parts or any(text[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)):
        return None
    gates = [gate for gate in parts[0][2] if all(gate in saved for _, _, saved in parts)]
    signals = Signals({gate: _merged([(start, saved[gate]) for start, _, saved in parts]) for gate in gates})
    on_text(signals, text)
    return _JsonSignals(
        signals, {gate: _Json(signals[gate], data) for gate, data in signals.model_dump().items()}
    )


def _merged(parts: list[tuple[int, Mapping[str, Any]]]) -> GateSignal:
    """The surest yes, or else the least sure no, with the evidence of every part."""
    _, best = max(
        parts, key=lambda each: each[1]["confidence"] if each[1]["activated"] else -1 - each[1]["confidence"]
    )
    evidence = [
        Span(start=span["start"] + shift, end=span["end"] + shift, text=span["text"])
        for shift, signal in parts
        for span in signal["evidence_spans"]
    ]
    return GateSignal(**{**best, "evidence_spans": evidence})


def _fields(name: str, span: DocSpan) -> dict[str, Any] | None:
    """Those of the record that `span` stands for, with spaCy's spans in place of ours."""
    if (number := record_number(span, f"{name}_records")) is None:
        return None
    for start, end, records in stored(span.doc, name, "records"):
        if start <= span.start_char < end and number < len(records):
            return {
                field: span.doc.char_span(
                    value["start"] + start, value["end"] + start, field, alignment_mode="expand"
                )
                if isinstance(value, dict)
                else value
                for field, value in records[number].items()
            }
    return None


class _Json(dict[str, Any]):
    """A result that is also its own JSON data, because `Doc.to_json` takes nothing else from an extension."""

    def __init__(self, result: Any, data: Mapping[str, Any]) -> None:
        super().__init__(data)
        self._result = result

    def __getattr__(self, name: str) -> Any:
        return getattr(self._result, name)

    def __eq__(self, other: object) -> bool:
        return bool(super().__eq__(other) if isinstance(other, dict) else self._result == other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self._result)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._result, dict(self))

    def __repr__(self) -> str:
        return repr(self._result)


@Signals.register
class _JsonSignals(_Json):
    def __missing__(self, gate_id: str) -> Any:
        return self._result[gate_id]  # It raises, and names the nearest gate.
