"""Warnings: rules that load and run, but are probably not what their author wants."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from ucwm.datalog.lints import inexact_numbers, unbounded_recursions
from ucwm.datalog.program import Program, key_of
from ucwm.datalog.syntax import (
    ENTRY,
    Atom,
    Binding,
    Clause,
    Const,
    Filter,
    Var,
    binds,
    needs,
    schedule,
    variables,
    walk,
)
from ucwm.diagnostics import Diagnostic, Place
from ucwm.rules.pairs import ENGINE, LIBRARY, RulePair
from ucwm.rules.positions import position_columns
from ucwm.rules.rulebook import Rulebook
from ucwm.text.relations import RELATIONS

_WHOLE_NUMBERS = frozenset(RELATIONS)
"""The facts of text hold a whole number as an int. A table may hold anything."""
_NAME_A_RULE = ("signal", "classified", "label_evidence")
_ANY_KEY = re.compile(r"_\w*|\w|text|class|cls|tag|label|kind|key|name|id|gate(_id)?|classifier")
"""What people call a first column that they do not mean to read."""


def lint(
    rulebook: Rulebook,
    program: Program,
    pair: RulePair,
    read_by_pack: Collection[str],
    few_rows: Collection[str],
) -> Iterator[Diagnostic]:
    """`few_rows` names the relations whose size does not grow with the input."""
    yield from _unused(rulebook, program, pair, read_by_pack)
    yield from _private_names(rulebook, pair)
    yield from _unquoted_names(rulebook, pair)
    rules = pair.linked_rules(program)
    yield from unbounded_recursions(program, rules)
    yield from inexact_numbers(program, rules, _WHOLE_NUMBERS)
    sizes = _Sizes(program.needed_by(rules), few_rows)
    for clause in (clause for name in rules for clause in program.rules[name]):
        yield from sizes.check(clause)
        yield from _lonely_variables(clause)


def _warning(code: str, message: str, place: Place, advice: str) -> Diagnostic:
    return Diagnostic(code, message, place, advice, "warning")


def _unused(
    rulebook: Rulebook, program: Program, pair: RulePair, read_by_pack: Collection[str]
) -> Iterator[Diagnostic]:
    roots = [
        pair.linked(name) for name in (ENTRY, *read_by_pack, *(pair.exports if pair.pack == LIBRARY else ()))
    ]
    if pair.pack == LIBRARY and pair.files[0].shipped:
        return  # Its readers may be in a pack that is not loaded here.
    if pair.pack == LIBRARY:
        roots += [
            name for other in rulebook.pairs if other is not pair for name in other.linked_rules(program)
        ]
    used = program.needed_by(root for root in roots if root in program.rules).rules
    for name, clauses in pair.script.rules.items():
        if pair.linked(name) not in used:
            yield _warning(
                "unused", f"nothing reads `{name}`", clauses[0].head_place, "read it from `?`, or remove it"
            )


def _private_names(rulebook: Rulebook, pair: RulePair) -> Iterator[Diagnostic]:
    libraries = rulebook.libraries(pair)
    for atom in rulebook.atoms(pair):
        if (
            pair.files[0].shipped
            or pair.directive("replaces") is not None
            or atom.relation in pair.script.rules
        ):
            continue
        if atom.relation in rulebook.own_inputs:
            continue
        advice = "it may change in a later release; copy it under a name of your own"
        if atom.relation in libraries and atom.relation not in libraries[atom.relation][0].exports:
            yield _warning("private", f"`{atom.relation}` is a private library rule", atom.place, advice)
        elif rulebook.is_private(atom.relation, key_of(atom)):
            what = f"`{atom.relation}` is a private fact"
            if not rulebook.is_private(atom.relation, None):
                what = f"{atom.args[0]} is a private keyword class"
            yield _warning("private", what, (*atom.args, atom)[0].place, advice)


def _unquoted_names(rulebook: Rulebook, pair: RulePair) -> Iterator[Diagnostic]:
    """`keyword[refund, from, to]` is sound Datalog, in which `refund` stands for every class."""
    for clause in pair.script.clauses:
        uses = Counter(node.name for each in clause.body for node in walk(each) if isinstance(node, Var))
        uses.update(column.var.name for column in clause.columns)
        keys = [(atom.relation, atom.args[0]) for atom in clause.atoms if _is_keyed(rulebook, pair, atom)]
        for relation, key in keys:
            if not isinstance(key, Var) or _ANY_KEY.fullmatch(key.name) or key.name == relation:
                continue
            # Used twice it is a join, unless it is used as nothing but a class, and is one.
            as_key = sum(str(other) == key.name for _, other in keys)
            if uses[key.name] == 1 or (uses[key.name] == as_key and rulebook.samples(relation, key.name)):
                message = f"`{key.name}` has no quotes, so it is a variable, and matches every `{relation}`"
                yield _warning("unquoted", message, key.place, f"write `'{key.name}'`, or `_` if any will do")


def _is_keyed(rulebook: Rulebook, pair: RulePair, atom: Atom) -> bool:
    source = rulebook.inputs.get(atom.relation)
    is_keyed = source.keyed if source else atom.relation in _NAME_A_RULE
    return is_keyed and bool(atom.args) and not rulebook.shadows(pair, atom.relation)


def _lonely_variables(clause: Clause) -> Iterator[Diagnostic]:
    bound = set[str]().union(*map(binds, clause.body))
    for atom in (atom for atom in clause.atoms if atom.negated):
        for name in variables(atom):
            if name not in bound:
                message = f"`{name}` has no value here, so `not` rules out every value of it"
                yield _warning("lonely-variable", message, atom.place, "write `_` if that is what you mean")


class _Sizes:
    """Finds joins that pair every row of one relation with every row of another."""

    def __init__(self, program: Program, few_rows: Collection[str]) -> None:
        self._program = program
        self._positions = position_columns(program)
        self._small = {*few_rows}
        for name, clauses in program.rules.items():
            if (name.startswith(ENGINE) and name.endswith((".signal", ".classified"))) or all(
                map(self._has_few_rows, clauses)
            ):
                self._small.add(name)

    def _has_few_rows(self, clause: Clause) -> bool:
        few: set[str] = set()
        for condition in schedule(clause.body):
            if condition.relation in self._small if isinstance(condition, Atom) else needs(condition) <= few:
                few |= binds(condition)
        return clause.rows is not None or all(c.aggregate or c.var.name in few for c in clause.columns)

    def _multiplies(self, atom: Atom, bound: set[str], first: bool) -> bool:
        """Whether the atom can have many rows for one set of values of the `bound` variables."""
        if atom.negated or atom.relation in self._small:
            return False
        known = [
            isinstance(arg, Const) or (bool(variables(arg)) and {*variables(arg)} <= bound)
            for arg in atom.args
        ]
        if (source := self._program.inputs.get(atom.relation)) and source.stored:
            return not any(known)  # It is looked up by whichever column is known.
        if clauses := self._program.rules.get(atom.relation):
            columns = zip(known, clauses[0].columns, strict=False)
            if all(is_known or column.aggregate for is_known, column in columns):
                return False
        if positions := self._positions.get(atom.relation):
            return not any(known[column] for column in positions if column < len(known))
        return not all(known) and (first or bound.isdisjoint(variables(atom)))

    def check(self, clause: Clause) -> Iterator[Diagnostic]:
        bound: set[str] = set()
        many = False
        for condition in schedule(clause.body):
            if isinstance(condition, Atom) and self._multiplies(condition, bound, not many):
                if many:
                    message = "this join is quadratic: it pairs each row with each row that came before"
                    yield _warning("quadratic", message, condition.place, _advice(clause, condition, bound))
                    return
                many = True
            bound |= binds(condition)


def _advice(clause: Clause, atom: Atom, bound: set[str]) -> str:
    new = binds(atom) - bound
    for condition in clause.body:
        names = set(variables(condition))
        if names & new and names & bound and isinstance(condition, Binding):
            return f"move `{condition.place.text}` before it, solved for one of its columns"
        if names & new and names & bound and isinstance(condition, Filter):
            return (
                f"`{condition.place.text}` is tested on every pair; bind the position first, as in "
                "`next in int_range(to, to + 5)`, or compare with a `min` or `max` rule"
            )
    return "join on a position, or write `_` in every column to test only that there is a row"
