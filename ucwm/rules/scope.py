"""What the names in one file mean, and the plain clauses that its shorthands stand for.

There are three shorthands: a pattern, a test of existence such as `not b[_, _]`, and an extractor's record without its
last columns.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ucwm.cache import remembered
from ucwm.datalog.checks import MEET_AGGREGATES
from ucwm.datalog.parser import parse
from ucwm.datalog.program import Program, Unit, key_of, qualified
from ucwm.datalog.syntax import (
    WILDCARD,
    Atom,
    Binding,
    Clause,
    Column,
    Const,
    Origin,
    Script,
    Var,
    binds,
    variables,
)
from ucwm.diagnostics import Diagnostic, Source
from ucwm.errors import RuleError
from ucwm.rules.patterns.expansion import Rules, expanded
from ucwm.rules.patterns.linking import link_pattern
from ucwm.rules.patterns.parser import parse_pattern, refuse
from ucwm.rules.patterns.pieces import LONGEST, MATCH, Pattern
from ucwm.rules.stated import stated_values

FOUND = "found_"

_COUNT_NO_REPEATS = {None, "unique", "count_unique", *MEET_AGGREGATES}


@dataclass(frozen=True, slots=True)
class Existence(Origin):
    """A rule of one row, which holds if `atom` has any."""

    atom: Atom


def read_patterns(script: Script, names: Collection[str], shipped: bool) -> dict[Atom, Pattern | RuleError]:
    """The script's atoms of `names`, each with its pattern or with what is wrong with it."""
    atoms = dict.fromkeys(
        atom for clause in script.clauses for atom in clause.atoms if atom.relation in names
    )
    known = _shipped_patterns(script.source, "patterns") if shipped and atoms else {}
    return {atom: known.get(atom.place.start) or _pattern_of(atom) for atom in atoms}


def _pattern_of(atom: Atom) -> Pattern | RuleError:
    try:
        if not isinstance(string := next(iter(atom.args), None), Const) or key_of(atom) is None:
            advice = f"write `{atom.relation}['the words', from, to]`"
            refuse(f"`{atom.relation}` takes a pattern first, in single quotes", atom.place, advice)
        pattern = parse_pattern(string)
        if len(atom.args) - 3 != pattern.captures:
            message = f"this pattern fills {pattern.captures + 2} arguments, not {len(atom.args) - 1}"
            advice = "after it come `from, to`, then one for each `{}` and two for each `[]`; `_` ignores one"
            refuse(message, atom.place, advice, "arity")
    except RuleError as error:
        return error
    return pattern


@remembered
def _shipped_patterns(source: Source, _entry: str) -> dict[int, Pattern]:
    found = read_patterns(parse(source), (MATCH, LONGEST), shipped=False).items()
    return {atom.place.start: each for atom, each in found if isinstance(each, Pattern)}


def short_records(script: Script, offered: Mapping[str, Sequence[str]]) -> list[Atom]:
    """The atoms that read an extractor, and leave out its last columns."""
    atoms = (atom for clause in script.clauses for atom in clause.atoms if atom.relation.startswith(FOUND))
    return [atom for atom in atoms if 0 < len(atom.args) < len(offered.get(atom.relation, ()))]


class FileScope:
    def __init__(
        self, unit: Unit, relations: Mapping[str, Sequence[str]], shortest_entry: Callable[[str], int]
    ) -> None:
        """`unit` links the file as it is written, and `relations` has the columns of all that it can read."""
        self._unit, self.relations, self.shortest_entry = unit, relations, shortest_entry
        self._stand_ins: dict[Atom, Atom] = {}
        self._added: Rules = {}
        self.problems: list[Diagnostic] = []

    def expanded(self, patterns: Mapping[Atom, Pattern | RuleError], short: Collection[Atom]) -> Unit:
        """The unit, with its shorthands written out. One that is at fault stays, and is left in `problems`."""
        for number, (atom, pattern) in enumerate(patterns.items(), 1):
            name = qualified(self._unit.namespace, f"{atom.relation} {number}")
            try:
                if isinstance(pattern, RuleError):
                    raise pattern
                self._added |= expanded(link_pattern(pattern, self), name, atom.relation == LONGEST)
                self._stand_ins[atom] = Atom(name, atom.args[1:], atom.place, atom.negated)
            except RuleError as error:
                self.problems += error.diagnostics
        for atom in short:
            blanks = [Var(WILDCARD, atom.place)] * (len(self.relations[atom.relation]) - len(atom.args))
            self._stand_ins[atom] = self.linked(replace(atom, args=(*atom.args, *blanks)))
        clauses = self._unit.script.clauses
        tests = dict.fromkeys(
            atom for each in clauses for atom in each.atoms if self._tests_existence(atom, each)
        )
        for number, atom in enumerate(tests, 1):
            self._write_test(atom, qualified(self._unit.namespace, f"exists {number}"))
        return replace(self._unit, stand_ins=self._stand_ins, added=self._added)

    def linked(self, atom: Atom) -> Atom:
        return self._unit.link_atom(atom)

    def linked_class(self, name: str) -> str:
        return self._unit.keys.get(("keyword", name), name)

    def _tests_existence(self, written: Atom, clause: Clause) -> bool:
        """Whether the atom joins nothing, and one row of it would serve the clause as well as all."""
        atom = self._stand_ins.get(written, written)
        if not atom.args or not all(isinstance(arg, Var | Const) for arg in atom.args):
            return False
        if atom.negated:  # With any value to look up, Cozo can do it as it stands.
            joins = any(binds(each).intersection(variables(atom)) for each in clause.body)
            return not joins and all(isinstance(arg, Var) for arg in atom.args)
        if {arg.name for arg in atom.args if isinstance(arg, Var)} != {WILDCARD}:
            return False
        script, name = self._unit.script, written.relation
        is_flag = len(atom.args) == 1 and name in script.rules and not stated_values(script, name).computed
        if is_flag or sum(not each.negated for each in clause.atoms) == 1:
            return False
        if not clause.aggregated:
            return True
        # An aggregate can recur only through itself.
        recurs = name in script.rules and clause.relation in Program({}, script.rules).needed_by([name]).rules
        return not recurs and _COUNT_NO_REPEATS.issuperset(each.aggregate for each in clause.columns)

    def _write_test(self, written: Atom, name: str) -> None:
        place = written.place
        atom = replace(self._stand_ins.get(written) or self.linked(written), negated=False)
        flag, true = Var("exists.", place), Const(True, place)
        body = atom, Binding(flag, true, place)
        self._added[name] = [Clause(name, (Column(flag),), body, place, place, origin=Existence(False, atom))]
        self._stand_ins[written] = Atom(name, (true,), place, written.negated)
