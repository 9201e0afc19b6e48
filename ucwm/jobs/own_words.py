"""What rules can say that did not come from a text."""

import functools
from collections.abc import Iterable
from typing import Any

from ucwm.datalog.program import key_of
from ucwm.datalog.syntax import Clause, Const, walk
from ucwm.rules.text_ruleset import TextRuleSet


def constants_in(clauses: Iterable[Clause]) -> list[Any]:
    nodes = (node for clause in clauses for node in ([clause.rows] if clause.rows else clause.body))
    return [each.value for node in nodes for each in walk(node) if isinstance(each, Const)]


@functools.lru_cache(64)
def own_words(rules: TextRuleSet[Any]) -> frozenset[str]:
    """Their constants, the cells of the tables that they read, and the keys of their keyword classes."""
    book, clauses = rules.linker.rulebook, rules.program.needed_by(rules.query.outputs).clauses
    values = constants_in(clauses)
    atoms = [atom for clause in clauses for atom in clause.atoms]
    for table in book.tables.keys() & {atom.relation for atom in atoms}:
        values += (cell for row in book.tables[table].rows for cell in row)
    for name in book.keywords.classes.keys() & set(map(key_of, atoms)):
        words = book.keywords.classes[name]
        values += (*words.values.values(), *(key for _, key in words.keyed))
    return frozenset(str(each) for each in values if isinstance(each, str | int))
