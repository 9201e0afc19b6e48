"""Runs library rules as a user's gate would."""

import functools

import ucwm
from tests.support import outcome, rule


@functools.cache
def _engine(body):
    return ucwm.Engine(rules=[rule(f"?[confidence, from, to] := {body}, confidence = 0.9;")])


def covered(body, text):
    """The words between the `from` and `to` of each match of a clause's body."""
    found = outcome(_engine(body), "mine", text)
    return found[1] if found else []
