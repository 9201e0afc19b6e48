"""What explaining some rules needs for any document: their provers, and what their rows mean in English."""

from collections.abc import Callable, Iterable

from ucwm.datalog.attempts import Prober
from ucwm.datalog.program import Program, key_of, unqualified
from ucwm.datalog.proofs import UNKNOWN, Prover
from ucwm.datalog.syntax import ENTRY, Atom, Row
from ucwm.explaining.conditions import written
from ucwm.rules.positions import covering_columns, position_columns
from ucwm.rules.rulebook import ENGINE, Rulebook

_MAX_SAMPLES = 5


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
        self._samples: dict[str, tuple[str, ...]] = {}

    def prober(self, namespace: str) -> Prober:
        """One query tries every clause of one file."""
        if namespace not in self._probers:
            rules = self.prover.templates.items()
            own = (t for name, templates in rules if unqualified(name)[0] == namespace for t in templates)
            self._probers[namespace] = Prober(self.program, own, self._optimise, self.all_positions)
        return self._probers[namespace]

    def samples(self, atom: Atom) -> tuple[str, ...]:
        """Words that would satisfy `atom`, if it comes down to one keyword class or another."""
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

    def meaning(self, relation: str, row: Row) -> str:
        name, owner = unqualified(relation)[1], self.rulebook.owner(relation)
        if source := self.program.inputs.get(relation):
            values = {
                c: "any" if v is UNKNOWN else written(v) for c, v in zip(source.columns, row, strict=True)
            }
            return self.rulebook.describe(relation, row[0]) or source.meaning.format_map(values) or relation
        if owner is None:
            return f"A record of the extractor {name.partition('_')[2]}."
        if name == ENTRY:
            return self.headline(relation, row) or owner.translation.summary or f"A result of {owner.name}."
        sentence = self.rulebook.sentence(relation) or f"The rule `{name}` holds."
        if owner.pack == ENGINE:  # These serve every file, so their sentences name a column in braces.
            for column, value in zip(self.program.rules[relation][0].columns, row, strict=True):
                sentence = sentence.replace(f"{{{column.var}}}", "(any)" if value is UNKNOWN else str(value))
        return sentence
