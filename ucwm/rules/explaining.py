"""Proofs and failed attempts in English, for any rule of any pack. The words come from the translations."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from ucwm.datalog.attempts import Attempt, Prober
from ucwm.datalog.database import Database
from ucwm.datalog.facts import Facts
from ucwm.datalog.program import Program, key_of, unqualified
from ucwm.datalog.proofs import UNKNOWN, Derivations, Instance, Prover, Template, matches
from ucwm.datalog.syntax import ENTRY, Atom, Binding, Condition, Const, Row, constant, variables
from ucwm.diagnostics import Place
from ucwm.rules.positions import Words, covering_columns
from ucwm.rules.rulebook import Rulebook
from ucwm.rules.shortening import proved_once
from ucwm.rules.steps import Location, Step, quote
from ucwm.text.spans import Span

_MAX_DEPTH = 40
_MAX_STEPS = 600
_MAX_CONTRIBUTORS = 8
_MAX_SAMPLES = 5


class Explainer:
    """Explains `roots`, and the rules that they read. Build once; call `of(facts)` for each document.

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
        self._probers: dict[str, Prober] = {}
        self._samples: dict[str, tuple[str, ...]] = {}

    def of(self, facts: Facts, words: Words | None = None, database: Database | None = None) -> "Account":
        return Account(self, facts, Words("", ()) if words is None else words, database)

    def prober(self, namespace: str) -> Prober:
        """One query tries every clause of one file."""
        if namespace not in self._probers:
            own = (
                t
                for name, ts in self.prover.templates.items()
                if unqualified(name)[0] == namespace
                for t in ts
            )
            self._probers[namespace] = Prober(self.program, own, optimise=self._optimise)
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


class Account:
    """What the rules made of one document."""

    def __init__(self, explainer: Explainer, facts: Facts, words: Words, database: Database | None) -> None:
        self._explainer = explainer
        self._program = explainer.program
        self._facts, self.words, self._database = facts, words, database
        self._attempts: dict[Template, Attempt] = {}
        self._opened: set[str] = set()
        self._steps_left = _MAX_STEPS
        self._in_brief = False

    @cached_property
    def derivations(self) -> Derivations:
        return self._explainer.prover.run(self._facts, self._database)

    def templates(self, relation: str) -> list[Template]:
        """The clauses of a rule, as `attempt` takes them."""
        return self._explainer.prover.templates[relation]

    def why(self, relation: str, row: Row) -> Step:
        """The proof of least height for one of `derivations.rows(relation)`."""
        self._steps_left = _MAX_STEPS
        return proved_once(self._prove(relation, row, 0))

    def why_not(self, relation: str) -> list[Step]:
        """For each clause of a rule: how far it got, and the first condition that failed."""
        return [self.attempt(template) for template in self.templates(relation)]

    def attempt(self, template: Template, english: str | None = None, depth: int = 0) -> Step:
        """As `why_not`, for one clause. If the clause holds after all, so does the step."""
        relation = template.clause.relation
        if template not in self._attempts:
            self._attempts |= self._explainer.prober(unqualified(relation)[0]).run(
                self._facts, self._database
            )
        attempt = self._attempts[template]
        instance, failed = attempt.instance, attempt.failed
        self._in_brief = True  # What was met needs no proof here.
        children = self._conditions(instance, template.body[: attempt.met], _MAX_DEPTH)
        self._in_brief = False
        if failed is not None:
            children.append(self._failure(instance, failed, depth))
        progress = f"This clause met {len(children) - 1} of its {len(_shown(template.body))} conditions."
        return Step(
            kind="attempt",
            holds=failed is None,
            english=english or ("This clause holds." if failed is None else progress),
            relation=relation,
            bindings=_named(instance),
            location=_location(template.clause.place),
            children=tuple(children),
        )

    def _prove(self, relation: str, row: Row, depth: int) -> Step:
        about = self._about(relation, row)
        if relation in self._program.inputs:
            english = _sentence(self._meaning(relation, row))
            if entry := self.words.forgiven(relation, row):
                english += f" It is taken as a typo of {quote(entry)}."
            return Step(kind="fact", holds=True, english=english, **about)
        about["english"] = self._meaning(relation, row)
        support, first = self.derivations.support(relation, row), self._program.rules[relation][0]
        if support and not first.aggregated:
            step = self._apply(support[0], about, depth)
            # What the linker wrote to join two files is no step of anyone's argument.
            is_glue = len(step.children) == 1 and self._explainer.rulebook.owner(relation) is None
            return step.children[0] if is_glue else step
        shown = [] if depth >= _MAX_DEPTH else list(support or ())[:_MAX_CONTRIBUTORS]
        children = [
            self._apply(each, self._about(relation, each.head) | {"english": "One row behind it."}, depth + 1)
            for each in shown
        ]
        if support is None:
            children = [
                Step(kind="note", holds=True, english="It rests on values that it has since replaced.")
            ]
        return Step(
            kind="aggregate" if first.aggregated else "constant",
            holds=True,
            location=_location(first.place),
            children=tuple(children),
            omitted=0 if self._in_brief else len(support or ()) - len(shown),
            **about,
        )

    def _apply(self, instance: Instance, about: dict[str, Any], depth: int) -> Step:
        body = instance.template.body
        self._steps_left -= len(body)
        cut = depth >= _MAX_DEPTH or self._steps_left < 0
        return Step(
            kind="rule",
            holds=True,
            bindings=_named(instance),
            location=_location(instance.template.clause.place),
            children=() if cut else tuple(self._conditions(instance, body, depth + 1)),
            omitted=len(_shown(body)) if cut and not self._in_brief else 0,
            **about,
        )

    def _conditions(self, instance: Instance, conditions: Sequence[Condition], depth: int) -> list[Step]:
        steps = []
        for condition in _shown(conditions):
            if not isinstance(condition, Atom):
                steps.append(_test(instance, condition, holds=True))
            elif condition.negated:
                pattern = instance.pattern(condition)
                about = self._about(condition.relation, pattern, "not ")
                english = f"Not so: {_clause(self._meaning(condition.relation, pattern))}."
                steps.append(
                    Step(
                        kind="absent",
                        holds=True,
                        english=english,
                        location=_location(condition.place),
                        **about,
                    )
                )
            else:
                steps.append(self._prove(condition.relation, instance.pattern(condition), depth))
        return steps

    def _failure(self, instance: Instance, condition: Condition, depth: int) -> Step:
        if not isinstance(condition, Atom):
            return _test(instance, condition, holds=False)
        relation, pattern = condition.relation, instance.pattern(condition)
        about = self._about(relation, pattern, "not " * condition.negated)
        about["location"] = _location(condition.place)
        meaning = _clause(self._meaning(relation, pattern))
        if condition.negated:
            obstacle = next((row for row in self._rows(condition) if matches(pattern, row)), None)
            children = () if obstacle is None else (self.why(relation, obstacle),)
            return Step(
                kind="failed", holds=False, english=f"Ruled out by: {meaning}.", children=children, **about
            )
        where, about["span"] = self._where(relation, pattern)
        attempts: list[Step] = []
        unopened = relation in self._program.rules and relation not in self._opened and depth < _MAX_DEPTH
        if unopened and not self.derivations.rows(relation) and self._is_worth_opening(instance, condition):
            self._opened.add(relation)
            attempts = [self.attempt(t, None, depth + 2) for t in self.templates(relation)]
        if len(attempts) == 1:  # With one clause there is nothing to tell apart.
            attempts = list(attempts[0].children)
        samples = () if attempts else self._explainer.samples(condition)
        english = f"Missing{where}: {meaning}."
        return Step(
            kind="failed", holds=False, english=english, samples=samples, children=tuple(attempts), **about
        )

    def _is_worth_opening(self, instance: Instance, atom: Atom) -> bool:
        """Not a rule that only renames keyword classes, nor the inside of what ucwm ships for others to read."""
        owner = self._explainer.rulebook.owner(atom.relation)
        elsewhere = owner is not self._explainer.rulebook.owner(instance.template.clause.relation)
        bodies = [clause.body for clause in self._program.rules[atom.relation]]
        renames = all(
            len(b) == 1 and isinstance(b[0], Atom) and b[0].relation in self._program.inputs for b in bodies
        )
        return not renames and not (elsewhere and (owner is None or owner.shipped))

    def _where(self, relation: str, pattern: Row) -> tuple[str, Span | None]:
        """Where a missing row had to be, in words, and the words that are there in its place."""
        columns = self._explainer.positions[relation]
        known = [pattern[column] for column in columns]
        if span := self.words.covered(pattern, columns) or (known and self.words.at(known[0])):
            return f" at {quote(span.text)}", span
        if known and type(known[0]) is int:
            return " at the end", None
        if known and type(known[-1]) is int:
            span = self.words.at(known[-1] - 1)
            return f" at {quote(span.text)}" if span else " at the start", span
        return "", None

    def _rows(self, atom: Atom) -> Iterable[Row]:
        if atom.relation in self._program.rules:
            return self.derivations.rows(atom.relation)
        selector = self._program.selector(atom)
        key = () if selector == atom.relation else (key_of(atom),)
        return ((*key, *row) for row in self._facts.rows(selector))

    def _about(self, relation: str, row: Row, prefix: str = "") -> dict[str, Any]:
        return {
            "datalog": f"{prefix}{unqualified(relation)[1]}[{', '.join(map(_value, row))}]",
            "relation": relation,
            "row": tuple(None if value is UNKNOWN else value for value in row),
            "span": self.words.covered(row, self._explainer.positions[relation]),
        }

    def _meaning(self, relation: str, row: Row) -> str:
        rulebook = self._explainer.rulebook
        if source := self._program.inputs.get(relation):
            values = {
                c: "any" if v is UNKNOWN else _value(v) for c, v in zip(source.columns, row, strict=True)
            }
            return rulebook.describe(relation, row[0]) or source.meaning.format_map(values) or relation
        name, owner = unqualified(relation)[1], rulebook.owner(relation)
        if name == ENTRY and owner:
            return (
                self._explainer.headline(relation, row)
                or owner.translation.summary
                or f"A result of {owner.name}."
            )
        return rulebook.sentence(relation) or f"The rule `{name}` holds."


def _shown(conditions: Sequence[Condition]) -> list[Condition]:
    """Without what only gives a name to a constant. That shows in the step's row."""
    return [
        c
        for c in conditions
        if not (isinstance(c, Binding) and isinstance(c.value, Const) and _binds_first(c, conditions))
    ]


def _binds_first(binding: Binding, conditions: Sequence[Condition]) -> bool:
    return binding.var.name not in variables(*conditions[: conditions.index(binding)])


def _test(instance: Instance, condition: Condition, holds: bool) -> Step:
    values = [f"{n} = {_value(v)}" for n, v in _named(instance).items() if n in variables(condition)]
    english = f"{'Holds' if holds else 'Fails'}{' with ' * bool(values)}{', '.join(values)}."
    written = " ".join(condition.place.text.split())
    return Step(
        kind="test" if holds else "failed",
        holds=holds,
        english=english,
        datalog=written,
        location=_location(condition.place),
    )


def _named(instance: Instance) -> dict[str, Any]:
    return {name: value for name, value in instance.values.items() if not name.endswith(".")}


def _value(value: object) -> str:
    text = repr(value) if value is UNKNOWN or isinstance(value, bytes) else constant(value)
    return text if len(text) <= 80 else f"{text[:79]}…"


def _location(place: Place) -> Location:
    return Location(file=place.source.path, line=place.line, start=place.start, end=place.end)


def _sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].rstrip('.')}."


def _clause(sentence: str) -> str:
    return f"{sentence[:1].lower()}{sentence[1:].rstrip('.')}"
