"""A program made ready to run many times."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ucwm.collector import collector_paused
from ucwm.datalog.database import Database, memory
from ucwm.datalog.facts import Facts, Tables
from ucwm.datalog.optimiser.batching import batched, can_batch
from ucwm.datalog.optimiser.channels import indexed
from ucwm.datalog.optimiser.inlining import inlined
from ucwm.datalog.optimiser.plan import Plan
from ucwm.datalog.optimiser.precomputing import precomputed
from ucwm.datalog.optimiser.selecting import selected
from ucwm.datalog.optimiser.slicing import sliced
from ucwm.datalog.optimiser.trimming import trimmed
from ucwm.datalog.plain import Plain
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import Row
from ucwm.datalog.tables import TableStore
from ucwm.errors import EvaluationError


class Query:
    """Computes the rules named in `outputs`. Safe to share between threads.

    Without `optimise`, Cozo gets the rules as they are written, and every fact that they read.
    """

    def __init__(self, program: Program, outputs: Sequence[str], optimise: bool = True) -> None:
        self.program = program.needed_by(outputs)
        self.outputs = tuple(outputs)
        self._optimise = optimise
        self._plans: dict[tuple[bool, bool], Plan] = {}

    @cached_property
    def selectors(self) -> frozenset[str]:
        """The only facts that `run` asks for."""
        return frozenset(self.program.selectors())

    @cached_property
    def can_batch(self) -> bool:
        return self._optimise and can_batch(self.program)

    def run(self, facts: Facts, database: Database | None = None) -> list[list[list[Any]]]:
        """The sorted rows of each output. For a batch, each row starts with its document's index."""
        database = database or memory()
        is_batch = facts.documents is not None
        if is_batch and not self.can_batch:
            raise ValueError("this query takes one document at a time")
        if self._optimise:
            kind = is_batch, isinstance(database, TableStore)
            plan = self._plans.get(kind) or self._plans.setdefault(kind, self._plan(*kind))
            try:
                return plan.run(facts, database)
            except EvaluationError:
                pass  # Perhaps on a row that the rules as written never try. If not, they show the place.
        return self._one_by_one(facts, database) if is_batch else self._plain.run(facts, database)

    def _one_by_one(self, batch: Facts, database: Database) -> list[list[list[Any]]]:
        documents: list[dict[str, list[Row]]] = [defaultdict(list) for _ in range(batch.documents or 0)]
        for selector in self.selectors.intersection(batch.present()):
            for row in batch.rows(selector):
                documents[row[0]][selector].append(row[1:])
        results: list[list[list[Any]]] = [[] for _ in self.outputs]
        for index, tables in enumerate(documents):
            for rows, found in zip(results, self.run(Tables(tables), database), strict=True):
                rows += ([index, *row] for row in found)
        return results

    @collector_paused()
    def _plan(self, is_batch: bool, tables_are_fixed: bool) -> Plan:
        program = self._for_fixed_tables if tables_are_fixed else self._inlined
        if is_batch:
            program = batched(program, self.outputs)
        program, views = indexed(program, self.program) if tables_are_fixed else (program, None)
        return Plan(program, self.outputs, views)

    @cached_property
    def _inlined(self) -> Program:
        return inlined(trimmed(selected(self.program), self.outputs), self.outputs)

    @cached_property
    def _for_fixed_tables(self) -> Program:
        outputs = self.outputs
        program = precomputed(selected(self.program), outputs)
        return sliced(inlined(trimmed(program, outputs), outputs), outputs)

    @cached_property
    def _plain(self) -> Plain:
        return Plain(self.program, self.outputs)
