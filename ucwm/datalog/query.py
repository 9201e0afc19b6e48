"""A program made ready to run many times."""

from collections.abc import Sequence
from typing import Any

from ucwm.datalog.batching import DOCUMENTS, batched, can_batch
from ucwm.datalog.database import Database, Piece, memory
from ucwm.datalog.facts import Facts
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import Atom, Const
from ucwm.datalog.writer import Writer


class Query:
    """Computes the rules named in `outputs`. Safe to share between threads."""

    def __init__(self, program: Program, outputs: Sequence[str]) -> None:
        self.program = program.needed_by(outputs)
        self.outputs = tuple(outputs)
        self.selectors = frozenset(self.program.selectors())
        self.can_batch = can_batch(self.program)
        self._plans: dict[bool, _Plan] = {}

    def run(self, facts: Facts, database: Database | None = None) -> list[list[list[Any]]]:
        """The sorted rows of each output. For a batch, each row starts with its document's index."""
        is_batch = facts.documents is not None
        if is_batch not in self._plans:
            self._plans[is_batch] = _Plan(batched(self.program) if is_batch else self.program, self.outputs)
        return self._plans[is_batch].run(facts, database or memory())


class _Plan:
    def __init__(self, program: Program, outputs: Sequence[str]) -> None:
        self.outputs = outputs
        self.program = program = program.needed_by(outputs)
        self.writer = writer = Writer(program)
        self.width: dict[str, int] = {}
        self.stored = {n for n, i in program.inputs.items() if i.stored}

        def select(atom: Atom) -> Atom:
            if atom.relation in program.rules or atom.relation in self.stored:
                return atom
            selector = program.selector(atom)
            args = atom.args[selector != atom.relation :]
            self.width[selector] = len(args) + 1
            return Atom(selector, (Const(0, atom.place), *args), atom.place, atom.negated)

        self.clauses = [
            (c, [a.relation for a in c.atoms if not a.negated], list(writer.clause(c)))
            for c in (c.with_atoms(select) for c in program.clauses)
        ]

    def run(self, facts: Facts, database: Database) -> list[list[list[Any]]]:
        live = {*facts.present(), DOCUMENTS, *self.stored}
        while new := {
            c.relation
            for c, reads, _ in self.clauses
            if c.relation not in live and (c.ungrouped or live.issuperset(reads))
        }:
            live |= new
        pieces: list[Piece] = []
        used: dict[str, int] = {}
        defined = set(self.stored)
        for clause, reads, written in self.clauses:
            if clause.ungrouped or live.issuperset(reads):
                pieces += written
                defined.add(clause.relation)
                used.update((atom.relation, len(atom.args)) for atom in clause.atoms)
        params = {}
        for name, width in used.items():
            if name not in defined:
                short = self.writer.name(name)
                pieces.append(self.writer.table(name, [f"c{i}" for i in range(width)], f"${short}"))
                rows = (
                    [(d,) for d in range(facts.documents or 0)]
                    if name == DOCUMENTS
                    else facts.rows(name)
                    if name in live
                    else ()
                )
                params[short] = [(0, *row) for row in rows]
        results: list[list[list[Any]]] = [[] for _ in self.outputs]
        for index, name in enumerate(self.outputs):
            if name in defined:
                columns = ", ".join(f"c{i}" for i in range(len(self.program.rules[name][0].columns)))
                pieces.append(
                    (f"?[o, r] := {self.writer.name(name)}[{columns}], o = {index}, r = [{columns}];", None)
                )
        if not defined.isdisjoint(self.outputs):
            pieces.append(("" if self.stored else ":disable_magic_rewrite true", None))
            for index, row in database.run("".join(text for text, _ in pieces), params, pieces):
                results[index].append(row)
        return results
