"""Writing a linked program as a script that Cozo accepts, with its source map."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ucwm.datalog.database import Database, Piece, memory
from ucwm.datalog.facts import Facts
from ucwm.datalog.program import Program, key_of
from ucwm.datalog.syntax import ENTRY, WILDCARD, Atom, Clause, Condition, Row, constant, numbered
from ucwm.diagnostics import Diagnostic
from ucwm.errors import EvaluationError

NO_MAGIC = ":disable_magic_rewrite true"


class Writer:
    """Gives each relation a legible name of its own that Cozo can read."""

    def __init__(self, program: Program) -> None:
        self._names = {ENTRY: ENTRY} | {n: f"*{i.stored}" for n, i in program.inputs.items() if i.stored}
        self._taken: set[str] = set()

    def name(self, relation: str) -> str:
        if relation not in self._names:
            name = re.sub(r"\W+", "__", relation.replace(ENTRY, "result"), flags=re.ASCII).lstrip("_")
            name = name if name[:1].isalpha() else f"r{name}"
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self._names[relation] = name
        return self._names[relation]

    def condition(self, condition: Condition) -> str:
        if isinstance(condition, Atom):
            return str(
                Atom(self.name(condition.relation), condition.args, condition.place, condition.negated)
            )
        return str(condition)

    def clause(self, clause: Clause) -> Iterator[Piece]:
        head = replace(clause, relation=self.name(clause.relation)).head
        if clause.rows is not None:
            yield f"{head} <- {clause.rows};\n", clause.place
            return
        yield f"{head} := ", clause.head_place
        for count, condition in enumerate(clause.body, 1):
            yield self.condition(condition) + (";\n" if count == len(clause.body) else ", "), condition.place

    def table(self, relation: str, columns: Iterable[str], rows: str) -> Piece:
        return f"{self.name(relation)}[{', '.join(columns)}] <- {rows};\n", None


def plain_script(
    program: Program,
    result: str,
    facts: Facts | None = None,
    database: Database | None = None,
    order: Sequence[int] | None = None,
) -> list[Piece]:
    """The rules that `result` needs, as written, for any Cozo to run. `order` rearranges the result's columns.

    `facts` are written in as constants, and so are the stored inputs if their `database` is given.
    """
    is_rule = result in program.rules
    program = program.needed_by([result] * is_rule)
    rows = input_rows(program, facts)
    if database:
        read = {atom.relation for clause in program.clauses for atom in clause.atoms}
        for name, each in program.inputs.items():
            if each.stored and name in read:
                row = ", ".join(numbered(len(each.columns)))
                rows[name] = list(map(tuple, database.run(f"?[{row}] := *{each.stored}[{row}]", {})))
        program = _without_storage(program)
    writer = Writer(program)
    pieces = _as_written(program, writer, rows)
    columns = [c.var.name for c in program.rules[result][0].columns] if is_rule else []
    if order or len(set(columns)) < len(columns):
        columns = numbered(len(order or columns))
    read_as = ", ".join(columns[order.index(i)] for i in range(len(order))) if order else ", ".join(columns)
    return [*pieces, (f"?[{', '.join(columns)}] := {writer.name(result)}[{read_as}];\n", None)]


def check_in_cozo(program: Program, roots: Iterable[str]) -> Iterator[Diagnostic]:
    """What Cozo itself objects to. It skips rules that nothing reads, so this script reads every root."""
    roots = list(roots)
    program = _without_storage(program.needed_by(roots))
    writer = Writer(program)
    pieces = _as_written(program, writer, input_rows(program, None))
    for root in roots:
        rest = [WILDCARD] * (len(program.rules[root][0].columns) - 1)
        pieces.append((f"?[x] := {writer.name(root)}[{', '.join(['x', *rest])}];\n", None))
    try:
        if roots:
            memory().compile([*pieces, (NO_MAGIC, None)], {})
    except EvaluationError as error:
        yield from error.diagnostics


def input_rows(program: Program, facts: Facts | None) -> dict[str, list[Row]]:
    """For each input that the rules read, unless it is stored: the rows of every part that they read."""
    parts: dict[str, dict[str, str | None]] = {}
    for atom in (atom for clause in program.clauses for atom in clause.atoms):
        if atom.relation in program.inputs and not program.inputs[atom.relation].stored:
            selector = program.selector(atom)
            parts.setdefault(atom.relation, {})[selector] = (
                key_of(atom) if selector != atom.relation else None
            )
    tables: dict[str, list[Row]] = {name: [] for name in sorted(parts)}
    if facts is None:
        return tables
    for name, rows in tables.items():
        if name in parts[name]:
            rows += facts.rows(name)
        else:
            rows += ((key, *row) for selector, key in parts[name].items() for row in facts.rows(selector))
    return tables


def _as_written(program: Program, writer: Writer, inputs: dict[str, list[Row]]) -> list[Piece]:
    pieces = []
    for name, rows in inputs.items():
        columns = program.inputs[name].columns
        legible = all(column.isascii() and column.isidentifier() for column in columns)
        pieces.append(writer.table(name, columns if legible else numbered(len(columns)), constant(rows)))
    return [*pieces, *(piece for clause in program.clauses for piece in writer.clause(clause))]


def _without_storage(program: Program) -> Program:
    return replace(program, inputs={name: replace(i, stored=None) for name, i in program.inputs.items()})
