"""Running some gates over facts, and presenting the rows as signals."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ucwm.datalog.facts import Tables
from ucwm.datalog.program import qualified
from ucwm.datalog.query import Query
from ucwm.diagnostics import Diagnostic, Place
from ucwm.errors import EvaluationError
from ucwm.gates.linking import LinkedGates
from ucwm.gates.signals import GateSignal, Signals
from ucwm.text.facts import TextFacts
from ucwm.text.spans import to_spans, trusted


class Evaluator:
    """One query for a fixed list of gates."""

    def __init__(self, gates: LinkedGates, gate_ids: Sequence[str]) -> None:
        self._gates = gates
        self._gate_ids = gate_ids
        self.query = gates.query(gate_ids)

    def evaluate(self, facts: TextFacts, texts: Sequence[str], shift: int = 0) -> list[Signals]:
        """`facts` are of `texts`, or of the slice of one text that starts at `shift`."""
        try:
            outputs = self.query.run(facts)
        except EvaluationError as error:
            raise self._blame(error, facts, texts, shift) from None
        offsets = [facts.offsets(document) for document in range(len(texts))]
        signals = [self._silent[len(each) > 1].copy() for each in offsets]
        if facts.documents is None:
            outputs = [[[0, *row] for row in rows] for rows in outputs]
        for rows in outputs[1::2]:
            for document, gate_id, confidence in rows:
                signals[document][gate_id] = self._signal(gate_id, confidence)
        for rows in outputs[::2]:
            for document, gate_id, confidence, ranges in rows:
                try:
                    spans = to_spans(ranges, texts[document], offsets[document], shift)
                except ValueError as error:
                    raise self._bad_result(gate_id, str(error)) from None
                signals[document][gate_id] = self._signal(gate_id, confidence, spans)
        return [Signals(each) for each in signals]

    def _signal(self, gate_id: str, confidence: Any, spans: object = None) -> GateSignal:
        if type(confidence) not in (float, int) or not 0 <= confidence <= 1:
            raise self._bad_result(gate_id, f"the confidence {confidence!r} is not a number from 0 to 1")
        return trusted(
            GateSignal,
            {
                "gate_id": gate_id,
                "activated": spans is not None,
                "confidence": float(confidence),
                "evidence_spans": spans or (),
                "method": "rule",
            },
        )

    @cached_property
    def _silent(self) -> dict[bool, dict[str, GateSignal]]:
        """Every gate's plain "no", for a text with tokens and without. Signals are frozen, so texts share them."""
        program, namespace = self._gates.alone(())
        (rows,) = Query(program, [qualified(namespace, "default_no")]).run(Tables({}))
        return {tokens: {name: self._signal(name, no) for name in self._gate_ids} for tokens, no in rows}

    def _bad_result(self, gate_id: str, problem: str) -> EvaluationError:
        place = Place(self._gates.pairs[gate_id].script.source)
        return EvaluationError([Diagnostic("bad-result", f"in gate `{gate_id}`: {problem}", place)])

    def _blame(
        self, error: EvaluationError, facts: TextFacts, texts: Sequence[str], shift: int
    ) -> EvaluationError:
        """Name the gate: a panic has no place, and a bad row can raise in a rule that all gates share."""
        if facts.documents is not None:
            return error  # The batch is tried again, text by text.
        if len(self._gate_ids) > 1:
            for gate_id in sorted(self._gate_ids, key=lambda name: self._gates.pairs[name].shipped):
                try:
                    Evaluator(self._gates, [gate_id]).evaluate(facts, texts, shift)
                except EvaluationError as narrowed:
                    return narrowed
            return error
        (cause,), (gate_id,) = error.diagnostics, self._gate_ids
        place = cause.place or Place(self._gates.pairs[gate_id].script.source)
        return EvaluationError(
            [Diagnostic(cause.code, f"in gate `{gate_id}`: {cause.message}", place, cause.help)]
        )
