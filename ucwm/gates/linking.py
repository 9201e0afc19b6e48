"""Linking gates: to the shared activation rule, and to the gates whose signals they read."""

import graphlib
from collections.abc import Collection, Iterable, Iterator, Sequence

from ucwm.datalog.program import Program, Unit, key_of, qualified
from ucwm.datalog.query import Query
from ucwm.datalog.syntax import ENTRY, Atom, Binding, Call, Clause, Column, Const, Script, Var
from ucwm.diagnostics import Diagnostic, Place, Source, did_you_mean
from ucwm.gates.confidences import stated_confidences
from ucwm.rules.rulebook import ENGINE, RulePair, check_head
from ucwm.rules.text_rules import TextRulebook
from ucwm.text.facts import FactReader

PACK = "gates"
STANDARD_GATES = (
    "is_math",
    "is_code",
    "has_temporal_relation",
    "has_spatial_relation",
    "has_causal_relation",
    "has_entity_reference",
    "has_coreference",
    "has_quantity",
    "has_logical_negation",
    "has_comparison",
    "has_planning",
    "has_constraint",
    "has_state_change",
    "has_ownership_transfer",
    "has_social_intent",
    "requires_external_knowledge",
    "requires_synthesis_only",
)

HEAD = ("confidence", "from", "to")
VETO = "veto"
ABSENT = "absent"
SIGNALS = {"signal": ("gate", "confidence"), "evidence": ("gate", "from", "to")}
"""The relations by which a rule reads other gates."""

# What the activation rule reads: its name and columns there, and the gate's own rule that fills it.
_GATHERED = (
    ("finding", ("from", "to", "confidence"), ENTRY, HEAD),
    (VETO, ("from", "to"), VETO, ("from", "to")),
    (ABSENT, ("confidence",), ABSENT, ("confidence",)),
)
_GLUE = Place(Source("<the gates' results>", ""))


class LinkedGates:
    """Every gate of a rulebook in one program. Call `rulebook.verify(program)` before running any of it."""

    def __init__(self, rulebook: TextRulebook) -> None:
        self.rulebook = rulebook
        pairs = rulebook.pack(PACK)
        self.pairs = {name: pairs[name] for name in (*STANDARD_GATES, *sorted(pairs)) if name in pairs}
        self.program = rulebook.link_libraries()
        self._activation = rulebook.pack(ENGINE)["activation"]
        self._reads = {name: self._check(pair) for name, pair in self.pairs.items()}
        if self._check_cycles():
            self._reads = dict.fromkeys(self._reads, ())
        self.program = self.program.link(
            u for n, p in self.pairs.items() for u in self._reader(p, self._reads[n])
        )

    def link_reader(self, pair: RulePair, imports: dict[str, str] | None = None) -> list[Unit]:
        """The units that let a rule of another pack read `signal` and `evidence`."""
        return self._reader(pair, self._gates_read(pair, self.pairs), imports)

    def reader(self, pairs: Iterable[RulePair]) -> FactReader:
        """What makes the facts that these rules read."""
        rules = [name for pair in pairs for name in pair.linked_rules(self.program)]
        return self.rulebook.reader({"length", *self.program.needed_by(rules).selectors()})

    def activate(self, gate_ids: Collection[str]) -> tuple[str, list[Unit]]:
        """The namespace of an instance of the activation rule over these gates, and the units that make it."""
        chosen = {name: i for i, name in enumerate(self.pairs) if name in gate_ids}
        instance = f"{sum(1 << i for i in chosen.values()):x}"
        rules: dict[str, list[Clause]] = {}
        imports: dict[str, str] = {}
        for gathered, columns, own, own_columns in _GATHERED:
            having = {f"{gathered}_{i}": n for n, i in chosen.items() if own in self.pairs[n].script.rules}
            imports |= {local: self.pairs[name].linked(own) for local, name in having.items()}
            rules[gathered] = _gathering(gathered, columns, having, own_columns)
        gather = Unit(f"gathered#{instance}", Script(_GLUE.source, rules), imports)
        supplied = {name: gather.linked_name(name) for name, *_ in _GATHERED}
        activation = self.rulebook.unit(self._activation, supplied, instance)
        return activation.namespace, [gather, activation]

    def query(self, gate_ids: Sequence[str]) -> Query:
        """Its outputs come in pairs: rows of `verdict`, and rows of `stated_no`."""
        # An instance that some gate reads is computed anyway, so it serves the caller too.
        groups: list[set[str]] = []
        remaining = set(gate_ids)
        for reads in sorted((self._reads[name] for name in gate_ids), key=len, reverse=True):
            if reads and remaining.issuperset(reads):
                groups.append(set(reads))
                remaining -= set(reads)
        instances = [self.activate(group) for group in (*groups, remaining) if group]
        program = self.program.link(unit for _, units in instances for unit in units)
        return Query(
            program, [qualified(space, rule) for space, _ in instances for rule in ("verdict", "stated_no")]
        )

    def alone(self, gate_ids: Collection[str]) -> tuple[Program, str]:
        """The program with an activation rule for just these gates, and that rule's namespace."""
        namespace, units = self.activate(gate_ids)
        return self.program.link(units), namespace

    def _reader(
        self, pair: RulePair, reads: Collection[str], imports: dict[str, str] | None = None
    ) -> list[Unit]:
        if not any(_signal_atoms(pair)):
            return [self.rulebook.unit(pair, imports or {})]
        namespace, units = self.activate(reads)
        signals = {name: qualified(namespace, name) for name in SIGNALS}
        return [*units, self.rulebook.unit(pair, signals | (imports or {}))]

    def _check(self, pair: RulePair) -> tuple[str, ...]:
        """Reports the gate's problems, and returns the gates that it reads."""
        problems = self.rulebook.problems
        self.rulebook.check(pair, HEAD, SIGNALS)
        for _, _, own, columns in _GATHERED[1:]:
            problems += check_head(pair, own, columns)
        for rule in (ENTRY, ABSENT):
            for value in stated_confidences(pair.script, rule).constants:
                if type(value.value) not in (int, float) or not 0 <= value.value <= 1:  # type: ignore[operator]
                    advice = "a confidence is a number from 0 to 1, such as 0.9"
                    problems.append(
                        Diagnostic("confidence", f"{value} is not a confidence", value.place, advice)
                    )
        # Gates that users add must not change what a standard gate means.
        others = [
            n
            for n in self.pairs
            if n != pair.name and (n in STANDARD_GATES or pair.name not in STANDARD_GATES)
        ]
        return self._gates_read(pair, others)

    def _gates_read(self, pair: RulePair, if_any: Collection[str]) -> tuple[str, ...]:
        reads: set[str] = set()
        for atom in _signal_atoms(pair):
            if (gate_id := key_of(atom)) is None:
                reads.update(if_any)
            elif gate_id in self.pairs:
                reads.add(gate_id)
            else:
                place, advice = atom.args[0].place, did_you_mean(gate_id, self.pairs, 0)
                self.rulebook.problems.append(
                    Diagnostic("unknown-gate", f"unknown gate `{gate_id}`", place, advice)
                )
        return tuple(sorted(reads))

    def _check_cycles(self) -> bool:
        try:
            graphlib.TopologicalSorter(self._reads).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            pair = min((self.pairs[name] for name in cycle), key=lambda each: each.shipped)
            place = next((atom.place for atom in _signal_atoms(pair)), Place(pair.script.source))
            message = f"gates read each other's signals in a cycle: {' -> '.join(cycle)}"
            advice = (
                "name the gate in `signal['gate_id', confidence]`; a variable there reads every other gate"
            )
            self.rulebook.problems.append(Diagnostic("cycle", message, place, advice))
            return True
        return False


def _gathering(
    name: str, columns: Sequence[str], gates: dict[str, str], theirs: Sequence[str]
) -> list[Clause]:
    """`name[gate, columns] := rule[theirs], gate = 'id'` for each rule and id of `gates`, or else an empty table."""
    gate = Var("gate", _GLUE)
    head = tuple(Column(Var(column, _GLUE)) for column in ("gate", *columns))
    args = tuple(Var(column, _GLUE) for column in theirs)
    bodies = [(Atom(rule, args, _GLUE), Binding(gate, Const(id, _GLUE), _GLUE)) for rule, id in gates.items()]
    clauses = [Clause(name, head, body, _GLUE, _GLUE) for body in bodies]
    return clauses or [Clause(name, head, (), _GLUE, _GLUE, Call("list", (), _GLUE))]


def _signal_atoms(pair: RulePair) -> Iterator[Atom]:
    atoms = (atom for clause in pair.script.clauses for atom in clause.atoms)
    return (atom for atom in atoms if atom.relation in SIGNALS and atom.relation not in pair.script.rules)
