"""A proof, as steps in English. The words come from the translations."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, cast

from ucwm.datalog.on_demand import OnDemand
from ucwm.datalog.program import unqualified
from ucwm.datalog.proofs import UNKNOWN, Claim, Derivations, Instance
from ucwm.datalog.syntax import ENTRY, WILDCARD, Atom, Binding, Condition, Row, variables
from ucwm.diagnostics import Place
from ucwm.explaining import conditions as tests
from ucwm.explaining import denials
from ucwm.explaining.conditions import written
from ucwm.explaining.explainer import Explainer
from ucwm.explaining.phrases import core, listed
from ucwm.explaining.shortening import passing_on
from ucwm.explaining.steps import Location, Step, as_sentence, quote
from ucwm.rules.pairs import LIBRARY
from ucwm.rules.patterns.expansion import FromPattern, is_position
from ucwm.rules.patterns.linking import LinkedPattern
from ucwm.rules.patterns.pieces import LONGEST, MATCH, Leaf, Piece
from ucwm.rules.positions import Words
from ucwm.rules.signature import VETO
from ucwm.text.relations import RELATIONS

FIT, LONGEST_FIT = (
    "These words fit a pattern.",
    "These words fit a pattern, and lie in no longer match of it.",
)
MAX_DEPTH = 40
_MAX_STEPS = 600
_MAX_CONTRIBUTORS = 8


class Proof:
    """Turns derivations into steps. Without any, each row is one step, with nothing below it."""

    def __init__(self, explainer: Explainer, words: Words, derived: Derivations | OnDemand | None) -> None:
        self._explainer, self._words, self._derived = explainer, words, derived
        self._steps_left = _MAX_STEPS

    def of(self, relation: str, row: Row, depth: int) -> Step:
        explainer = self._explainer
        if isinstance(origin := explainer.origin(relation), FromPattern):
            return self._match(origin, relation, row, depth)
        about, english = self.about(relation, row), explainer.meaning(relation, row)
        if relation in explainer.program.inputs:
            typo = self._words.forgiven(relation, row)
            english = as_sentence(english) + (f" It is taken as a typo of {quote(typo)}." if typo else "")
            return Step(kind="fact", holds=True, english=english, plumbing=is_bookkeeping(relation), **about)
        first, owner = explainer.program.rules[relation][0], explainer.rulebook.owner(relation)
        about |= {
            "holds": True,
            "english": english,
            "library": bool(owner and owner.shipped and owner.pack == LIBRARY),
        }
        kind: Any = "aggregate" if first.aggregated else "rule" if first.rows is None else "constant"
        about["plumbing"] = bool(depth) and kind == "constant" and explainer.is_shipped(relation)
        location = None if explainer.is_plumbing(relation) else located(first.place)
        if self._derived is None:
            about["english"] = tests.with_totals(english, first.columns, row)
            return Step(kind=kind, location=location, **about)
        support = self._derived.support(relation, row)
        if support is None:
            note = Step(kind="note", holds=True, english="It rests on values that it has since replaced.")
            return Step(kind=kind, location=location, children=(note,), **about)
        if len(support) == 1:
            english = explainer.meaning(relation, row, support[0].template.clause)
            about["bindings"] = named_values(support[0])
            location = location and located(support[0].template.clause.place)
        name = unqualified(relation)[1]
        about["english"] = english if name == ENTRY else tests.with_totals(english, first.columns, row)
        if depth >= MAX_DEPTH or self._steps_left < 0:
            return Step(kind=kind, location=location, omitted=len(support), **about)
        children = [
            step for each in support[:_MAX_CONTRIBUTORS] for step in self._behind(each, len(support), depth)
        ]
        omitted = len(support[_MAX_CONTRIBUTORS:]) + self._derived.omitted(relation, row)
        step = Step(kind=kind, location=location, children=tuple(children), omitted=omitted, **about)
        is_private = (
            owner and explainer.is_shipped(relation) and name not in (ENTRY, VETO.own, *owner.exports)
        )
        return passing_on(step) if is_private and depth else step

    def conditions(self, instance: Instance, conditions: Sequence[Condition], depth: int) -> list[Step]:
        steps = []
        positions = self._positions(instance)
        for condition in conditions:
            if not isinstance(condition, Atom):
                steps += [self.test(instance, condition, holds=True)] * tests.is_worth_a_step(
                    condition, positions
                )
            elif condition.negated:
                condition = self._explainer.as_written(condition)
                pattern = instance.pattern(condition)
                spot = self.spot(instance, condition)
                english = denials.denial(self.sought(condition.relation, pattern), spot)
                about: dict[str, Any] = self.about(condition.relation, pattern, "not ") | {"span": spot.span}
                steps.append(
                    Step(
                        kind="absent", holds=True, english=english, location=located(condition.place), **about
                    )
                )
            else:
                steps.append(self.of(*self._claim(instance, condition), depth))
        self._steps_left -= len(steps)
        return steps

    def spot(self, instance: Instance, atom: Atom) -> denials.Spot:
        """Where a row that is not there would have been."""
        explainer = self._explainer
        met = [e for e in instance.template.body if isinstance(e, Atom) and not e.negated and e is not atom]
        met = [
            e for e in met if explainer.covers_words(e.relation) or len(explainer.positions[e.relation]) < 2
        ]
        marks_end = explainer.marks_end(atom.relation)
        spot = denials.spot_of(instance, atom, met, explainer.positions, self._words, marks_end)
        given = (instance.pattern(atom)[column] for column in explainer.all_positions[atom.relation])
        anchor = next(filter(None, map(self._words.at, given)), None)  # Such as the verb whose object it is.
        return denials.Spot("near", anchor) if spot.side == "text" and anchor else spot

    def sought(self, relation: str, pattern: Row) -> str:
        """What a row that is not there would have meant. A rule may well have rows there with other words in them."""
        meaning, clauses = (
            self._explainer.meaning(relation, pattern),
            self._explainer.program.rules.get(relation),
        )
        if not clauses or self._explainer.origin(relation) or self._explainer.is_shipped(relation):
            return meaning
        given = zip(clauses[0].columns, pattern, strict=True)
        values = [tests.stated(column.var.name, value) for column, value in given if isinstance(value, str)]
        return as_sentence(f"{core(meaning)}, where {listed(values)}") if values else meaning

    def test(self, instance: Instance, condition: Any, holds: bool) -> Step:
        positions = self._positions(instance)
        is_said = self._explainer.is_shipped(instance.template.clause.relation)  # By its clause's sentence.
        english = tests.said(condition, instance.values, holds, positions)
        if is_said and holds and not tests.is_about_positions(condition, instance.values, positions):
            english = (
                "A value is worked out."
                if isinstance(condition, Binding)
                else "What was read passes a check."
            )
        return Step(
            kind="test" if holds else "failed",
            plumbing=holds
            and (is_said or english.endswith(tests.MET) or positions.issuperset(variables(condition))),
            holds=holds,
            english=english,
            datalog=" ".join(condition.place.text.split()),
            location=located(condition.place),
        )

    def about(self, relation: str, row: Row, prefix: str = "") -> dict[str, Any]:
        name, values = unqualified(relation)[1], row
        if isinstance(origin := self._explainer.origin(relation), FromPattern):
            name, values = LONGEST if origin.role == "longest" else MATCH, (origin.pattern.text, *row)
        columns = self._explainer.positions[relation]
        span = self._words.covered(row, columns)
        if len(columns) == 1 and type(position := row[columns[0]]) is int:
            word = denials.word_to if self._explainer.marks_end(relation) else denials.word_from
            span = word(position, self._words) if relation in self._explainer.program.rules else span
        return {
            "datalog": f"{prefix}{name}[{', '.join(map(written, values))}]",
            "relation": relation,
            "row": tuple(None if value is UNKNOWN else value for value in row),
            "span": span,
        }

    def _claim(self, instance: Instance, atom: Atom) -> Claim:
        """The row that an atom read. For a test of existence, one of those that it looked for."""
        sought = self._explainer.as_written(atom)
        if (
            sought is not atom
            and self._derived
            and (support := self._derived.support(atom.relation, (True,)))
        ):
            instance, sought = support[0], cast(Atom, support[0].template.body[0])
        return sought.relation, instance.pattern(sought)

    def _match(self, origin: FromPattern, relation: str, row: Row, depth: int) -> Step:
        """One step for a pattern, however many rules it became, with one below it for each piece."""
        is_open = self._derived and depth < MAX_DEPTH and self._steps_left > 0
        pieces = list(self._pieces(origin.pattern, relation, row, depth + 1)) if is_open else []
        self._steps_left -= len(pieces)
        about = self.about(relation, row)
        english = LONGEST_FIT if origin.role == "longest" else FIT
        return Step(
            kind="rule",
            holds=True,
            english=english if self._derived else self._explainer.meaning(relation, row),
            plumbing=[step.span for _, step in pieces] == [about["span"]],  # Its one piece says it all.
            location=located(origin.pattern.root.place),
            children=tuple(step for _, step in sorted(pieces, key=itemgetter(0))),
            **about,
        )

    def _pieces(
        self, pattern: LinkedPattern, relation: str, row: Row, depth: int
    ) -> Iterator[tuple[tuple[int, ...], Step]]:
        """Each after the positions by which to sort it."""
        (instance,) = (self._derived and self._derived.support(relation, row)) or ()
        for condition in instance.template.body:
            piece = pattern.piece_at(condition.place)
            origin = self._explainer.origin(condition.relation) if isinstance(condition, Atom) else None
            if isinstance(condition, Atom) and not condition.negated and isinstance(origin, FromPattern):
                if origin.role != "rival":
                    yield from self._pieces(pattern, condition.relation, instance.pattern(condition), depth)
            elif piece and (step := self._piece(pattern, piece, instance, condition, depth)):
                names = (name for name in variables(condition) if is_position(name, pattern))
                ends = sorted(instance.values[name] for name in names)
                yield (ends[0], ends[-1]), step

    def _piece(
        self, pattern: LinkedPattern, piece: Piece, instance: Instance, condition: Condition, depth: int
    ) -> Step | None:
        about: dict[str, Any] = {"datalog": piece.place.text, "location": located(piece.place)}
        if not isinstance(condition, Atom):
            ends = sorted(instance.values[name] for name in variables(condition))
            english, span = "Any words of the sentence may stand here.", self._words.between(*ends)
            return Step(kind="fact", holds=True, english=english, span=span, **about) if span else None
        if condition.negated:
            (position,) = (instance.values[name] for name in variables(condition) if name in instance.values)
            is_behind = str(condition.args[self._explainer.positions[condition.relation][0]]) == WILDCARD
            is_a_test = isinstance(piece, Leaf) and not pattern.readings[piece].takes_tokens
            spot = (denials.before if is_behind else denials.at if is_a_test else denials.after)(
                position, self._words
            )
            english = denials.denial(self._explainer.piece_meaning(pattern, piece), spot)
            about["span"] = spot.span
            about["datalog"] = f"!{piece.place.text}"
            return Step(kind="absent", holds=True, english=english, **about)
        step = self.of(condition.relation, instance.pattern(condition), depth)
        return step.model_copy(update=about) if step.kind == "fact" else step

    def _positions(self, instance: Instance) -> set[str]:
        """Without a text there are none, whatever the columns are called."""
        columns = self._explainer.all_positions if self._words else {}
        return tests.position_variables(instance.template.body, columns)

    def _behind(self, instance: Instance, count: int, depth: int) -> Iterator[Step]:
        """The steps that one of the `count` instances behind a row adds to its proof."""
        clause = instance.template.clause
        steps = self.conditions(instance, instance.template.body, depth + 1)
        if self._explainer.is_plumbing(
            clause.relation
        ):  # How one file reaches another is no step of an argument.
            for step in steps:
                if step.kind in ("rule", "aggregate", "constant", "fact"):
                    yield from step.children if self._explainer.is_plumbing(step.relation or "") else [step]
        elif count == 1 or len(steps) == 1:
            yield from steps
        else:
            about = self.about(clause.relation, instance.head)
            about["location"] = located(clause.place)
            yield Step(
                kind="rule",
                holds=True,
                english="One of the things that are counted.",
                children=tuple(steps),
                **about,
            )


def is_bookkeeping(relation: str) -> bool:
    """Facts that say which sentence a token is in, or what the calendar is, and nothing of the words."""
    fact = RELATIONS.get(relation)
    return bool(fact and "to" not in fact.columns and (fact.private or fact.columns[-1] in ("id", "count")))


def named_values(instance: Instance) -> dict[str, Any]:
    return {name: value for name, value in instance.values.items() if not name.endswith(".")}


def located(place: Place) -> Location:
    return Location(file=place.source.path, line=place.line, start=place.start, end=place.end)
