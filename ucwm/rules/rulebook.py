"""Pairing each rule with its translation, across layers of folders, and linking it to what it reads."""

import copy
import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from ucwm.cache import remembered
from ucwm.datalog.checks import check_script, check_strata
from ucwm.datalog.parser import parse
from ucwm.datalog.program import Input, Program, Unit, qualified, unqualified
from ucwm.datalog.syntax import ENTRY, Atom, Script
from ucwm.datalog.writer import check_in_cozo
from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.errors import RuleError
from ucwm.rules.folders import DATALOG, ENGLISH, RuleFolder, read_layers
from ucwm.rules.patterns.linking import named_in
from ucwm.rules.patterns.pieces import LONGEST, MATCH, Pattern
from ucwm.rules.scope import FileScope, read_patterns, short_records
from ucwm.rules.stated import stated_values
from ucwm.rules.translation import Translation, read_translation

LIBRARY = "lib"
ENGINE = "engine"
NAME = re.compile(r"[^\W\d_][\w-]{0,99}")

_parse_shipped = remembered(parse)


@dataclass(eq=False)
class RulePair:
    name: str
    pack: str
    namespace: str
    script: Script
    english: Source
    shipped: bool
    patterns: dict[Atom, Pattern | RuleError] | None = None
    """See `Rulebook.patterns`."""

    @cached_property
    def translation(self) -> Translation:
        return read_translation(self.english)

    def directive(self, name: str) -> str | None:
        """The rest of a comment line that starts `# @name`."""
        return _directive(self.script.source, name)

    def clause_places(self, rule: str) -> list[Place]:
        """Those of its clauses as they are written, in which an `or` is one."""
        return list(dict.fromkeys(clause.place for clause in self.script.rules.get(rule, ())))

    def clause_sentence(self, rule: str, place: Place) -> str | None:
        """What the translation says of one clause alone, under the rule's sentence or as a row of its confidences."""
        places, sentence = self.clause_places(rule), self.translation.sentences.get(rule)
        said = sentence and (sentence.clauses or [sentence])
        if rule == ENTRY and not said:
            tiers = {c.place: stated_values(self.script, rule, c).values for c in self.script.rules[rule]}
            places = [each for each in places if tiers[each] == tiers.get(place)]
            said = [each for value, each in self.translation.tiers if [value] == tiers.get(place)]
        return (
            said[places.index(place)].text if said and place in places and len(said) == len(places) else None
        )

    def linked(self, rule: str = ENTRY) -> str:
        return qualified(self.namespace, rule)

    def linked_rules(self, program: Program) -> list[str]:
        return [name for name in map(self.linked, self.script.rules) if name in program.rules]

    @cached_property
    def exports(self) -> list[str]:
        """A library's public rules: those that `# @exports` lists, or else all of a user's."""
        listed = self.directive("exports")
        return re.findall(r"\w+", listed or "") if self.shipped or listed else list(self.script.rules)


class Rulebook:
    """The rules of some packs. Problems gather in `problems`, so that all can be reported at once."""

    reads_text = False

    def __init__(self, layers: Sequence[RuleFolder], packs: Iterable[str], inputs: Iterable[Input]) -> None:
        self.layers = tuple(layers)
        self.inputs = {each.name: each for each in inputs}
        self.own_inputs: Collection[str] = ()
        """Those that users supply. In their rules, these shadow the shipped library's private names."""
        self.problems: list[Diagnostic] = []
        self.keys: dict[tuple[str, str], str] = {}
        """Keys of inputs that mean something else in shipped rules. See `Unit.keys`."""
        self._pairs: dict[str, RulePair] = {}
        self._broken: set[str] = set()
        self._library_columns: dict[bool, dict[str, list[str]]] = {}
        self._trusts_shipped = False
        for pack in packs:
            for index, layer in enumerate(self.layers):
                self._read_pack(pack, layer, index)

    def trust_shipped(self) -> None:
        """Do not check the package's own rules again, unless a replacement may have broken them. Its tests do."""
        replaced = any(not pair.shipped and pair.directive("replaces") is not None for pair in self.pairs)
        self._trusts_shipped = self.layers[0] is read_layers(())[0] and not replaced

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
            pair.patterns = read_patterns(pair.script, names, pair.shipped)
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
        libraries = {name: found[0].linked(name) for name, found in self.libraries(pair).items()}
        namespace = f"{pair.namespace}#{instance}" if instance else pair.namespace
        written = Unit(namespace, pair.script, {**libraries, **imports}, self.keys if pair.shipped else {})
        scope = FileScope(written, self.relations(pair, offered), self.shortest_entry)
        unit = scope.expanded(self.patterns(pair), short_records(pair.script, offered))
        self.problems += scope.problems
        return unit

    def link_libraries(self) -> Program:
        """A program of the inputs and the checked library rules, for a pack to link its own rules into."""
        libraries = [pair for pair in self.pairs if pair.pack == LIBRARY]
        for pair in libraries:
            if not self.is_trusted(pair):
                self.check(pair, None)
        return Program(self.inputs).link(map(self.unit, libraries))

    def verify(self, program: Program) -> None:
        """Check the whole linked program, and raise `RuleError` if anything at all was wrong."""
        unproved = (name for p in self.pairs if not self.is_trusted(p) for name in p.linked_rules(program))
        self.problems += check_strata(program.needed_by(unproved))
        users = [pair for pair in self.pairs if not pair.shipped]
        rules = [name for pair in users for name in pair.linked_rules(program)]
        # Cozo stops at its first objection, and seldom has one: ask once, and rule by rule only if it does.
        if self.errors or any(check_in_cozo(program, rules)):
            self.problems += [problem for pair in users for problem in self.ask_cozo(program, pair)]
        if self.errors:
            raise RuleError(self.errors)

    @property
    def errors(self) -> list[Diagnostic]:
        return [problem for problem in self.problems if problem.severity == "error"]

    def ask_cozo(self, program: Program, pair: RulePair) -> list[Diagnostic]:
        """What Cozo objects to in `pair`, unless our own checks have found it, or what it reads, at fault."""
        found = check_in_cozo(program, pair.linked_rules(program)) if self.is_sound(program, pair) else ()
        return [replace(problem, place=problem.place or Place(pair.script.source)) for problem in found]

    def fingerprint(self, packs: Collection[str], *others: object) -> str:
        """A hash of the Datalog in force in `packs`, and of `others`. Paths and translations do not count."""
        scripts = [(p.namespace, p.script.source.text) for p in self.pairs if p.pack in packs]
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

    def _read_pack(self, pack: str, layer: RuleFolder, index: int) -> None:
        siblings = {name.lower(): source for name, source in layer.under(f"{ENGLISH}/{pack}", ".md").items()}
        for name, source in layer.under(f"{DATALOG}/{pack}", ".cozo").items():
            namespace = f"{pack}/{name}"
            replaces = _directive(source, "replaces")
            if pack == LIBRARY and not layer.shipped and replaces is None:
                namespace += f"+{index}"
            self.problems += self._check_name(name, pack, namespace, source, layer.shipped)
            if pack == ENGINE and not layer.shipped:
                continue
            if (english := siblings.get(name.lower())) is None:
                advice = f"write {ENGLISH}/{pack}/{name}.md; `ucwm rules check --fix` starts it"
                self.problems.append(
                    Diagnostic("missing-sibling", f"`{name}` has no translation", Place(source), advice)
                )
            try:
                script = _parse_shipped(source) if layer.shipped else parse(source)
            except RuleError as error:
                self.problems += error.diagnostics
                continue
            english = english or Source(f"{ENGLISH}/{pack}/{name}.md", "")
            self._pairs[namespace] = RulePair(name, pack, namespace, script, english, layer.shipped)

    def _check_name(
        self, name: str, pack: str, namespace: str, source: Source, shipped: bool
    ) -> Iterator[Diagnostic]:
        replaces = _directive(source, "replaces")
        if not NAME.fullmatch(name):
            advice = "a name starts with a letter, and has only letters, digits, `_` and `-`"
            yield Diagnostic("bad-name", f"{name!r} cannot be a rule's name", Place(source), advice)
        elif pack == ENGINE and not shipped:
            yield Diagnostic(
                "bad-name", "the engine's own rules cannot be added to or replaced", Place(source)
            )
        elif replaces is None and namespace in self._pairs:
            advice = f"choose another name, or say that you mean it with the line `# @replaces {name}`"
            message = f"`{name}` is already defined in {self._pairs[namespace].script.source.path}"
            yield Diagnostic("duplicate", message, Place(source), advice)
        elif replaces is not None and (replaces not in ("", name) or namespace not in self._pairs):
            advice = "a replacement has the same file name as the rule that it replaces"
            yield Diagnostic(
                "duplicate", f"`{name}` replaces no rule of that name", source.find("@replaces"), advice
            )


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


def _directive(source: Source, name: str) -> str | None:
    found = re.findall(rf"^[ \t]*#[ \t]*@{name}\b(.*)$", source.text, re.MULTILINE | re.IGNORECASE)
    return " ".join(found).strip() if found else None


def _by_rule(
    pairs: Iterable[RulePair], names: Callable[[RulePair], Iterable[str]]
) -> dict[str, list[RulePair]]:
    found: dict[str, list[RulePair]] = {}
    for pair in pairs:
        for name in names(pair):
            if name in pair.script.rules and name != ENTRY:
                found.setdefault(name, []).append(pair)
    return found
