"""Why not: how far each clause gets, found by running growing prefixes of its body."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ucwm.datalog.database import Database
from ucwm.datalog.facts import Extended, Facts
from ucwm.datalog.program import Input, Program
from ucwm.datalog.proofs import Instance, Template, frozen, tagged_rows
from ucwm.datalog.query import Query
from ucwm.datalog.syntax import Atom, Condition, Const, Row, Var
from ucwm.errors import EvaluationError

_PREFIXES = "<prefixes>"
_OPEN = Input("<open>", ("tag",), keyed=True)
"""The prefixes to try on the whole document."""
_WINDOW = Input("<window>", ("position",))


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
    """Tries some clauses of a program. Build once, and use for many documents.

    `positions` says which columns of each relation hold positions. It is needed only to `glance`.
    """

    def __init__(
        self,
        program: Program,
        templates: Iterable[Template],
        optimise: bool = True,
        positions: Mapping[str, Sequence[int]] = {},
    ) -> None:
        self._program = Program({**program.inputs, _OPEN.name: _OPEN, _WINDOW.name: _WINDOW}, program.rules)
        self._templates = list(templates)
        self._optimise, self._positions = optimise, positions
        self._prefixes = [(t, n, t.names(n)) for t in self._templates for n in range(1, len(t.body) + 1)]
        self._queries: dict[bool, Query] = {}

    def run(self, facts: Facts, database: Database | None = None, glance: int = 0) -> dict[Template, Attempt]:
        """With `glance`, that many positions are tried first, and the rest only for what did not hold there.

        Each clause gets as far either way. On a long text, what is common is then never gathered from all of it.
        """
        attempts = {template: Attempt(Instance(template, {}), 0) for template in self._templates}
        for windowed in (True, False) if glance else (False,):
            tags = [
                tag for tag, (each, length, _) in enumerate(self._prefixes) if length > attempts[each].met
            ]
            for tag, row in self._try(
                tags, glance * windowed, facts, database
            ):  # Longer prefixes come later.
                template, length, names = self._prefixes[tag]
                values = dict(zip(names, frozen(row), strict=True))
                attempts[template] = Attempt(Instance(template, values), length)
        return attempts

    def _try(self, tags: list[int], window: int, facts: Facts, database: Database | None) -> list[list[Any]]:
        if not tags:
            return []
        given: dict[str, list[Row]] = {f"{_OPEN.name}:{tag}": [] for tag in range(len(self._prefixes))}
        given |= {f"{_OPEN.name}:{tag}": [()] for tag in tags}
        facts = Extended(facts, given | {_WINDOW.name: list(zip(range(window)))})
        if (windowed := bool(window)) not in self._queries:
            self._queries[windowed] = self._prepare(range(len(self._prefixes)), windowed)
        try:
            return self._queries[windowed].run(facts, database)[0]
        except EvaluationError:
            # A prefix can raise on a row that the rest of its clause would never have let through.
            rows = []
            for tag in () if windowed else tags:
                with suppress(EvaluationError):
                    rows += self._prepare([tag], windowed).run(facts, database)[0]
            return rows

    def _prepare(self, tags: Iterable[int], windowed: bool) -> Query:
        probes = []
        for tag in tags:
            template, length, names = self._prefixes[tag]
            place = template.clause.head_place
            body = template.body[:length]
            if windowed and (position := self._first_position(body)):
                body.append(Atom(_WINDOW.name, (position,), place))
            is_open = Atom(_OPEN.name, (Const(str(tag), place),), place)
            probes.append(tagged_rows(_PREFIXES, tag, [is_open, *body], names, template.clause, "choice"))
        rules = {**self._program.rules, _PREFIXES: probes}
        return Query(Program(self._program.inputs, rules), [_PREFIXES], self._optimise)

    def _first_position(self, body: Sequence[Condition]) -> Var | None:
        atoms = (each for each in body if isinstance(each, Atom) and not each.negated)
        args = (atom.args[column] for atom in atoms for column in self._positions.get(atom.relation, ()))
        return next((arg for arg in args if isinstance(arg, Var)), None)
