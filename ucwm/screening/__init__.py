"""Screening: what happens to this request? An ordered table of rules, a knowledge base, and an audit."""

from ucwm.screening.explanation import ScreeningExplanation
from ucwm.screening.results import Audit, AuditRecord, ChatSpan, Outcome, Screening, Trace
from ucwm.screening.router import Router
from ucwm.screening.screener import Screener

__all__ = [
    "Audit",
    "AuditRecord",
    "ChatSpan",
    "Outcome",
    "Router",
    "Screener",
    "Screening",
    "ScreeningExplanation",
    "Trace",
]
