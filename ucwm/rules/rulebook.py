"""The rules of some packs, across layers of folders: what each can read, and whether it is sound."""

import copy
import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

from ucwm.cache import reused
from ucwm.datalog.checks import check_script, check_strata
from ucwm.datalog.program import Input, Program, Unit, unqualified
from ucwm.datalog.syntax import ENTRY, Atom
from ucwm.datalog.writer import check_in_cozo
from ucwm.diagnostics import Diagnostic, Place
from ucwm.errors import RuleError
from ucwm.rules.folders import RuleFolder
from ucwm.rules.pairs import LIBRARY, REFERENCE_LANGUAGE, PackReader, RulePair
from ucwm.rules.patterns.linking import named_in
from ucwm.rules.patterns.pieces import LONGEST, MATCH, Pattern
from ucwm.rules.scope import FileScope, read_patterns, short_records


class Rulebook:
    """The rules of some packs. Problems gather in `problems`, so that all can be reported at once."""

    reads_text = False

    def __init__(
        self,
        layers: Sequence[RuleFolder],
        packs: Iterable[str],
        inputs: Iterable[Input],
        language: str = REFERENCE_LANGUAGE,
    ) -> None:
        self.layers, self.language = tuple(layers), language
        self.inputs = {each.name: each for each in inputs}
        self.own_inputs: Mapping[str, str] = {}
        """The linked name of each that users supply. In their rules, these shadow the private shipped names."""
        self.problems: list[Diagnostic] = []
        self.keys: dict[tuple[str, str], str] = {}
        """Keys of inputs that mean something else in shipped rules. See `Unit.keys`."""
        self._broken: set[str] = set()
        self._library_columns: dict[bool, dict[str, list[str]]] = {}
        self._trusts_shipped = False
        reader = PackReader(self.layers, language, self.problems)
        for pack in packs:
            reader.read(pack)
        self._pairs = reader.pairs

    def trust_shipped(self) -> None:
        """Do not check the package's own rules again, unless a replacement may have broken them. Its tests do."""
        own = (pair for pair in self.pairs if not pair.shipped)
        replaced = any(pair.files[0].shipped or pair.directive("replaces") is not None for pair in own)
        self._trusts_shipped = self.layers[0].packaged and not replaced

    def is_trusted(self, pair: RulePair) -> bool:
        return pair.shipped and self._trusts_shipped

    def with_rule(self, pair: RulePair, inputs: Iterable[Input]) -> Self:
        """A copy that also has `pair`, which is no library, and no problems yet."""
        other = copy.copy(self)
        other._pairs, other._broken, other.problems = {**self._pairs, pair.namespace: pair}, set(), []
        other.inputs = {each.name: each for each in inputs} | self.inputs
        return other

    def shadows(self, pair: RulePair, name: str) -> bool:
        """Whether `name`, in `pair`, is a rule of that file or of a user's library."""
        return name in pair.script.rules or any(
            "+" in p.namespace for p in self.libraries(pair).get(name, ())
        )

    def patterns(self, pair: RulePair) -> Mapping[Atom, Pattern | RuleError]:
        """The file's atoms that hold a pattern. A user's own rule or table may have taken either name."""
        if pair.patterns is None:
            own = () if pair.shipped else self.own_inputs
            names = [
                n for n in (MATCH, LONGEST) if self.reads_text and not self.shadows(pair, n) and n not in own
            ]
            found: dict[Atom, Pattern | RuleError] = {}
            for each in pair.files:
                read = partial(read_patterns, each.script, names, each.shipped)
                found |= reused((each.script, *names), read)
            pair.patterns = found
        return pair.patterns

    def atoms(self, pair: RulePair, rule: str | None = None) -> list[Atom]:
        """All that the file reads, or one of its rules. Of a pattern, an atom for each class and relation in it."""
        found: list[Atom] = []
        patterns = self.patterns(pair)
        for clause in pair.script.rules[rule] if rule else pair.script.clauses:
            for atom in clause.atoms:
                if isinstance(pattern := patterns.get(atom), Pattern):
                    found += named_in(pattern, atom.negated)
                elif pattern is None:
                    found.append(atom)
        return found

    def relations(self, pair: RulePair, offered: Mapping[str, Sequence[str]]) -> Mapping[str, Sequence[str]]:
        """The columns of all that `pair` can read."""
        if pair.shipped not in self._library_columns:
            libraries = self.libraries(pair).items()
            self._library_columns[pair.shipped] = {n: _columns(found[0], n) for n, found in libraries}
        own = {name: _columns(pair, name) for name in pair.script.rules if name != ENTRY}
        inputs = {name: each.columns for name, each in self.inputs.items()}
        if not pair.shipped:
            inputs |= {name: inputs[linked] for name, linked in self.own_inputs.items()}
        return {**inputs, **self._library_columns[pair.shipped], **offered, **own}

    def check_reserved(self, offered: Collection[str]) -> Iterable[Diagnostic]:
        """The users' relations whose names are taken."""
        return ()

    def pack(self, name: str) -> dict[str, RulePair]:
        return {pair.name: pair for pair in self.pairs if pair.pack == name}

    @property
    def pairs(self) -> list[RulePair]:
        return list(self._pairs.values())

    def owner(self, relation: str) -> RulePair | None:
        """The pair that defines a linked rule. An engine rule may be linked many times, as `namespace#n`."""
        return self._pairs.get(unqualified(relation)[0].partition("#")[0])

    def sentence(self, relation: str) -> str | None:
        """What the translation says that a linked rule means."""
        pair = self.owner(relation)
        found = pair.translation.sentences.get(unqualified(relation)[1]) if pair else None
        return found.text if found else None

    def describe(self, relation: str, key: object) -> str | None:
        """What the rows of an input that start with `key` mean, if there is more to say than for any row."""
        return None

    def is_private(self, relation: str, key: str | None) -> bool:
        """Whether such rows are shipped for the shipped rules' own use."""
        return False

    def samples(self, relation: str, key: str | None) -> list[str]:
        """Words that would give such a row."""
        return []

    def shortest_entry(self, keyword_class: str) -> int:
        """How many letters it has."""
        return 0

    def check(
        self, pair: RulePair, head: Sequence[str] | None, offered: Mapping[str, Sequence[str]] = {}
    ) -> bool:
        """Whether `pair` is sound. `head` is the columns of its `?`; `offered` is what its pack adds to the facts."""
        shorthands = {*self.patterns(pair), *short_records(pair.script, offered)}
        found = [
            *check_script(pair.script, self.relations(pair, offered), shorthands),
            *self._ambiguities(pair),
        ]
        if head is not None:
            found += check_head(pair, ENTRY, head, required=True)
        elif ENTRY in pair.script.rules:
            place = pair.script.rules[ENTRY][0].head_place
            found.append(
                Diagnostic("wrong-head", "a library rule has no `?`", place, "name it, or move it to a pack")
            )
        self.problems += found
        if found:
            self._broken.add(pair.namespace)
        return not found

    def unit(
        self,
        pair: RulePair,
        imports: Mapping[str, str] = {},
        instance: str = "",
        offered: Mapping[str, Sequence[str]] = {},
    ) -> Unit:
        """`pair`, ready to link. `imports` are the linked names of what is `offered` to it."""
        if not self.is_trusted(pair):
            return self._unit(pair, imports, instance, offered)
        # All else that users can change, which is the words of classes, only sways the order of a pattern's joins.
        key = pair.namespace, instance, self.language, *imports.items(), *self.keys.items()
        return reused(key, lambda: self._unit(pair, imports, instance, offered))

    def _unit(
        self, pair: RulePair, imports: Mapping[str, str], instance: str, offered: Mapping[str, Sequence[str]]
    ) -> Unit:
        libraries = {name: found[0].linked(name) for name, found in self.libraries(pair).items()}
        namespace = f"{pair.namespace}#{instance}" if instance else pair.namespace
        own = {} if pair.shipped else self.own_inputs
        written = Unit(
            namespace, pair.script, {**own, **libraries, **imports}, self.keys if pair.shipped else {}
        )
        scope = FileScope(written, self.relations(pair, offered), self.shortest_entry)
        unit = scope.expanded(self.patterns(pair), short_records(pair.script, offered))
        if scope.problems and self.is_trusted(pair):
            # It is linked late, when nobody reads `problems` any more.
            raise RuleError(scope.problems)
        self.problems += scope.problems
        return unit

    def link_libraries(self) -> Program:
        """A program of the inputs and the checked library rules, for a pack to link its own rules into."""
        libraries = [pair for pair in self.pairs if pair.pack == LIBRARY]
        for pair in libraries:
            if not self.is_trusted(pair):
                self.check(pair, None)
        return self.linked(Program(self.inputs), libraries, lambda pair: [self.unit(pair)])

    def linked(
        self, program: Program, pairs: Sequence[RulePair], units: Callable[[RulePair], Iterable[Unit]]
    ) -> Program:
        """`program` with the `units` of each pair. The package's tests check a trusted one, so that can wait."""
        now = (unit for pair in pairs if not self.is_trusted(pair) for unit in units(pair))
        return program.link(now, {p.namespace: partial(units, p) for p in pairs if self.is_trusted(p)})

    def verify(self, program: Program) -> None:
        """Check the whole linked program, and raise `RuleError` if anything at all was wrong."""
        self.problems += self.unstratified(program)
        users = [pair for pair in self.pairs if not pair.shipped]
        rules = [name for pair in users for name in pair.linked_rules(program)]
        # Cozo stops at its first objection, and seldom has one: ask once, and rule by rule only if it does.
        if self.errors or any(check_in_cozo(program, rules)):
            self.problems += [problem for pair in users for problem in self.ask_cozo(program, pair)]
        if self.errors:
            raise RuleError(self.errors)

    def unstratified(self, program: Program) -> Iterator[Diagnostic]:
        """Trusted rules that no other reads are left alone, and so stay unlinked."""
        unproved = (name for p in self.pairs if not self.is_trusted(p) for name in p.linked_rules(program))
        return check_strata(program.needed_by(unproved))

    @property
    def errors(self) -> list[Diagnostic]:
        return [problem for problem in self.problems if problem.severity == "error"]

    def ask_cozo(self, program: Program, pair: RulePair) -> list[Diagnostic]:
        """What Cozo objects to in `pair`, unless our own checks have found it, or what it reads, at fault."""
        found = check_in_cozo(program, pair.linked_rules(program)) if self.is_sound(program, pair) else ()
        return [replace(problem, place=problem.place or Place(pair.script.source)) for problem in found]

    def fingerprint(self, packs: Collection[str], *others: object) -> str:
        """A hash of the Datalog in force in `packs`, and of `others`. Paths and translations do not count."""
        files = (
            each for pair in self.pairs if pair.pack in packs for each in pair.files if each.script.rules
        )
        scripts = [(each.namespace, each.script.source.text) for each in files]
        return hashlib.sha256(json.dumps([sorted(scripts), others]).encode()).hexdigest()[:32]

    def libraries(self, reader: RulePair) -> dict[str, list[RulePair]]:
        """For each library rule that `reader` can see, the files that have the best claim to its name."""
        return self._shipped_libraries if reader.shipped else self._all_libraries

    @cached_property
    def _shipped_libraries(self) -> dict[str, list[RulePair]]:
        pairs = [pair for pair in self.pairs if pair.pack == LIBRARY and "+" not in pair.namespace]
        return _by_rule(pairs, lambda pair: pair.script.rules) | _by_rule(pairs, lambda pair: pair.exports)

    @cached_property
    def _all_libraries(self) -> dict[str, list[RulePair]]:
        pairs = [pair for pair in self.pairs if pair.pack == LIBRARY and "+" in pair.namespace]
        shipped = {
            name: found for name, found in self._shipped_libraries.items() if name not in self.own_inputs
        }
        return shipped | _by_rule(pairs, lambda pair: pair.exports)

    def _ambiguities(self, pair: RulePair) -> Iterator[Diagnostic]:
        libraries = self.libraries(pair)
        for atom in self.atoms(pair):
            if atom.relation not in pair.script.rules and len(found := libraries.get(atom.relation, ())) > 1:
                first, second = (each.script.source.path for each in found[:2])
                message = f"`{atom.relation}` is defined in both {first} and {second}"
                yield Diagnostic(
                    "ambiguous", message, atom.place, "rename one, or leave it out of `# @exports`"
                )

    def is_sound(self, program: Program, pair: RulePair) -> bool:
        """Whether `pair`, and all that it reads, passed our checks."""
        program = program.needed_by(pair.linked_rules(program))
        known = all(
            a.relation in program.rules or a.relation in program.inputs
            for c in program.clauses
            for a in c.atoms
        )
        sound = self._broken.isdisjoint(unqualified(name)[0] for name in program.rules)
        return known and sound and not any(check_strata(program))


def check_head(
    pair: RulePair, rule: str, columns: Sequence[str], required: bool = False
) -> Iterator[Diagnostic]:
    """A rule that the pack reads must have the pack's columns. Their names are free, but not their order."""
    expected = f"{rule}[{', '.join(columns) or 'column'}]"
    if required and rule not in pair.script.rules:
        advice = f"add a clause `{expected} := ...;`"
        yield Diagnostic(
            "wrong-head", f"`{pair.name}` has no `{rule}` rule", Place(pair.script.source), advice
        )
    for clause in pair.script.rules.get(rule, ()):
        names = [column.var.name for column in clause.columns]
        if columns and (len(names) != len(columns) or ({*names} == {*columns} and names != list(columns))):
            yield Diagnostic(
                "wrong-head", f"the head must be `{expected}`", clause.head_place, f"write `{expected}`"
            )


def _columns(pair: RulePair, rule: str) -> list[str]:
    return [column.var.name for column in pair.script.rules[rule][0].columns]


def _by_rule(
    pairs: Iterable[RulePair], names: Callable[[RulePair], Iterable[str]]
) -> dict[str, list[RulePair]]:
    found: dict[str, list[RulePair]] = {}
    for pair in pairs:
        for name in names(pair):
            if name in pair.script.rules and name != ENTRY:
                found.setdefault(name, []).append(pair)
    return found
