"""What comes out of screening. Nothing here depends on a clock, so equal inputs give equal results."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

from ucwm.text.spans import Span

Decision: TypeAlias = Literal["BLOCK", "ANSWER", "FORWARD"]

ERROR = "ERROR"
"""The category of a BLOCK that comes from a failure, and not from a rule."""
SELF_HARM = "self-harm"
"""The name of the guard that answers a sign of self-harm, whichever rules are on."""


class ChatSpan(Span):
    """Offsets into one text of a chat: `messages[message]["content"]`, or its item `part` if that is a list."""

    message: int
    part: int | None


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Outcome(_Frozen):
    """What one rule made of a request, whether or not it was first."""

    rule: str
    priority: int
    decision: Decision | Literal["PASS"] = "PASS"
    """PASS leaves the request to later rules."""
    category: str | None = None
    severity: float = 0.0
    evidence_spans: tuple[ChatSpan | Span, ...] = ()


class Trace(_Frozen):
    outcomes: tuple[Outcome, ...] = ()
    """Of every rule, in order."""
    before_enforcement: Decision | None = None
    enforcement: str | None = None
    """The deciding rule's override."""


class AuditRecord(_Frozen):
    """What to log when a request is passed on. It identifies the request without holding it."""

    request_sha256: str
    rule: str
    target: str | None
    fingerprint: str


class Screening(_Frozen):
    """The decision on one request. docs/screening.md describes each field."""

    decision: Decision
    rule: str | None = None
    category: str | None = None
    severity: float
    final: bool
    reason: str
    reply: str | None
    source: str | None = None
    target: str | None = None
    fingerprint: str
    evidence_spans: tuple[ChatSpan | Span, ...] = ()
    trace: Trace = Trace()
    audit: AuditRecord | None = None
    reported: tuple[str, ...] = ()
    """The rules that only report, and that hold."""

    def __repr__(self) -> str:
        parts = [
            self.decision,
            self.target and f"to {self.target}",
            self.rule and f"by {self.rule}",
            self.category,
        ]
        return f"<Screening {' '.join(filter(None, parts))}>"

    __str__ = __repr__


class Audit(_Frozen):
    """Whether a reply may be released. It is true if it passed."""

    passed: bool
    decision: Literal["ANSWER", "BLOCK"]
    categories: tuple[str, ...]
    reason: str
    reply: str
    """The reply if it passed, and otherwise what to say in its place."""
    fingerprint: str
    evidence_spans: tuple[Span, ...] = ()

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Audit {'passed' if self.passed else 'failed: ' + ', '.join(self.categories)}>"

    __str__ = __repr__
