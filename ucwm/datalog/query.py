"""A program made ready to run many times."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ucwm.datalog.batching import batched, can_batch
from ucwm.datalog.database import Database, memory
from ucwm.datalog.facts import Facts
from ucwm.datalog.inlining import inlined
from ucwm.datalog.plan import Plan
from ucwm.datalog.program import Program


class Query:
    """Computes the rules named in `outputs`. Safe to share between threads."""

    def __init__(self, program: Program, outputs: Sequence[str]) -> None:
        self.program = program.needed_by(outputs)
        self.outputs = tuple(outputs)

    @cached_property
    def selectors(self) -> frozenset[str]:
        return frozenset(self.program.selectors())

    @cached_property
    def can_batch(self) -> bool:
        return can_batch(self.program)

    def run(self, facts: Facts, database: Database | None = None) -> list[list[list[Any]]]:
        """The sorted rows of each output. For a batch, each row starts with its document's index."""
        plan = self._single if facts.documents is None else self._batch
        return plan.run(facts, database or memory())

    @cached_property
    def _inlined(self) -> Program:
        return inlined(self.program, self.outputs)

    @cached_property
    def _single(self) -> Plan:
        return Plan(self._inlined, self.outputs)

    @cached_property
    def _batch(self) -> Plan:
        return Plan(batched(self._inlined), self.outputs)
