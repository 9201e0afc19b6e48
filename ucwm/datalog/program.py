"""Linking: scripts, each with private names, become one program."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from threading import RLock
from typing import TypeAlias

from ucwm.datalog.syntax import Atom, Clause, Const, Script

_SEPARATOR = "."


@dataclass(frozen=True, slots=True)
class Input:
    """A relation of facts that the caller supplies."""

    name: str
    columns: tuple[str, ...]
    meaning: str = ""
    """What one row says, in English, with `{column}` placeholders."""
    keyed: bool = False
    """Whether an atom with a string in the first column should be sent only the rows with that string."""
    stored: str | None = None
    """The stored relation that holds the rows, if they are in the database and not sent."""


@dataclass(frozen=True, slots=True)
class Unit:
    """A script, the namespace of its rules, and what the names that it does not define stand for."""

    namespace: str
    script: Script
    imports: Mapping[str, str] = field(default_factory=dict)
    """By a relation's name, or by `part_of` an atom."""
    keys: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Replacements for the key of a keyed input: `(relation, written key)` to the key meant."""
    stand_ins: Mapping[Atom, Atom] = field(default_factory=dict)
    """For an atom that is a shorthand, the linked atom that takes its place."""
    added: Mapping[str, list[Clause]] = field(default_factory=dict)
    """The linked rules that those read."""

    def linked_name(self, name: str) -> str:
        return qualified(self.namespace, name) if name in self.script.rules else self.imports.get(name, name)

    def link(self) -> Iterator[tuple[str, list[Clause]]]:
        for name, clauses in self.script.rules.items():
            linked = self.linked_name(name)
            yield linked, [replace(clause.with_atoms(self.link_atom), relation=linked) for clause in clauses]
        yield from self.added.items()

    def link_atom(self, atom: Atom) -> Atom:
        if atom in self.stand_ins:
            return self.stand_ins[atom]
        relation = self.imports.get(part_of(atom)) or self.linked_name(atom.relation)
        args = atom.args
        if meant := self.keys.get((relation, key_of(atom) or "")):
            args = (Const(meant, args[0].place), *args[1:])
        return Atom(relation, args, atom.place, atom.negated)


Later: TypeAlias = Mapping[str, Callable[[], Iterable[Unit]]]
"""For each of some namespaces, what makes its unit and those that only it needs."""


class _Layer(Mapping[str, list[Clause]]):
    """Rules laid over earlier ones. A namespace that is `waiting` is linked when one of its rules is first read."""

    def __init__(self, earlier: Mapping[str, list[Clause]], own: dict[str, list[Clause]], waiting: Later):
        self._earlier, self._own, self._waiting, self._lock = earlier, own, dict(waiting), RLock()
        self._names: dict[str, list[str]] = {"": list(own), **{namespace: [] for namespace in waiting}}

    def __getitem__(self, name: str) -> list[Clause]:
        return self._own[name] if self._has(name) else self._earlier[name]

    def __contains__(self, name: object) -> bool:
        return self._has(str(name)) or name in self._earlier

    def __iter__(self) -> Iterator[str]:
        """In an order that does not depend on what was read before."""
        for namespace in self._names:
            self._link(namespace)
        return iter(dict.fromkeys(chain(self._earlier, *self._names.values())))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _has(self, name: str) -> bool:
        if name not in self._own and (namespace := unqualified(name)[0]) in self._waiting:
            self._link(namespace)
        return name in self._own

    def _link(self, namespace: str) -> None:
        with self._lock:
            if units := self._waiting.get(namespace):
                rules = _rules_of(units())
                self._own |= rules
                self._names[namespace].extend(rules)
                del self._waiting[namespace]


@dataclass(frozen=True, slots=True)
class Program:
    """Rules under their linked names, and the inputs that they may read."""

    inputs: Mapping[str, Input]
    rules: Mapping[str, list[Clause]] = field(default_factory=dict)

    def link(self, units: Iterable[Unit], later: Later | None = None) -> "Program":
        """This program with the rules of `units` added. Those of `later` cost nothing until they are read."""
        return Program(self.inputs, _Layer(self.rules, _rules_of(units), later or {}))

    def with_rules(self, rules: Mapping[str, list[Clause]]) -> "Program":
        """This program with `rules` added, or in the place of their namesakes."""
        return Program(self.inputs, _Layer(self.rules, dict(rules), {}))

    def reads(self, relation: str) -> list[str]:
        """The rules that `relation` reads directly."""
        return [
            a.relation for clause in self.rules[relation] for a in clause.atoms if a.relation in self.rules
        ]

    def components(self, roots: Iterable[str]) -> list[list[str]]:
        """The rules that `roots` need, in groups that read each other, each after the groups that it reads."""
        # Tarjan's algorithm, with its own stack so that a long chain of rules cannot overflow Python's.
        lowest: dict[str, int] = {}
        path: list[str] = []
        groups: list[list[str]] = []
        work: list[tuple[str | None, int, Iterator[str]]] = [(None, 0, iter(roots))]
        reads_of = cache(self.reads)
        while work:
            name, depth, reads = work[-1]
            if (read := next((r for r in reads if r not in lowest), None)) is not None:
                lowest[read] = len(path)
                work.append((read, len(path), iter(reads_of(read))))
                path.append(read)
                continue
            work.pop()
            if name is not None:
                lowest[name] = min([depth, *(lowest[r] for r in reads_of(name))])
                if lowest[name] == depth:
                    groups.append(path[depth:])
                    lowest.update(dict.fromkeys(path[depth:], sys.maxsize))
                    del path[depth:]
        return groups

    def needed_by(self, roots: Iterable[str]) -> "Program":
        """Only the rules that `roots` need, each after those that it reads."""
        return Program(self.inputs, {n: self.rules[n] for group in self.components(roots) for n in group})

    def recursive(self) -> set[str]:
        groups = self.components(self.rules)
        return {name for group in groups for name in group if len(group) > 1 or name in self.reads(name)}

    @property
    def clauses(self) -> list[Clause]:
        return [clause for clauses in self.rules.values() for clause in clauses]

    def selector(self, atom: Atom) -> str:
        """What `atom` reads: its relation, or `relation:key` for part of a keyed input."""
        source, key = self.inputs.get(atom.relation), key_of(atom)
        is_part = source and source.keyed and not source.stored and key is not None
        return f"{atom.relation}:{key}" if is_part else atom.relation

    def selectors(self) -> set[str]:
        """The facts that the rules read, and that the database does not hold."""
        sent = {name for name, each in self.inputs.items() if not each.stored}
        return {self.selector(a) for clause in self.clauses for a in clause.atoms if a.relation in sent}


def _rules_of(units: Iterable[Unit]) -> dict[str, list[Clause]]:
    return dict(rule for unit in units for rule in unit.link())


def key_of(atom: Atom) -> str | None:
    """The string in the atom's first column, if that is a constant."""
    first = atom.args[0] if atom.args else None
    return first.value if isinstance(first, Const) and isinstance(first.value, str) else None


def part_of(atom: Atom) -> str:
    """`relation:key`, which names the rows that the atom reads."""
    return f"{atom.relation}:{key_of(atom)}"


def qualified(namespace: str, name: str) -> str:
    return f"{namespace}{_SEPARATOR}{name}"


def unqualified(relation: str) -> tuple[str, str]:
    """The namespace of a linked name, which is empty for an input, and the name as written."""
    namespace, _, name = relation.rpartition(_SEPARATOR)
    return namespace, name
