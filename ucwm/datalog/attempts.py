"""Why not: how far each clause gets, found by running growing prefixes of its body."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ucwm.datalog.database import Database
from ucwm.datalog.facts import Facts
from ucwm.datalog.program import Program
from ucwm.datalog.proofs import Instance, Template, frozen, tagged_rows
from ucwm.datalog.query import Query
from ucwm.datalog.syntax import Condition
from ucwm.errors import EvaluationError

_PREFIXES = "<prefixes>"


class Attempt(NamedTuple):
    """The longest prefix of a clause that holds, with one set of values for which it does."""

    instance: Instance
    met: int

    @property
    def failed(self) -> Condition | None:
        """The first condition that nothing satisfies, or None if the clause holds."""
        body = self.instance.template.body
        return body[self.met] if self.met < len(body) else None


class Prober:
    """Tries some clauses of a program. Build once, and use for many documents."""

    def __init__(self, program: Program, templates: Iterable[Template], optimise: bool = True) -> None:
        self._optimise = optimise
        self._program = program
        self._templates = list(templates)
        self._prefixes = [(t, n, t.names(n)) for t in self._templates for n in range(1, len(t.body) + 1)]
        self._query = self._prepare(range(len(self._prefixes)))

    def run(self, facts: Facts, database: Database | None = None) -> dict[Template, Attempt]:
        attempts = {template: Attempt(Instance(template, {}), 0) for template in self._templates}
        try:
            rows = self._query.run(facts, database)[0] if self._prefixes else []
        except EvaluationError:
            # A prefix can raise on a row that the rest of its clause would never have let through.
            rows = [row for tag in range(len(self._prefixes)) for row in self._try(tag, facts, database)]
        for tag, row in rows:  # In order of tag, so longer prefixes come later.
            template, length, names = self._prefixes[tag]
            attempts[template] = Attempt(
                Instance(template, dict(zip(names, frozen(row), strict=True))), length
            )
        return attempts

    def _try(self, tag: int, facts: Facts, database: Database | None) -> list[list[Any]]:
        try:
            return self._prepare([tag]).run(facts, database)[0]
        except EvaluationError:
            return []

    def _prepare(self, tags: Iterable[int]) -> Query:
        probes = []
        for tag in tags:
            template, length, names = self._prefixes[tag]
            probes.append(
                tagged_rows(_PREFIXES, tag, template.body[:length], names, template.clause, "choice")
            )
        return Query(
            Program(self._program.inputs, {**self._program.rules, _PREFIXES: probes}),
            [_PREFIXES],
            self._optimise,
        )
