"""Measuring gates on labelled text."""

from ucwm.evaluation.split import is_held_out

__all__ = ["is_held_out"]
