"""Linking screening rules: to the gates that they read, and to the shared order, enforcement and audit."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ucwm.datalog.parser import parse
from ucwm.datalog.program import Program, Unit
from ucwm.datalog.syntax import ENTRY, Const, constant
from ucwm.diagnostics import Diagnostic, Source, did_you_mean
from ucwm.gates import linking as gates
from ucwm.gates.confidences import stated_confidences
from ucwm.rules.folders import RuleFolder
from ucwm.rules.rulebook import ENGINE, RulePair
from ucwm.rules.text_rules import TextRulebook
from ucwm.screening.declarations import Declared, read_declarations
from ucwm.screening.facts import EARLIER_SIGNAL, INPUTS
from ucwm.text.tokenizer import Tokenizer

PACK = "screening"
HEAD = ("decision", "category", "severity", "from", "to")
DECISIONS = ("BLOCK", "ANSWER", "FORWARD", "PASS")


class Ordered(NamedTuple):
    """A program that decides among some rules, and the linked names of its results."""

    program: Program
    finding: str
    outcome: str
    winner: str
    ruling: str
    needs_human_help: str


class LinkedScreening:
    """Every screening rule in one program. What is wrong is left in `rulebook.problems`."""

    def __init__(
        self, layers: Sequence[RuleFolder], language: str, tokenizer: Tokenizer | None = None
    ) -> None:
        self.rulebook = rulebook = TextRulebook(layers, [gates.PACK, PACK], language, tokenizer, INPUTS)
        self.gates = gates.LinkedGates(rulebook)
        self.pairs = rulebook.pack(PACK)
        shared = rulebook.pack(ENGINE)
        self.order, self.enforcement, self.audit = (shared[n] for n in ("order", "enforcement", "audit"))
        for pair in self.pairs.values():
            rulebook.check(pair, HEAD, gates.SIGNALS)
            rulebook.problems += [*_check_decisions(pair), *self._check_earlier_gates(pair)]
        declared = filter(None, (read_declarations(pair, rulebook.problems) for pair in self.pairs.values()))
        self.rules = {each.pair.name: each for each in sorted(declared, key=lambda each: each.priority)}
        """In order."""
        units = [unit for pair in self.pairs.values() for unit in self.gates.link_reader(pair)]
        self.program = self.gates.program.link([*units, rulebook.unit(self.audit)])

    def ordered(self, rules: Collection[Declared]) -> Ordered:
        # One table, since a clause for each rule's own constants would be paid for on every request.
        table = constant([(rule.pair.name, rule.priority, rule.enforcement) for rule in rules])
        lines, imports = [f"declared[rule, priority, override] <- {table};"], {}
        columns = ", ".join(HEAD)
        for index, rule in enumerate(rules):
            imports[local := f"rule_{index}"] = rule.pair.linked()
            lines.append(
                f"finding[rule, {columns}] := {local}[{columns}], rule = {constant(rule.pair.name)};"
            )
        gather = Unit("screened", parse(Source("<the rules' results>", "\n".join(lines))), imports)
        supplied = {name: gather.linked_name(name) for name in gather.script.rules}
        order = self.rulebook.unit(self.order, supplied)
        supplied |= {name: order.linked_name(name) for name in order.script.rules}
        enforcement = self.rulebook.unit(self.enforcement, supplied)
        supplied |= {name: enforcement.linked_name(name) for name in enforcement.script.rules}
        program = self.program.link([gather, order, enforcement])
        return Ordered(program, *(supplied[name] for name in Ordered._fields[1:]))

    def earlier_gates(self, program: Program) -> list[str]:
        """The gates whose signals on earlier turns `program` reads."""
        read = [a.args[2] for clause in program.clauses for a in clause.atoms if a.relation == EARLIER_SIGNAL]
        return [
            g for g in self.gates.pairs if any(not isinstance(arg, Const) or arg.value == g for arg in read)
        ]

    def _check_earlier_gates(self, pair: RulePair) -> Iterator[Diagnostic]:
        for atom in (atom for clause in pair.script.clauses for atom in clause.atoms):
            match atom.args:
                case (_, _, Const(value=gate) as named, _) if (
                    atom.relation == EARLIER_SIGNAL and gate not in self.gates.pairs
                ):
                    advice = did_you_mean(str(gate), self.gates.pairs, 0)
                    yield Diagnostic("unknown-gate", f"unknown gate `{gate}`", named.place, advice)


def _check_decisions(pair: RulePair) -> Iterator[Diagnostic]:
    # A decision stands in the first column, where a gate has its confidence.
    for stated in stated_confidences(pair.script, ENTRY).constants:
        if stated.value not in DECISIONS:
            advice = f"a decision is one of {', '.join(map(constant, DECISIONS))}"
            yield Diagnostic("decision", f"{stated} is not a decision", stated.place, advice)
