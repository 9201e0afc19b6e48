"""Writing the script for one run, as tersely as Cozo can read it.

All inputs of one width travel in one relation, under a number for each channel. Clauses of a rule that differ
only in those numbers and in constants are sent as one clause, which reads the differences from a table.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple, TypeGuard, cast

from ucwm.datalog.database import Database
from ucwm.datalog.facts import DOCUMENTS, Extent, Facts
from ucwm.datalog.optimiser.channels import channelled
from ucwm.datalog.optimiser.inlining import ignores_repeats
from ucwm.datalog.optimiser.pruning import Outline, Pruner, Selection
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import Atom, Binding, Clause, Condition, Const, Var, substitute, variables
from ucwm.datalog.tables import TableStore, View
from ucwm.datalog.writer import NO_MAGIC, Writer

_CARRIER = "<input of width "
_MAX_PARAMETERS = 8


class _Form(NamedTuple):
    """A clause with some of its negations."""

    text: str
    shape: "_Shape | None"
    parameters: tuple[object, ...]


class _Shape(NamedTuple):
    """What clauses have in common that differ only in their parameters."""

    text: str
    number: int
    width: int


class _Sender:
    """Sends the rows of one channel."""

    def __init__(self, number: int, selector: str, order: tuple[int, ...]) -> None:
        self.number, self.order, self.width = number, order, len(order) + 1
        self._selector = selector
        self._reorder = None if order == tuple(sorted(order)) else itemgetter(*order)

    def send(self, facts: Facts, extents: list[Extent], cells: list[object]) -> None:
        number = self.number
        rows = (
            zip(range(facts.documents or 0))
            if self._selector == DOCUMENTS
            else facts.rows(self._selector, extents)
        )
        for row in map(self._reorder, rows) if self._reorder else rows:
            cells.append(number)
            cells += row


class Plan:
    def __init__(
        self, program: Program, outputs: Sequence[str], views: Mapping[str, View] | None = None
    ) -> None:
        """`views` are given if the database will be a `TableStore`."""
        self._views = views
        program, channels = channelled(program)
        self._outputs = outputs
        self._stored = {name for name, each in program.inputs.items() if each.stored}
        self._pruner = Pruner(program, channels, list(outputs), {DOCUMENTS, *self._stored})
        self._writer = writer = Writer(program)
        self._inputs = {
            name: _Sender(number, *channel) for number, (name, channel) in enumerate(channels.items())
        }
        self._widths = {name: len(clauses[0].columns) for name, clauses in program.rules.items()}
        # Threads share the writer, so every name is given out now.
        widest = max([_MAX_PARAMETERS + 1, *(each.width for each in self._inputs.values())])
        for name in (*program.rules, *map(_carrier, range(widest + 1))):
            writer.name(name)
        self._results = {name: self._result(index, name) for index, name in enumerate(outputs)}
        self._tables: dict[int, str] = {}
        self._forms: dict[tuple[Outline, int], _Form] = {}
        self._shapes: dict[str, _Shape] = {}
        self._shape_numbers = count(len(self._inputs))
        # Magic sets pay only where rows can stay on disk.
        self._options = "" if self._stored and views is None else NO_MAGIC

    def run(self, facts: Facts, database: Database) -> list[list[list[Any]]]:
        results: list[list[list[Any]]] = [[] for _ in self._outputs]
        for index, row in self._run(facts, database):
            results[index].append(row)
        return results

    def _run(self, facts: Facts, database: Database) -> list[list[Any]]:
        selection = self._pruner.select(facts)
        results = [text for name, text in self._results.items() if name in selection.demands]
        if not results:
            return []
        forms = [self._forms.get(choice) or self._form(*choice) for choice in selection.clauses]
        cells = self._cells(selection, facts)
        clauses = self._merge(forms, cells)
        undefined = (selection.demands.keys() & self._widths.keys()) - {
            o.relation for o, _ in selection.clauses
        }
        rest = [
            *(self._writer.table(name, _names(self._widths[name]), "[]")[0] for name in undefined),
            *(self._tables.get(width) or self._table(width) for width in cells),
            *results,
            self._options,
        ]
        params = {f"w{width}": values for width, values in cells.items()}
        if self._views and isinstance(database, TableStore):
            for name in self._views.keys() & selection.demands.keys():
                database.keep(self._views[name])
        return database.run("".join(clauses + rest), params)

    def _cells(self, selection: Selection, facts: Facts) -> dict[int, list[object]]:
        """The rows to send, by width. They go flat, because Cozo takes a list in more slowly than its items."""
        cells: dict[int, list[object]] = {}
        for name, extents in selection.demands.items():
            if sender := self._inputs.get(name):
                sender.send(facts, extents, cells.setdefault(sender.width, []))
        return cells

    def _merge(self, forms: list[_Form], cells: dict[int, list[object]]) -> list[str]:
        texts = []
        alike: dict[_Shape, list[_Form]] = {}
        for form in forms:
            if form.shape:
                alike.setdefault(form.shape, []).append(form)
            else:
                texts.append(form.text)
        for shape, group in alike.items():
            texts.append(shape.text if len(group) > 1 else group[0].text)
            for form in group if len(group) > 1 else ():
                cells.setdefault(shape.width, []).extend((shape.number, *form.parameters))
        return texts

    def _form(self, outline: Outline, kept: int) -> _Form:
        clause = outline.clause
        negations = [atom for atom in clause.atoms if atom.negated]
        dropped = [atom for index, atom in enumerate(negations) if not kept >> index & 1]
        clause = replace(clause, body=tuple(c for c in clause.body if c not in dropped)).with_atoms(
            self._carried
        )
        clause = _renamed(clause)
        form = _Form("".join(text for text, _ in self._writer.clause(clause)), *self._shape(clause))
        self._forms[outline, kept] = form
        return form

    def _carried(self, atom: Atom) -> Atom:
        if not (sender := self._inputs.get(atom.relation)):
            return atom
        args = (Const(sender.number, atom.place), *(atom.args[column] for column in sender.order))
        return Atom(_carrier(sender.width), args, atom.place, atom.negated)

    def _shape(self, clause: Clause) -> tuple[_Shape | None, tuple[object, ...]]:
        parameters: list[tuple[Var, object]] = []
        body: list[Condition] = []
        for condition in clause.body:
            if isinstance(condition, Atom) and condition.relation.startswith(_CARRIER):
                number, *args = condition.args
                parameters.append(
                    (var := Var(f"p{len(parameters)}", number.place), cast(Const, number).value)
                )
                body.append(replace(condition, args=(var, *args)))
            elif _names_a_constant(condition, clause):
                parameters.append((condition.var, cast(Const, condition.value).value))
            else:
                body.append(condition)
        if not 0 < len(parameters) <= _MAX_PARAMETERS or not ignores_repeats(clause):
            return None, ()
        names, values = zip(*sorted(parameters, key=lambda each: each[0].name), strict=True)

        def written(number: int) -> str:
            table = Atom(_carrier(len(names) + 1), (Const(number, clause.place), *names), clause.place)
            return "".join(text for text, _ in self._writer.clause(replace(clause, body=(table, *body))))

        if (key := written(0)) not in self._shapes:
            unique = next(self._shape_numbers)
            self._shapes[key] = _Shape(written(unique), unique, len(names) + 1)
        return self._shapes[key], values

    def _table(self, width: int) -> str:
        self._tables[width] = self._writer.table(
            _carrier(width), _names(width), f"chunks($w{width},{width})"
        )[0]
        return self._tables[width]

    def _result(self, index: int, relation: str) -> str:
        columns = ",".join(_names(self._widths[relation]))
        return f"?[o,r]:={self._writer.name(relation)}[{columns}],o={index},r=[{columns}];"


def _carrier(width: int) -> str:
    return f"{_CARRIER}{width}>"


def _names(size: int) -> list[str]:
    return [f"v{i}" for i in range(size)]


def _renamed(clause: Clause) -> Clause:
    """With variables named by where they first appear, so that clauses of one shape read the same."""
    names = dict.fromkeys([*(column.var.name for column in clause.columns), *variables(*clause.body)])
    fresh = dict(zip(names, (Var(name, clause.place) for name in _names(len(names))), strict=True))
    columns = tuple(replace(column, var=fresh[column.var.name]) for column in clause.columns)
    return replace(clause, columns=columns, body=tuple(substitute(c, fresh) for c in clause.body))


def _names_a_constant(condition: Condition, clause: Clause) -> TypeGuard[Binding]:
    """Whether the condition is `variable = constant`, and nothing else in the body mentions the variable."""
    return (
        isinstance(condition, Binding)
        and isinstance(condition.value, Const)
        and not condition.each
        and condition.var.name not in variables(*(c for c in clause.body if c is not condition))
    )
