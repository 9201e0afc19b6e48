"""Adding a document column, so that one query serves many documents."""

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


def batched(program: Program) -> Program:
    """`program` with the document as a first column everywhere. A keyed input has it after its key."""
    tables = {name for name, clauses in program.rules.items() if clauses[0].rows is not None}
    rules: dict[str, list[Clause]] = {}
    for name, clauses in program.rules.items():
        if name in tables:
            shared = replace(clauses[0], relation=f"{name}<shared>")
            rules[shared.relation] = [shared]
            rules[name] = [_copy(name, shared, _each_document(shared), documents=False)]
        elif clauses[0].ungrouped:
            rules |= _with_default_rows(program, name)
        else:
            rules[name] = [_per_document(program, clause, name) for clause in clauses]
    return Program({**program.inputs, DOCUMENTS: Input(DOCUMENTS, ())}, rules)


def _per_document(program: Program, clause: Clause, name: str) -> Clause:
    document = Var(DOCUMENT, clause.place)

    def widen(atom: Atom) -> Atom:
        at = int(program.selector(atom) != atom.relation)
        return replace(atom, args=(*atom.args[:at], document, *atom.args[at:]))

    body = clause.with_atoms(widen).body
    if all(atom.negated for atom in clause.atoms):
        body = (_each_document(clause), *body)
    return replace(clause, relation=name, columns=(Column(document), *clause.columns), body=body)


def _with_default_rows(program: Program, name: str) -> dict[str, list[Clause]]:
    """Grouping by document loses the row that `count` or `max` gives for no input. Cozo works it out again."""
    first = program.rules[name][0]
    matched = [_per_document(program, clause, f"{name}<matched>") for clause in program.rules[name]]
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
