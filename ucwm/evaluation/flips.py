"""The texts on which two sets of rules disagree."""

import contextlib
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel

from ucwm.errors import InputError, UcwmError
from ucwm.evaluation.changes import Cause, GateChanges
from ucwm.evaluation.examples import gate_of, label_of
from ucwm.evaluation.split import Split, is_in
from ucwm.gates.engine import Engine
from ucwm.gates.signals import unknown_gate
from ucwm.records import Record


class Flip(BaseModel, frozen=True):
    place: str
    text: str
    gate: str
    old: float | None
    new: float | None
    """The confidence with which the gate fires, or None if it does not."""
    label: bool | None
    """What the record says of this gate, if anything."""
    causes: tuple[Cause, ...]


class Comparison:
    """Iterate over `flips`; `texts` and `bad_records` are whole when it ends."""

    def __init__(self, old: Engine, new: Engine, gates: Sequence[str] | None, confidences: bool) -> None:
        known = list(dict.fromkeys((*new.gate_ids, *old.gate_ids)))
        for gate_id in gates or ():
            if gate_id not in known:
                raise unknown_gate(gate_id, known)
        self.texts = 0
        self.bad_records: list[str] = []
        self._engines = (old, new)
        self._gate_ids = list(dict.fromkeys(gates or known))
        self._confidences = confidences
        self._changes = functools.cache(functools.partial(GateChanges, old, new))

    def flips(self, records: Iterable[Record], column: str, split: Split) -> Iterator[Flip]:
        usable, *copies = itertools.tee(self._usable(records, column, split), 3)
        olds, news = (
            engine.evaluate_many(
                (text for _, text in copy),
                [gate for gate in self._gate_ids if gate in engine.gate_ids],
                errors="return",
            )
            for engine, copy in zip(self._engines, copies, strict=True)
        )
        for (record, text), old, new in zip(usable, olds, news, strict=True):
            if isinstance(old, UcwmError) or isinstance(new, UcwmError):
                self.bad_records.append(f"{record.place}: {old if isinstance(old, UcwmError) else new}")
                continue
            self.texts += 1
            before, after = old.activated, new.activated
            for gate in self._gate_ids:
                if (gate in before) != (gate in after) or (
                    self._confidences and before.get(gate) != after.get(gate)
                ):
                    yield Flip(
                        place=record.place,
                        text=text,
                        gate=gate,
                        old=before.get(gate),
                        new=after.get(gate),
                        label=_label(record, gate),
                        causes=tuple(self._changes(gate).causes(text)),
                    )

    def _usable(self, records: Iterable[Record], column: str, split: Split) -> Iterator[tuple[Record, str]]:
        for record in records:
            try:
                if is_in(split, text := record.text(column)):
                    yield record, text
            except InputError as error:
                self.bad_records.append(f"{record.place}: {error}")


def _label(record: Record, gate_id: str) -> bool | None:
    labelled = Record.of(record.source, record.row, record.line, record.others, ["gate", "label"])
    with contextlib.suppress(InputError):
        return label_of(labelled) if gate_of(labelled) == gate_id.lower() else None
    return None
