"""What goes into a gate, and what comes out."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ucwm.errors import InputError
from ucwm.rules.linker import unknown_rule
from ucwm.text.highlighting import Highlighted, Mark
from ucwm.text.spans import Span


class GateInput(BaseModel):
    """One question to one gate."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    gate_id: str
    text: str
    context: str | None = None
    """Earlier text. It supplies mentions to refer back to, and never activates a gate alone."""
    span_start: int | None = None
    span_end: int | None = None
    """With `span_start`, the only slice of the text that can activate the gate."""

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            causes = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]
            raise InputError(f"invalid GateInput: {'; '.join(causes)}") from None


class GateSignal(Highlighted, BaseModel):
    """One gate's answer. If it is not activated, `confidence` is the confidence in that "no"."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    gate_id: str
    activated: bool
    confidence: float = Field(ge=0, le=1)
    evidence_spans: tuple[Span, ...] = ()
    method: str = "rule"

    def _marks(self) -> list[Mark]:
        return [
            Mark(
                self.gate_id,
                self.evidence_spans,
                f"{'yes' if self.activated else 'no'}, {self.confidence:.2f}",
            )
        ]


class Signals(Highlighted, Mapping[str, GateSignal]):
    """Each gate's signal for one text, by gate id."""

    __slots__ = ("_signals", "_text")

    def __init__(self, signals: dict[str, GateSignal]) -> None:
        self._signals = signals

    def __getitem__(self, gate_id: str) -> GateSignal:
        try:
            return self._signals[gate_id]
        except KeyError:
            raise unknown_rule("gate", gate_id, self._signals) from None

    def __contains__(self, gate_id: object) -> bool:
        return gate_id in self._signals

    def __iter__(self) -> Iterator[str]:
        return iter(self._signals)

    def __len__(self) -> int:
        return len(self._signals)

    @property
    def activated(self) -> dict[str, float]:
        """The confidence of each gate that fired."""
        return {gate_id: signal.confidence for gate_id, signal in self._signals.items() if signal.activated}

    def model_dump(self) -> dict[str, dict[str, Any]]:
        """As plain lists and dicts, ready for JSON."""
        return {
            gate_id: {**vars(signal), "evidence_spans": [dict(vars(span)) for span in signal.evidence_spans]}
            for gate_id, signal in self._signals.items()
        }

    def _marks(self) -> list[Mark]:
        return [mark for gate_id in self.activated for mark in self[gate_id]._marks()]

    def __reduce__(self) -> tuple[Any, ...]:
        return Signals, (self._signals,)

    def __repr__(self) -> str:
        fired = [f"{gate_id}={confidence:.2f}" for gate_id, confidence in self.activated.items()]
        return f"<Signals {', '.join([*fired, f'{len(self) - len(fired)} silent'])}>"
