"""The gates: their head, and how their rows become signals."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

from ucwm.datalog.facts import Tables
from ucwm.datalog.query import Query
from ucwm.explaining.account import Account
from ucwm.explaining.ruleset import TextRules
from ucwm.gates.explanation import Explanation, explanation
from ucwm.gates.signals import GateSignal, Signals
from ucwm.rules.documents import Document
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Reading, Rows, drained
from ucwm.rules.signature import CONFIDENCE, FROM, TO, VETO, Gathered, Signature
from ucwm.text.highlighting import on_text
from ucwm.text.spans import Span, trusted

STANDARD_GATES = (
    "is_math",
    "is_code",
    "has_temporal_relation",
    "has_spatial_relation",
    "has_causal_relation",
    "has_entity_reference",
    "has_coreference",
    "has_quantity",
    "has_logical_negation",
    "has_comparison",
    "has_planning",
    "has_constraint",
    "has_state_change",
    "has_ownership_transfer",
    "has_social_intent",
    "requires_external_knowledge",
    "requires_synthesis_only",
)
_MAX_LISTED_TOKENS = 250_000
"""Of a text whose evidence comes as a list for each gate. That is quicker, but Cozo holds several copies of it."""


class Gates(TextRules[Signals]):
    signature = Signature(
        "gates",
        "gate",
        head=(CONFIDENCE, FROM, TO),
        gathered=(
            Gathered("finding", ("from", "to", "confidence")),
            VETO,
            Gathered("absent", ("confidence",), "absent"),
        ),
        shared=("vetoes", "activation"),
        offers={"signal": ("gate", "confidence"), "evidence": ("gate", "from", "to")},
        standard=STANDARD_GATES,
    )
    outputs: tuple[str, ...] = ("verdict", "stated_no")
    proved = ("vetoed",)

    def decode(self, rows: Rows, given: Document, words: Words) -> Signals:
        signals = self._silent[len(words) > 0].copy()
        for gate_id, confidence in rows["stated_no"]:
            signals[gate_id] = self._signal(gate_id, confidence)
        for gate_id, confidence, spans in self._fired(rows, words):
            signals[gate_id] = self._signal(gate_id, confidence, spans)
        return on_text(Signals(signals), given.text)

    def describe(self, result: Signals, account: Account) -> Explanation:
        (pair,) = self.pairs.values()
        return explanation(pair, result[pair.name], account, self.linked("vetoed"))

    def answer(self, result: Signals) -> tuple[str, Sequence[Span]]:
        (signal,) = result.values()
        return "it would fire" if signal.activated else "it would not fire", signal.evidence_spans

    def _results(self, reading: Reading[Document]) -> list[Signals]:
        if "verdict" in self.outputs and max(map(len, reading.words)) > _MAX_LISTED_TOKENS:
            return self._row_by_row._results(reading)
        return super()._results(reading)

    @cached_property
    def _row_by_row(self) -> "Gates":
        other = self.only(*self.pairs)
        other.outputs = ("signal", "evidence", "stated_no")
        return other

    def _fired(self, rows: Rows, words: Words) -> list[tuple[str, Any, tuple[Span, ...]]]:
        if "verdict" in rows:
            return [(name, value, self.spans(name, words, ranges)) for name, value, ranges in rows["verdict"]]
        spans = {
            name: self.spans(name, words, (row[1:] for row in evidence))
            for name, evidence in groupby(drained(rows.get("evidence", [])), itemgetter(0))
        }
        return [(name, value, spans.get(name, ())) for name, value in rows["signal"]]

    def _signal(self, gate_id: str, confidence: Any, spans: tuple[Span, ...] | None = None) -> GateSignal:
        if type(confidence) is not float or not 0 <= confidence <= 1:
            confidence = float(self.checked(gate_id, CONFIDENCE, confidence))
        return trusted(
            GateSignal,
            {
                "gate_id": gate_id,
                "activated": spans is not None,
                "confidence": confidence,
                "evidence_spans": spans or (),
                "method": "rule",
            },
        )

    @cached_property
    def _silent(self) -> dict[bool, dict[str, GateSignal]]:
        """Every gate's plain "no", for a text with tokens and without. Signals are frozen, so texts share them."""
        (rows,) = Query(self.program, [self.linked("default_no")]).run(Tables({}))
        return {tokens: {name: self._signal(name, no) for name in self.pairs} for tokens, no in rows}


class Confidences(Gates):
    """The gates' signals without their evidence, which on a long text is much of the work."""

    outputs = ("signal", "stated_no")
