"""What the rules of any pack made of one document: why a row holds, and why none does."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from ucwm.datalog.attempts import Attempt
from ucwm.datalog.database import Database
from ucwm.datalog.facts import Facts
from ucwm.datalog.on_demand import OnDemand
from ucwm.datalog.program import key_of, unqualified
from ucwm.datalog.proofs import UNKNOWN, Derivations, Instance, Template, matches
from ucwm.datalog.syntax import Atom, Row
from ucwm.explaining.explainer import Explainer
from ucwm.explaining.near_misses import near_miss, near_piece
from ucwm.explaining.proving import MAX_DEPTH, Proof, located, named_values
from ucwm.explaining.shortening import proved_once
from ucwm.explaining.steps import Step, as_clause, quote
from ucwm.rules.patterns.expansion import FromPattern
from ucwm.rules.patterns.linking import END, START
from ucwm.rules.patterns.pieces import Absent, Either, Leaf, Piece, Repeat, Spanned
from ucwm.rules.positions import Words
from ucwm.text.spans import Span

_LONG_TOKENS = 1500


class Account:
    """What the rules made of one document. Of a long one, only what is asked for is worked out."""

    def __init__(self, explainer: Explainer, facts: Facts, words: Words, database: Database | None) -> None:
        self._explainer, self._prover, self._program = explainer, explainer.prover, explainer.program
        self._facts, self.words, self._database = facts, words, database
        self.is_long = len(words) > _LONG_TOKENS
        self._attempts: dict[Template, Attempt] = {}
        self._opened: set[str] = set()

    @cached_property
    def derivations(self) -> Derivations:
        """Everything, however long the document is."""
        return self._prover.run(self._facts, self._database)

    @cached_property
    def _derived(self) -> Derivations | OnDemand:
        return OnDemand(self._prover, self._facts, self._database) if self.is_long else self.derivations

    def templates(self, relation: str) -> list[Template]:
        """The clauses of a rule, as `attempt` takes them."""
        return self._prover.templates[relation]

    def rows(self, relation: str) -> list[Row]:
        """Those of a rule, which need not be there."""
        return self._derived.rows(relation)

    def heads(self, relation: str) -> dict[Template, list[Row]]:
        """The rows that each clause of a rule gives, before any aggregation."""
        return self._derived.heads(relation)

    def support(self, relation: str, row: Row) -> Sequence[Instance]:
        """The instance of a clause that proves one of `rows(relation)`, or those that an aggregate is made of."""
        return self._derived.support(relation, row) or ()

    def why(self, relation: str, row: Row) -> Step:
        """The proof of one of `rows(relation)`: the lowest, unless the document is long."""
        return proved_once(Proof(self._explainer, self.words, self._derived).of(relation, row, 0))

    def why_not(self, relation: str) -> list[Step]:
        """For each clause of a rule: how far it got, and the first condition that failed."""
        return [self.attempt(template) for template in self.templates(relation)]

    def attempt(
        self, template: Template, english: str | None = None, depth: int = 0, alone: bool = True
    ) -> Step:
        """As `why_not`, for one clause. If the clause holds after all, so does the step.

        `alone` says that what reads the clause needs nothing more.
        """
        relation = template.clause.relation
        if template not in self._attempts:
            prober = self._explainer.prober(unqualified(relation)[0])
            self._attempts |= prober.run(self._facts, self._database, _LONG_TOKENS * self.is_long)
        attempt = self._attempts[template]
        instance, failed = attempt.instance, attempt.failed
        proof = Proof(self._explainer, self.words, None)  # What was met needs no proof here.
        children = proof.conditions(instance, template.body[: attempt.met], 0)
        if isinstance(failed, Atom):
            later = (c for c in template.body[attempt.met + 1 :] if isinstance(c, Atom) and not c.negated)
            alone &= not any(self._explainer.all_positions[each.relation] for each in later)
            failed = self._explainer.as_written(failed)
            children += self._shortfall(instance, failed, depth, alone) or [
                self._failure(proof, instance, failed, attempt.met, depth, alone)
            ]
        elif failed is not None:
            children.append(proof.test(instance, failed, holds=False))
        return Step(
            kind="attempt",
            holds=failed is None,
            english=english
            or self._explainer.clause_sentence(template.clause)
            or ("This clause holds." if failed is None else "One of the rule's clauses stops here."),
            relation=relation,
            bindings=named_values(instance),
            location=located(template.clause.place),
            children=tuple(children),
        )

    def _failure(
        self, proof: Proof, instance: Instance, atom: Atom, met: int, depth: int, alone: bool
    ) -> Step:
        relation, pattern = atom.relation, instance.pattern(atom)
        about = proof.about(relation, pattern, "not " * atom.negated)
        about |= {"kind": "failed", "holds": False, "location": located(atom.place)}
        meaning = as_clause(self._explainer.meaning(relation, pattern))
        if atom.negated:
            obstacle = next((row for row in self._known_rows(atom) if matches(pattern, row)), None)
            children = () if obstacle is None else (self.why(relation, obstacle),)
            about["span"] = span = next((each.span for each in children), None) or about["span"]
            english = f"Ruled out by {quote(span.text)}" if span else "Ruled out, since this applies"
            return Step(english=f"{english}: {meaning}.", children=children, **about)
        positions = self._explainer.positions
        if near := near_miss(instance, met, self._known_rows(atom), positions, self.words):
            about["span"] = near.span
            return Step(english=f"Near miss: {quote(near.span.text)} ({meaning}) {near.fault}.", **about)
        where, about["span"] = self._where(relation, pattern)
        return self._missing(instance, [atom], f"Missing{where}", meaning, depth, alone, about)

    def _missing(
        self,
        instance: Instance,
        atoms: Sequence[Atom],
        opening: str,
        meaning: str,
        depth: int,
        alone: bool,
        about: dict[str, Any],
    ) -> Step:
        """That there is no row of any of `atoms`: why their rules have none, or else words that would give one."""
        attempts: list[Step] = []
        for atom in atoms:
            if depth < MAX_DEPTH and self._is_worth_opening(instance, atom):
                self._opened.add(atom.relation)
                attempts += (self.attempt(t, None, depth + 2, alone) for t in self.templates(atom.relation))
        if len(attempts) == 1:  # With one clause there is nothing to tell apart.
            attempts = list(attempts[0].children)
        samples = () if attempts else self._explainer.samples(*atoms)
        is_a_count = any(
            self._program.rules[a.relation][0].aggregated for a in atoms if a.relation in self._opened
        )
        if is_a_count and len(attempts) == 1:  # What is missing is the things to count.
            return attempts[0]
        about |= {"english": f"{opening}: {meaning}.", "suffices": alone}
        return Step(samples=samples, children=tuple(attempts), **about)

    def _shortfall(self, instance: Instance, atom: Atom, depth: int, alone: bool) -> list[Step]:
        """For a pattern that matches nowhere: the words that fit its first pieces, and the piece that stops it."""
        if atom.negated or not isinstance(origin := self._explainer.origin(atom.relation), FromPattern):
            return []
        pattern, start = origin.pattern, instance.pattern(atom)[0]
        prober = self._explainer.pattern_prober(pattern)
        if not (shortfall := prober.run(self._facts, self._database, start if type(start) is int else None)):
            return []
        (_, piece, slack), ends, is_last = shortfall
        meaning = self._explainer.piece_meaning(pattern, piece)
        about: dict[str, Any] = {"kind": "failed", "holds": False, "relation": atom.relation}
        about |= {"datalog": piece.place.text, "location": located(piece.place)}
        atoms = [pattern.readings[leaf].atom for leaf in _openers(piece)]
        if not ends or not (words := self.words.between(*ends)):
            where, about["span"] = self._where(atom.relation, (start, *[UNKNOWN] * (len(atom.args) - 1)))
            return [
                self._missing(instance, atoms, f"Missing{where}", meaning, depth, alone and is_last, about)
            ]
        fit = Step(kind="rule", holds=True, english="These words fit the start of a pattern.", span=words)
        if isinstance(piece, Absent):
            span = self.words.at(ends[0] - 1 if piece.behind else ends[1])
            side = "before" if piece.behind else "after"
            english = f"Ruled out by what stands {side} {quote(words.text)}: {meaning}."
            about["datalog"] = f"not {piece.place.text[1:]}"
            return [fit, Step(english=english, span=span, **about)]
        later = (_ends(each, row) for each in atoms for row in self._known_rows(each))
        if near := near_piece(ends, slack, filter(None, later), self.words):
            english = f"Near miss: {quote(near.span.text)} ({meaning}) {near.fault}."
            return [fit, Step(english=english, span=near.span, **about)]
        about["span"] = self.words.at(ends[1])
        side = "soon after" if slack else "after" if piece is shortfall.stage.pieces[-1] else "at"
        opening = f"Missing {side} {quote(words.text)}"
        return [fit, self._missing(instance, atoms, opening, meaning, depth, alone and is_last, about)]

    def _is_worth_opening(self, instance: Instance, atom: Atom) -> bool:
        """Not a rule that only renames keyword classes, nor the inside of what ucwm ships for anyone to read."""
        relation, rulebook = atom.relation, self._explainer.rulebook
        if (
            self.is_long
            or relation in self._opened
            or relation not in self._program.rules
            or self._explainer.origin(relation)
            or self.rows(relation)
        ):
            return False
        owner, reader = rulebook.owner(relation), rulebook.owner(instance.template.clause.relation)
        if owner is None or reader is None or self._explainer.is_plumbing(relation):
            return False
        is_shared = owner.shipped and (not reader.shipped or unqualified(relation)[1] in owner.exports)
        bodies = [clause.body for clause in self._program.rules[relation]]
        renames = all(
            len(b) == 1 and isinstance(b[0], Atom) and b[0].relation in self._program.inputs for b in bodies
        )
        return not renames and (owner is reader or not is_shared)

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

    def _known_rows(self, atom: Atom) -> Iterable[Row]:
        """Those that are at hand. In a long document, finding one is not worth a run of its own."""
        if self.is_long or (
            atom.relation in self._program.inputs and self._program.inputs[atom.relation].stored
        ):
            return ()
        if atom.relation in self._program.rules:
            return self.rows(atom.relation)
        selector = self._program.selector(atom)
        key = () if selector == atom.relation else (key_of(atom),)
        return ((*key, *row) for row in self._facts.rows(selector))


def _openers(piece: Piece) -> list[Leaf]:
    """The leaves of which any one is a match of `piece`."""
    if isinstance(piece, Either | Repeat | Spanned):
        return [leaf for part in piece.parts for leaf in _openers(part)]
    return [piece] if isinstance(piece, Leaf) else []


def _ends(atom: Atom, row: Row) -> tuple[int, int] | None:
    """The span of a row of a piece's atom."""
    values = dict(zip(map(str, atom.args), row, strict=True))
    return (values[START], values[END]) if END in values else None
