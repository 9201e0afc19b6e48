"""Datalog rules for text, with a proof for every yes and a reason for every no.

Text becomes facts (`text`), Datalog turns facts into findings (`datalog`), and each rule has an English
sibling (`rules`). The names below are the public interface; submodules are private unless the docs name them.
"""

from ucwm._version import __version__
from ucwm.diagnostics import Diagnostic
from ucwm.errors import EvaluationError, InputError, RuleError, UcwmError, UnknownGateError, WorkerError
from ucwm.gates.engine import Engine
from ucwm.gates.signals import GateInput, GateSignal, Signals, Span
from ucwm.rules.folders import Rule
from ucwm.text.tokenizer import Token

__all__ = [
    "Diagnostic",
    "Engine",
    "EvaluationError",
    "GateInput",
    "GateSignal",
    "InputError",
    "Rule",
    "RuleError",
    "Signals",
    "Span",
    "Token",
    "UcwmError",
    "UnknownGateError",
    "WorkerError",
    "__version__",
]
