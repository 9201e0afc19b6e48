"""Adding a document column, so that one query serves many documents. Precondition: `can_batch`.

Tables, stored or constant, are the same for every document and get no such column.
"""

from collections.abc import Collection
from dataclasses import replace

from ucwm.datalog.program import Input, Program
from ucwm.datalog.syntax import WILDCARD, Atom, Call, Clause, Column, Var

DOCUMENTS = "<documents>"
"""The input that lists a batch's documents."""
DOCUMENT = "d."
"""The document's variable. No rule can use this name, because our grammar has no dots in names."""


def can_batch(program: Program) -> bool:
    """A recursive aggregate without groups starts from its default row, which has no document."""
    return not any(program.rules[name][0].ungrouped for name in program.recursive())


def batched(program: Program, outputs: Collection[str]) -> Program:
    """`program`, which has no keyed input, with the document as a first column."""
    shared = {name for name, each in program.inputs.items() if each.stored}
    shared |= {n for n, clauses in program.rules.items() if clauses[0].rows is not None and n not in outputs}
    rules: dict[str, list[Clause]] = {}
    for name, clauses in program.rules.items():
        if name in shared:
            rules[name] = clauses
        elif clauses[0].rows is not None:
            table = replace(clauses[0], relation=f"{name}<shared>")
            rules[table.relation] = [table]
            rules[name] = [_copy(name, table, _each_document(table), documents=False)]
        elif clauses[0].ungrouped:
            rules |= _with_default_rows(name, clauses, shared)
        else:
            rules[name] = [_per_document(clause, name, shared) for clause in clauses]
    return Program({**program.inputs, DOCUMENTS: Input(DOCUMENTS, ())}, rules)


def _per_document(clause: Clause, name: str, shared: set[str]) -> Clause:
    document = Var(DOCUMENT, clause.place)

    def widen(atom: Atom) -> Atom:
        return atom if atom.relation in shared else replace(atom, args=(document, *atom.args))

    body = clause.with_atoms(widen).body
    if all(atom.negated or atom.relation in shared for atom in clause.atoms):
        body = (_each_document(clause), *body)
    return replace(clause, relation=name, columns=(Column(document), *clause.columns), body=body)


def _with_default_rows(name: str, clauses: list[Clause], shared: set[str]) -> dict[str, list[Clause]]:
    """Grouping by document loses the row that `count` or `max` gives for no input. Cozo works it out again."""
    first = clauses[0]
    matched = [_per_document(clause, f"{name}<matched>", shared) for clause in clauses]
    nothing = Var("x", first.place)
    empty = Clause(
        f"{name}<empty>", (Column(nothing),), (), first.place, first.place, Call("list", (), first.place)
    )
    default = replace(
        first,
        relation=f"{name}<default>",
        columns=tuple(replace(column, var=nothing) for column in first.columns),
        body=(Atom(empty.relation, (nothing,), first.place),),
    )
    blanks = [Var(WILDCARD, first.place)] * len(first.columns)
    unmatched = Atom(matched[0].relation, (Var(DOCUMENT, first.place), *blanks), first.place, negated=True)
    return {
        matched[0].relation: matched,
        empty.relation: [empty],
        default.relation: [default],
        name: [
            _copy(name, matched[0], documents=True),
            _copy(name, default, _each_document(first), unmatched, documents=False),
        ],
    }


def _copy(name: str, original: Clause, *conditions: Atom, documents: bool) -> Clause:
    """A clause that copies the rows of `original`'s rule, which has a document column or gains one."""
    place = original.place
    values = [Var(f"v{i}", place) for i in range(len(original.columns) - documents)]
    document = Var(DOCUMENT, place)
    read = Atom(original.relation, (document, *values) if documents else tuple(values), place)
    return Clause(
        name, tuple(map(Column, (document, *values))), (*conditions, read), place, original.head_place
    )


def _each_document(clause: Clause) -> Atom:
    return Atom(DOCUMENTS, (Var(DOCUMENT, clause.place),), clause.place)
