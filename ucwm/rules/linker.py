"""Linking the rules of some packs into one program: to the library, and to the rules that they read in any pack."""

import copy
import graphlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from ucwm.datalog.program import Program, Unit, key_of, part_of
from ucwm.datalog.syntax import Atom
from ucwm.diagnostics import Diagnostic, Place, did_you_mean
from ucwm.errors import UnknownGateError
from ucwm.rules import glue
from ucwm.rules.folders import DATALOG
from ucwm.rules.pairs import ENGINE, RulePair
from ucwm.rules.rulebook import Rulebook
from ucwm.rules.scope import FOUND
from ucwm.rules.signature import Signature, in_order

_RECORD = "record"


class Instance(NamedTuple):
    """A pack's shared rules, over some of its files."""

    units: list[Unit]
    names: dict[str, str]
    """The linked name of each of its rules."""


class Offer(NamedTuple):
    """A relation by which a rule reads a pack."""

    signature: Signature
    columns: tuple[str, ...]
    only: RulePair | None = None
    """The file that it stands for. Without one, its first column names a file."""


class Linker:
    """What is wrong is left in `rulebook.problems`: call `verify` before running anything."""

    def __init__(self, rulebook: Rulebook, signatures: Sequence[Signature], optimise: bool = True) -> None:
        self.rulebook = rulebook
        self.optimise = optimise
        self.pairs = {each.pack: in_order(rulebook.pack(each.pack), each.standard) for each in signatures}
        """By pack, the rules in force."""
        self.dormant: dict[str, dict[str, RulePair]] = {pack: {} for pack in self.pairs}
        """The others, which have no words in the language."""
        self._files = dict(self.pairs)
        self.offers = dict(offer for each in signatures for offer in self._offers(each))
        self.program = rulebook.link_libraries()
        rulebook.problems += rulebook.check_reserved(self.offers)
        self._reads: dict[RulePair, dict[str, list[RulePair]]] = {}
        """For each file, the files that it reads through each offered relation, or through a part of one."""
        self._link([(each, pair) for each in signatures for pair in self.pairs[each.pack].values()])

    def verify(self) -> None:
        self.rulebook.verify(self.program)

    def with_rule(self, signature: Signature, pair: RulePair) -> Self:
        """A copy whose pack has just `pair`. Raises `RuleError` if that is wrong."""
        other = copy.copy(self)
        other.rulebook = self.rulebook.with_rule(pair, signature.inputs)
        other.program = Program(other.rulebook.inputs, self.program.rules)
        other.pairs, other._reads = {**self.pairs, signature.pack: {pair.name: pair}}, dict(self._reads)
        other._files = {**self._files, signature.pack: {pair.name: pair}}
        other._link([(signature, pair)])
        other.rulebook.problems += other._dormant_reads(pair)
        other.verify()
        return other

    def instance(
        self, signature: Signature, names: Collection[str], constants: Mapping[str, glue.Constants] = {}
    ) -> Instance:
        chosen = {
            i: pair for i, (name, pair) in enumerate(self._files[signature.pack].items()) if name in names
        }
        label = f"{signature.pack}{sum(1 << index for index in chosen):x}"
        units = [glue.gathering(f"gathered#{label}", signature, list(chosen.values()), constants)]
        linked = _names(units[0])
        for name in signature.shared:
            units.append(self.rulebook.unit(self.rulebook.pack(ENGINE)[name], linked, label))
            linked = linked | _names(units[-1])
        return Instance(units, linked)

    def groups(self, pack: str, names: Collection[str]) -> list[set[str]]:
        """`names`, split so that an instance which one of them reads, and so is computed anyway, serves twice."""
        reads = [
            read
            for name in names
            for imported, read in self._reads.get(self.pairs[pack][name], {}).items()
            if read and not imported.startswith(FOUND)
        ]
        groups, remaining = [], set(names)
        for read in sorted(reads, key=len, reverse=True):
            if read[0].pack == pack and (group := {p.name for p in read}) <= remaining:
                groups.append(group)
                remaining -= group
        return [*groups, remaining] if remaining or not groups else groups

    def unknown(self, name: object, *signatures: Signature) -> UnknownGateError:
        """The error for a name that is not that of a rule in force in any of these packs."""
        noun = " or ".join(each.noun for each in signatures)
        for signature in signatures:
            if str(name).removeprefix(f"{signature.pack}/") in self.dormant[signature.pack]:
                return UnknownGateError(self._not_in_force(signature, str(name)))
        if not any(each.pack == "screening" for each in signatures) and self._screens(str(name)):
            return UnknownGateError(
                f"{name} is a screening rule; `ucwm screen --explain TEXT` explains those"
            )
        return unknown_rule(
            noun, name, [each for signature in signatures for each in self.pairs[signature.pack]]
        )

    def _screens(self, name: str) -> bool:
        """Whether it names a screening rule, though that pack may not be linked."""
        names = (
            each for layer in self.rulebook.layers for each in layer.under(f"{DATALOG}/screening", ".cozo")
        )
        return name.removeprefix("screening/").casefold() in map(str.casefold, names)

    def _retire(self, pairs: Collection[RulePair]) -> None:
        """Takes rules out of force. Those that read them stay linked."""
        for pack, files in self._files.items():
            self.pairs[pack] = {name: pair for name, pair in files.items() if pair not in pairs}
            self.dormant[pack] = {name: pair for name, pair in files.items() if pair in pairs}
        for pair in (
            pair for files in self.pairs.values() for pair in files.values() if not pair.files[0].shipped
        ):
            self.rulebook.problems += self._dormant_reads(pair)

    def _dormant_reads(self, pair: RulePair) -> Iterator[Diagnostic]:
        for atom in self._offered_atoms(pair):
            signature, _, only = self.offers[atom.relation]
            if (name := only.name if only else key_of(atom)) in self.dormant[signature.pack]:
                yield Diagnostic("not-in-force", self._not_in_force(signature, str(name)), atom.place)

    def _not_in_force(self, signature: Signature, name: str) -> str:
        language = self.rulebook.language
        return f"the {signature.noun} `{name}` is not in force: it has no words in the language {language!r}"

    def _offers(self, signature: Signature) -> Iterator[tuple[str, Offer]]:
        yield from ((name, Offer(signature, columns)) for name, columns in signature.offers.items())
        for name, pair in self.pairs[signature.pack].items() if signature.open else ():
            yield FOUND + name.replace("-", "_"), Offer(signature, tuple(signature.columns_of(pair)), pair)

    def _link(self, rules: Sequence[tuple[Signature, RulePair]]) -> None:
        for signature, pair in rules:
            if not self.rulebook.is_trusted(pair):
                self._check(signature, pair)
            self._reads[pair] = self._files_read(signature, pair)
        if cycle := self._cycle():
            self.rulebook.problems.append(cycle)
            self._reads = {pair: {} for pair in self._reads}
        self.program = self.rulebook.linked(self.program, [pair for _, pair in rules], self._units)

    def _check(self, signature: Signature, pair: RulePair) -> None:
        self.rulebook.check(pair, signature.columns_of(pair) if signature.head else (), self._offered(pair))
        self.rulebook.problems += [*signature.check(pair), *signature.extra_checks(self.pairs, pair)]

    def _units(self, pair: RulePair) -> Iterator[Unit]:
        imports = {}
        for imported, read in self._reads[pair].items():
            relation = imported.partition(":")[0]
            signature, _, only = self.offers[relation]
            units, names = self.instance(signature, [each.name for each in read])
            if only:
                units.append(glue.unpacking(units[0].namespace, relation, names[_RECORD], signature, only))
                names = _names(units[-1])
            imports[imported] = names[relation]
            yield from units
        yield self.rulebook.unit(pair, imports, offered=self._offered(pair))

    def _offered(self, pair: RulePair) -> dict[str, tuple[str, ...]]:
        return {n: offer.columns for n, offer in self.offers.items() if not self.rulebook.shadows(pair, n)}

    def _offered_atoms(self, pair: RulePair) -> list[Atom]:
        atoms = self.rulebook.atoms(pair)
        return [a for a in atoms if a.relation in self.offers and not self.rulebook.shadows(pair, a.relation)]

    def _files_read(self, reader: Signature, pair: RulePair) -> dict[str, list[RulePair]]:
        """A file that is named is read alone, so that the pruner can tell whether it holds."""
        reads = {}
        for atom in self._offered_atoms(pair):
            signature, _, only = self.offers[atom.relation]
            files = self._files[signature.pack]
            if only:
                reads[atom.relation] = [only]
            elif (name := key_of(atom)) is None:
                visible = signature.standard if pair.name in reader.standard else files
                reads[atom.relation] = [files[n] for n in visible if n in files and files[n] is not pair]
            elif name in files:
                reads[part_of(atom)] = [files[name]]
            else:
                reads[part_of(atom)], noun, advice = [], signature.noun, did_you_mean(name, files, 0)
                self.rulebook.problems.append(
                    Diagnostic(f"unknown-{noun}", f"unknown {noun} `{name}`", atom.args[0].place, advice)
                )
        return reads

    def _cycle(self) -> Diagnostic | None:
        graph = {
            pair: [each for read in reads.values() for each in read] for pair, reads in self._reads.items()
        }
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            cycle: list[RulePair] = error.args[1][::-1]
            pair = min(cycle, key=lambda each: each.shipped)
            place = next((atom.place for atom in self._offered_atoms(pair)), Place(pair.script.source))
            message = (
                f"rules read each other's results in a cycle: {' -> '.join(each.name for each in cycle)}"
            )
            advice = (
                "name the gate in `signal['gate_id', confidence]`; a variable there reads every other gate"
            )
            return Diagnostic("cycle", message, place, advice)
        return None


def unknown_rule(noun: str, name: object, known: Iterable[str]) -> UnknownGateError:
    known = list(known)
    few = f"there is {', '.join(f'`{each}`' for each in known)}" if known else "there are none"
    advice = did_you_mean(str(name), known, 0.5) or (
        few if len(known) <= 5 else "`ucwm rules list` names them"
    )
    return UnknownGateError(f"unknown {noun} {name!r:.200}; {advice}")


def _names(unit: Unit) -> dict[str, str]:
    return {name: unit.linked_name(name) for name in unit.script.rules}
