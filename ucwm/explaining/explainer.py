"""What explaining some rules needs for any document: their provers, and what their rows mean in English."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain, zip_longest

from ucwm.datalog.attempts import Prober
from ucwm.datalog.program import Program, key_of, unqualified
from ucwm.datalog.proofs import UNKNOWN, Prover
from ucwm.datalog.syntax import ENTRY, Atom, Clause, Const, Origin, Row
from ucwm.explaining.facts import fact_meaning
from ucwm.explaining.patterns import PatternProber
from ucwm.explaining.phrases import core, leans, listed
from ucwm.explaining.steps import as_sentence, gist, quote, without_markup
from ucwm.rules.pairs import ENGINE, RulePair
from ucwm.rules.patterns.expansion import FromPattern
from ucwm.rules.patterns.linking import LinkedPattern
from ucwm.rules.patterns.pieces import Absent, Either, Gap, Leaf, Piece
from ucwm.rules.positions import covering_columns, position_columns
from ucwm.rules.rulebook import Rulebook
from ucwm.rules.scope import Existence
from ucwm.text.schema import ANY_FORM, EXACT_FORM

_MAX_SAMPLES = 5
_SECOND_PLACES = ("position", "other")


def is_shipped(pair: RulePair) -> bool:
    """Whether its reader did not write it, as with the rules of a folder such as @tasks."""
    first = pair.files[0]
    return first.shipped or first.script.source.path.startswith("@")


class Explainer:
    """Explains `roots`, and the rules that they read. Build once, and make an `Account` for each document.

    `headline(relation, row)` may word a row of a `?` rule, which has no sentence of its own.
    """

    def __init__(
        self,
        rulebook: Rulebook,
        program: Program,
        roots: Iterable[str],
        headline: Callable[[str, Row], str | None] = lambda relation, row: None,
        optimise: bool = True,
    ) -> None:
        self.rulebook = rulebook
        self.headline, self._optimise = headline, optimise
        self.prover = Prover(program, roots, optimise=optimise)
        self.program = self.prover.program
        self.positions = covering_columns(self.program)
        self.all_positions = position_columns(self.program)
        self._probers: dict[str, Prober] = {}
        self._pattern_probers: dict[LinkedPattern, PatternProber] = {}
        self._grounds: dict[str, set[str]] = {}
        self._samples: dict[str, tuple[str, ...]] = {}

    def prober(self, namespace: str) -> Prober:
        """One query tries every clause of one file."""
        if namespace not in self._probers:
            rules = self.prover.templates.items()
            own = (t for name, templates in rules if unqualified(name)[0] == namespace for t in templates)
            own = (template for template in own if not template.clause.origin)
            self._probers[namespace] = Prober(self.program, own, self._optimise, self.all_positions)
        return self._probers[namespace]

    def pattern_prober(self, pattern: LinkedPattern) -> PatternProber:
        if pattern not in self._pattern_probers:
            self._pattern_probers[pattern] = PatternProber(self.program, pattern, self._optimise)
        return self._pattern_probers[pattern]

    def origin(self, relation: str) -> Origin | None:
        """The shorthand for which the linker wrote a rule, if it did."""
        return self.program.rules[relation][0].origin if relation in self.program.rules else None

    def as_written(self, atom: Atom) -> Atom:
        """A test of existence, as the atom whose rows it looks for."""
        origin = self.origin(atom.relation)
        return replace(origin.atom, negated=atom.negated) if isinstance(origin, Existence) else atom

    def samples(self, *atoms: Atom) -> tuple[str, ...]:
        """Words that would satisfy one of `atoms`, if it comes down to one keyword class or another."""
        in_turn = chain.from_iterable(zip_longest(*map(self._samples_of, atoms)))
        return tuple(dict.fromkeys(filter(None, in_turn)))[:_MAX_SAMPLES]

    def _samples_of(self, atom: Atom) -> tuple[str, ...]:
        selector = self.program.selector(atom)
        if selector not in self._samples:
            found: list[str] = []
            atoms, seen = [atom], set()
            for each in atoms:
                if each.relation in self.program.inputs:
                    found += self.rulebook.samples(each.relation, key_of(each))
                elif each.relation not in seen:
                    seen.add(each.relation)
                    positive = (
                        [a for a in c.atoms if not a.negated] for c in self.program.rules[each.relation]
                    )
                    atoms += [only[0] for only in positive if len(only) == 1]
            self._samples[selector] = tuple(dict.fromkeys(found))[:_MAX_SAMPLES]
        return self._samples[selector]

    def is_plumbing(self, relation: str) -> bool:
        """Whether the linker wrote it, or it is one of the shared rules by which a pack is read."""
        owner = self.rulebook.owner(relation)
        return relation in self.program.rules and (owner is None or "#" in relation)

    def is_shipped(self, relation: str) -> bool:
        owner = self.rulebook.owner(relation)
        return bool(owner and is_shipped(owner))

    def grounds_of(self, relation: str) -> set[str]:
        """The relation itself, and the rules on which its rows rest."""
        if relation not in self._grounds:
            is_rule = relation in self.program.rules
            self._grounds[relation] = set(self.program.needed_by([relation]).rules) if is_rule else {relation}
        return self._grounds[relation]

    def covers_words(self, relation: str) -> bool:
        """Whether its two positions are the ends of some words, and not two places that are near each other."""
        columns, clauses = self.positions[relation], self.program.rules.get(relation)
        return len(columns) == 2 and not (
            clauses and clauses[0].columns[columns[1]].var.name in _SECOND_PLACES
        )

    def marks_end(self, relation: str) -> bool:
        """Whether a rule's one position is where some words end, as that of `unsure[to]` is."""
        columns, clauses = self.positions[relation], self.program.rules.get(relation)
        return len(columns) == 1 and bool(
            clauses and clauses[0].columns[columns[0]].var.name in ("to", "end")
        )

    def piece_meaning(self, pattern: LinkedPattern, piece: Piece) -> str:
        """What a piece asks for, as a phrase."""
        match piece:
            case Leaf(kind="word" | "exact"):
                return f"the {'word' if piece.name[:1].isalnum() else 'mark'} {quote(piece.name)}"
            case Leaf():
                atom = pattern.readings[piece].atom
                row = tuple(arg.value if isinstance(arg, Const) else UNKNOWN for arg in atom.args)
                return core(self.meaning(atom.relation, row))
            case Gap():
                return "another word of the sentence"
        parts = [
            e for e in piece.parts if not pattern.may_be_empty(e) or self._is_a_rule(pattern, e)
        ] or piece.parts
        words = [quote(each.name) for each in parts if isinstance(each, Leaf) and each.kind == "word"]
        if isinstance(piece, Either) and len(words) == len(parts):
            return f"the word {listed(words, 'or')}"
        link = ", or " if isinstance(piece, Either | Absent) else ", and then "
        return link.join(self.piece_meaning(pattern, each) for each in parts)

    def _is_a_rule(self, pattern: LinkedPattern, piece: Piece) -> bool:
        return isinstance(piece, Leaf) and pattern.readings[piece].atom.relation in self.program.rules

    def clause_sentence(self, clause: Clause) -> str | None:
        owner = self.rulebook.owner(clause.relation)
        sentence = owner.clause_sentence(unqualified(clause.relation)[1], clause.place) if owner else None
        if sentence and (general := self.rulebook.sentence(clause.relation)) and leans(sentence, general):
            sentence = f"{gist(general)} {sentence}"
        return sentence and without_markup(sentence)

    def meaning(self, relation: str, row: Row, clause: Clause | None = None) -> str:
        """`clause` is the one that gave the row, if that is known."""
        sentence = self._meaning(relation, row, clause)
        is_quoting = relation in self.program.inputs and not self.rulebook.describe(relation, row[0])
        return sentence if is_quoting else without_markup(sentence)

    def _meaning(self, relation: str, row: Row, clause: Clause | None) -> str:
        name, owner = unqualified(relation)[1], self.rulebook.owner(relation)
        if relation in (ANY_FORM, EXACT_FORM):
            return f"{'A form of ' if relation == ANY_FORM else 'Exactly '}{quote(row[0])}."
        if isinstance(origin := self.origin(relation), FromPattern):
            return as_sentence(self.piece_meaning(origin.pattern, origin.pattern.root))
        if source := self.program.inputs.get(relation):
            return self.rulebook.describe(relation, row[0]) or fact_meaning(source, row)
        if owner is None:
            return f"A record that the {name.partition('_')[2]} extractor finds."
        sentence = (clause and self.clause_sentence(clause)) or self.rulebook.sentence(relation)
        if name == ENTRY:
            said = self.headline(relation, row) or sentence or owner.translation.tier(row[0])
            return said or gist(owner.translation.summary) or f"These words meet a clause of {owner.name}."
        sentence = sentence or f"A match of the rule “{name}”."
        if owner.pack == ENGINE:  # These serve every file, so their sentences name a column in braces.
            for column, value in zip(self.program.rules[relation][0].columns, row, strict=True):
                sentence = sentence.replace(f"{{{column.var}}}", "(any)" if value is UNKNOWN else str(value))
        return sentence
