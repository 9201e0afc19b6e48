"""Running rules as they are written, over all of their facts. This is what every optimisation must agree with."""

from collections.abc import Sequence
from typing import Any

from ucwm.datalog.database import Database, Piece
from ucwm.datalog.facts import Facts
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import numbered
from ucwm.datalog.writer import NO_MAGIC, Writer, input_rows


class Plain:
    def __init__(self, program: Program, outputs: Sequence[str]) -> None:
        self._program = program
        self._outputs = outputs
        writer = Writer(program)
        widths = {atom.relation: len(atom.args) for clause in program.clauses for atom in clause.atoms}
        self._sent = [name for name, each in program.inputs.items() if name in widths and not each.stored]
        self._pieces: list[Piece] = [
            writer.table(name, numbered(widths[name]), f"$p{index}") for index, name in enumerate(self._sent)
        ]
        for clause in program.clauses:
            self._pieces += writer.clause(clause)
        for index, name in enumerate(outputs):
            row = ", ".join(numbered(len(program.rules[name][0].columns)))
            self._pieces.append((f"?[o, r] := {writer.name(name)}[{row}], o = {index}, r = [{row}];\n", None))
        self._script = "".join(text for text, _ in self._pieces) + NO_MAGIC

    def run(self, facts: Facts, database: Database) -> list[list[list[Any]]]:
        rows = input_rows(self._program, facts)
        params = {f"p{index}": rows[name] for index, name in enumerate(self._sent)}
        results: list[list[list[Any]]] = [[] for _ in self._outputs]
        for index, row in database.run(self._script, params, self._pieces) if results else ():
            results[index].append(row)
        return results
