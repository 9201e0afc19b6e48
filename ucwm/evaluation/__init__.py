"""Measuring rules on labelled text."""

from ucwm.evaluation.report import Report
from ucwm.evaluation.scoring import score
from ucwm.evaluation.split import is_held_out

__all__ = ["Report", "is_held_out", "score"]
