"""The gates' job."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ucwm.errors import InputError
from ucwm.explaining.ruleset import TextRules
from ucwm.gates.ruleset import Confidences, Gates
from ucwm.gates.signals import GateSignal, Signals
from ucwm.jobs.arguments import Context, Facts, Now, RuleNames, SpanEnd, SpanStart
from ucwm.jobs.job import SPANS, Columns, Metric, TextJob, plain_spans
from ucwm.jobs.runtime import Runtime


@dataclass(frozen=True)
class GateJob(TextJob[Signals]):
    """Which gates fire on a text, with their confidence and evidence. Offsets count code points."""

    gates: RuleNames = None

    pack = Gates
    route, tool, scored_as = "gates", "run_gates", "truth"
    takes: ClassVar = {
        "context": Context,
        "span_start": SpanStart,
        "span_end": SpanEnd,
        "facts": Facts,
        "now": Now,
    }
    gives = dict[str, GateSignal]
    metric = Metric("gate_answers", "Each gate's answers.", ("gate", "activated"))

    def rule_sets(self, runtime: Runtime) -> list[TextRules[Signals]]:
        return [runtime.rules(self.pack, self.gates)]

    def for_agent(self, result: Signals) -> dict[str, Any]:
        return {
            "fired": [each for each in result.model_dump().values() if each["activated"]],
            "silent": [name for name, each in result.items() if not each.activated],
        }

    def columns(self, runtime: Runtime, flat: bool) -> Columns:
        if not flat:
            return {"fingerprint": str, "gates": None}
        columns: Columns = {"row": None, "text": None, "file": None, "error": None, "fingerprint": str}
        for gate in runtime.rules(Gates, self.gates).pairs:
            own = {gate: bool, f"{gate}_confidence": float, f"{gate}_spans": SPANS}
            for twice in own.keys() & columns.keys():
                raise InputError(
                    f"a table would have two columns named `{twice}`; rename that gate, or leave it out"
                )
            columns |= own
        return {name: kind for name, kind in columns.items() if kind}

    def rows(self, runtime: Runtime, result: Signals, flat: bool) -> Iterable[Sequence[Any]]:
        if not flat:
            return [(runtime.fingerprint, result.model_dump())]
        own = (
            (each.activated, each.confidence, plain_spans(each.evidence_spans)) for each in result.values()
        )
        return [[runtime.fingerprint, *(value for values in own for value in values)]]

    def counted(self, runtime: Runtime, result: Signals) -> Iterable[tuple[str, ...]]:
        return ((gate, "true" if each.activated else "false") for gate, each in result.items())

    def answers(self, result: Signals) -> Mapping[str, float]:
        return result.activated


class ConfidenceJob(GateJob):
    """The same, without the evidence."""

    pack = Confidences
