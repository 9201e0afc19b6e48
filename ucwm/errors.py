"""The errors that every part of ucwm shares.

UcwmError
├── InputError          a text, span, file or argument that cannot be used
│   └── UnknownGateError
├── RuleError           rules that do not load; `.diagnostics` lists every problem
│   └── EvaluationError     a rule that raised while it ran
└── WorkerError         a process that died, passed a limit, or was forked too late
"""

from collections.abc import Iterable

from ucwm.diagnostics import Diagnostic


class UcwmError(Exception):
    """The base of every error that ucwm raises."""

    rule: str | None = None
    """The rule that it has been traced to, if any."""


class InputError(UcwmError, ValueError):
    """A text, span, file or argument that cannot be used."""


class UnknownGateError(InputError, KeyError):
    """A gate, an extractor or a classifier that the engine does not have."""

    __str__ = Exception.__str__  # KeyError would quote the message.


class RuleError(UcwmError):
    """Rules or keyword tables that cannot be used."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(dict.fromkeys(diagnostics))
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class EvaluationError(RuleError):
    """A rule raised, or gave an impossible result, on one input."""


class WorkerError(UcwmError):
    """A process that died, passed a limit, or cannot run rules."""
