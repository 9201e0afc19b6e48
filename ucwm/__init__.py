"""Datalog rules for text, with a proof for every yes and a reason for every no.

Text becomes facts (`text`), Datalog turns facts into findings (`datalog`), and each rule has an English
sibling (`rules`). The names below are the public interface; submodules are private unless the docs name them.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ucwm._version import __version__
from ucwm.classify.results import Classification
from ucwm.diagnostics import Diagnostic
from ucwm.engine import Engine
from ucwm.errors import EvaluationError, InputError, RuleError, UcwmError, UnknownGateError, WorkerError
from ucwm.explaining.steps import Step
from ucwm.extract.ruleset import Extraction
from ucwm.gates.explanation import Explanation
from ucwm.gates.signals import GateInput, GateSignal, Signals
from ucwm.redaction.placeholders import Placeholders
from ucwm.rules.finder import Match
from ucwm.rules.folders import Rule
from ucwm.text.spans import Span
from ucwm.text.tokenizer import Token

if TYPE_CHECKING:
    from ucwm import claims as claims
    from ucwm.batch.tables import (
        ExtractionColumns,
        GateColumns,
        LabelColumns,
        add_extractions,
        add_gates,
        add_labels,
    )
    from ucwm.evaluation import Report, is_held_out, score
    from ucwm.learning import learn
    from ucwm.screening import Router, Screener, Screening

# Imported on first use, so that `import ucwm` stays quick.
_LAZY = {
    "ExtractionColumns": "ucwm.batch.tables",
    "add_extractions": "ucwm.batch.tables",
    "Router": "ucwm.screening",
    "GateColumns": "ucwm.batch.tables",
    "add_gates": "ucwm.batch.tables",
    "LabelColumns": "ucwm.batch.tables",
    "add_labels": "ucwm.batch.tables",
    "learn": "ucwm.learning",
    "Report": "ucwm.evaluation",
    "is_held_out": "ucwm.evaluation",
    "score": "ucwm.evaluation",
    "Screener": "ucwm.screening",
    "Screening": "ucwm.screening",
}

__all__ = [
    "Classification",
    "Diagnostic",
    "Engine",
    "EvaluationError",
    "Explanation",
    "Extraction",
    "ExtractionColumns",
    "GateColumns",
    "GateInput",
    "GateSignal",
    "InputError",
    "LabelColumns",
    "Match",
    "Placeholders",
    "Report",
    "Router",
    "Rule",
    "RuleError",
    "Screener",
    "Screening",
    "Signals",
    "Span",
    "Step",
    "Token",
    "UcwmError",
    "UnknownGateError",
    "WorkerError",
    "__version__",
    "add_extractions",
    "add_gates",
    "add_labels",
    "is_held_out",
    "learn",
    "score",
]


def __getattr__(name: str) -> Any:
    if name == "claims":
        return importlib.import_module("ucwm.claims")
    if name not in _LAZY:
        raise AttributeError(f"module 'ucwm' has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY[name]), name)
