"""Writing a linked program as a script that Cozo accepts, with its source map."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ucwm.datalog.database import Piece, memory
from ucwm.datalog.facts import Facts
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import ENTRY, WILDCARD, Atom, Clause, Condition, constant
from ucwm.diagnostics import Diagnostic
from ucwm.errors import EvaluationError


class Writer:
    """Gives each relation a name of its own that Cozo can read: a legible one, or else a short one."""

    def __init__(self, program: Program, legible: bool = False) -> None:
        self._legible = legible
        self._names = {ENTRY: ENTRY} | {n: f"*{i.stored}" for n, i in program.inputs.items() if i.stored}
        self._taken: set[str] = set()

    def name(self, relation: str) -> str:
        if relation not in self._names:
            name = f"r{len(self._names)}"
            if self._legible:
                name = re.sub(r"\W+", "__", relation.replace(ENTRY, "result"), flags=re.ASCII).lstrip("_")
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


def plain_script(program: Program, result: str, facts: Facts | None = None) -> list[Piece]:
    """The rules that `result` needs, as written, for any Cozo to run. `facts` are written in as constants."""
    program = program.needed_by([result])
    writer = Writer(program, legible=True)
    pieces = list(_input_tables(program, writer, facts))
    for clause in program.clauses:
        pieces += writer.clause(clause)
    columns = ", ".join(dict.fromkeys(column.var.name for column in program.rules[result][0].columns))
    return [*pieces, (f"?[{columns}] := {writer.name(result)}[{columns}];\n", None)]


def check_in_cozo(program: Program, roots: Iterable[str]) -> Iterator[Diagnostic]:
    """What Cozo itself objects to. It skips rules that nothing reads, so this script reads every root."""
    roots = list(roots)
    program = program.needed_by(roots)
    program = replace(program, inputs={name: replace(i, stored=None) for name, i in program.inputs.items()})
    writer = Writer(program, legible=True)
    pieces = list(_input_tables(program, writer, None))
    for clause in program.clauses:
        pieces += writer.clause(clause)
    for root in roots:
        rest = [WILDCARD] * (len(program.rules[root][0].columns) - 1)
        pieces.append((f"?[x] := {writer.name(root)}[{', '.join(['x', *rest])}];\n", None))
    try:
        if roots:
            memory().compile([*pieces, (":disable_magic_rewrite true", None)], {})
    except EvaluationError as error:
        yield from error.diagnostics


def _input_tables(program: Program, writer: Writer, facts: Facts | None) -> Iterator[Piece]:
    tables: dict[str, dict[str, None]] = {}
    for selector in sorted(program.selectors()):
        name, keyed, key = selector.partition(":")
        rows = facts.rows(selector) if facts else ()
        tables.setdefault(name, {}).update(dict.fromkeys(constant((key, *r) if keyed else r) for r in rows))
    for name, written in tables.items():
        if not program.inputs[name].stored:
            yield writer.table(name, program.inputs[name].columns, f"[{', '.join(written)}]")
