"""Why a clause gives no row: the condition at which it stops, followed into the rules that it lacks."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from ucwm.datalog.attempts import Attempt
from ucwm.datalog.database import Database
from ucwm.datalog.facts import Facts
from ucwm.datalog.program import key_of, unqualified
from ucwm.datalog.proofs import Claim, Instance, Template, matches
from ucwm.datalog.syntax import Atom, Binding, Condition, Row
from ucwm.explaining import denials
from ucwm.explaining.denials import Spot
from ucwm.explaining.explainer import Explainer
from ucwm.explaining.near_misses import NearMiss, near_miss, near_piece
from ucwm.explaining.phrases import as_thing, asked_for, core, is_place, is_statement
from ucwm.explaining.proving import MAX_DEPTH, Proof, is_bookkeeping, located, named_values
from ucwm.explaining.shortening import as_plumbing, is_a_match
from ucwm.explaining.steps import Step, as_clause, as_sentence, gist, quote, without_markup
from ucwm.rules.patterns.expansion import FromPattern
from ucwm.rules.patterns.linking import END, START, LinkedPattern
from ucwm.rules.patterns.pieces import Absent, Either, Leaf, Perhaps, Piece, Repeat, Spanned, leaves
from ucwm.rules.positions import Words
from ucwm.text.spans import Span


class Stakes(NamedTuple):
    """What hangs on an attempt."""

    depth: int = 0
    alone: bool = True
    """Whether the clauses that read it need no more words."""
    lacking: frozenset[str] = frozenset()
    """What else they need, of which the text has none."""

    def needing(self, more_words: bool, lacking: Iterable[Atom]) -> "Stakes":
        relations = self.lacking.union(each.relation for each in lacking)
        return Stakes(self.depth, self.alone and not more_words, relations)


_AT_THE_TOP = Stakes()


class WhyNot:
    """For one document. `rows` and `why` give a rule's rows and a row's proof.

    If it is long, `glance` is how many tokens to try first, and no missing rule is looked into.
    """

    def __init__(
        self,
        explainer: Explainer,
        facts: Facts,
        words: Words,
        database: Database | None,
        rows: Callable[[str], list[Row]],
        why: Callable[[str, Row], Step],
        glance: int,
    ) -> None:
        self._explainer, self._program, self._templates = (
            explainer,
            explainer.program,
            explainer.prover.templates,
        )
        self._facts, self._words, self._database = facts, words, database
        self._rows, self._why, self._glance = rows, why, glance
        self._attempts: dict[Template, Attempt] = {}
        self._opened: dict[str, int] = {}
        """The missing rules that were looked into, with how much else was lacking then. With less, it is done again."""

    def attempt(self, template: Template, english: str | None = None, stakes: Stakes = _AT_THE_TOP) -> Step:
        """How far one clause got, and the first condition that failed. If it holds after all, so does the step."""
        relation, explainer = template.clause.relation, self._explainer
        if template not in self._attempts:
            prober = explainer.prober(unqualified(relation)[0])
            self._attempts |= prober.run(self._facts, self._database, self._glance)
        attempt = self._attempts[template]
        instance, failed = attempt.instance, attempt.failed
        proof = Proof(explainer, self._words, None)  # What was met needs no proof here.
        children = proof.conditions(instance, template.body[: attempt.met], 0)
        later = [c for c in template.body[attempt.met + 1 :] if isinstance(c, Atom) and not c.negated]
        stakes = stakes.needing(
            any(explainer.all_positions[each.relation] for each in later),
            filter(self._has_no_rows, map(explainer.as_written, later)),
        )
        failed = explainer.as_written(failed) if isinstance(failed, Atom) else failed
        if self._is_astray(template, stakes, [failed] if isinstance(failed, Atom) else []):
            children = []
        if isinstance(failed, Atom) and not (
            explainer.is_shipped(relation) and is_bookkeeping(failed.relation)
        ):
            children += self._shortfall(instance, failed, stakes) or [
                self._failure(proof, instance, failed, attempt.met, stakes)
            ]
        elif failed is not None:
            children.append(self._unmet(proof, instance, failed, children, stakes))
        return Step(
            kind="attempt",
            holds=failed is None,
            english=english
            or explainer.clause_sentence(template.clause)
            or f"The clause on line {template.clause.place.line} {'holds' if failed is None else 'stops short'}.",
            relation=relation,
            bindings=named_values(instance),
            location=located(template.clause.place),
            children=tuple(children),
        )

    def _besides(self, stakes: Stakes, causes: Collection[str]) -> int:
        """How much else is lacking that rows of `causes` would not bring with them."""
        return sum(self._explainer.grounds_of(each).isdisjoint(causes) for each in stakes.lacking)

    def _is_astray(self, template: Template, stakes: Stakes, failed: Sequence[Atom]) -> bool:
        """Whether it is one of a shipped rule's many inner ways, and would lead nowhere even if it held."""
        causes = [template.clause.relation, *(each.relation for each in failed if not each.negated)]
        return self._is_inner(template, stakes) and bool(self._besides(stakes, causes))

    def _is_inner(self, template: Template, stakes: Stakes) -> bool:
        return bool(stakes.depth) and self._explainer.is_shipped(template.clause.relation)

    def _unmet(
        self, proof: Proof, instance: Instance, test: Condition, met: Sequence[Step], stakes: Stakes
    ) -> Step:
        """A shipped rule's variables mean nothing to its reader, and its sentence says what its tests ask."""
        clause, explainer = instance.template.clause, self._explainer
        suffices = not self._besides(stakes, [clause.relation])
        if not explainer.is_shipped(clause.relation):
            return proof.test(instance, test, holds=False).model_copy(update={"suffices": suffices})
        sentence = explainer.clause_sentence(clause) or explainer.rulebook.sentence(clause.relation) or "more"
        spans = (each.span for each in met if each.span and each.kind != "absent")
        span = None if is_statement(core(sentence)) else max(spans, key=_size, default=None)
        demand = asked_for(as_clause(without_markup(sentence)))
        return Step(
            kind="failed",
            holds=False,
            english=f"{quote(span.text) if span else 'The text'} falls short, as the rule asks {demand}.",
            datalog=" ".join(test.place.text.split()),
            span=span,
            location=located(test.place),
            suffices=suffices and not is_place(core(sentence)),  # That would be one that only counts tokens.
        )

    def _failure(self, proof: Proof, instance: Instance, atom: Atom, met: int, stakes: Stakes) -> Step:
        relation, pattern, template = atom.relation, instance.pattern(atom), instance.template
        about = proof.about(relation, pattern, "not " * atom.negated)
        about |= {"kind": "failed", "holds": False, "location": located(atom.place)}
        meaning = proof.sought(relation, pattern)
        if atom.negated:
            rows = ((relation, row) for row in self._known_rows(atom) if matches(pattern, row))
            return self._ruled_out(next(rows, None), meaning, template, stakes, about)
        positions = self._explainer.positions
        near = near_miss(instance, met, self._known_rows(atom), positions, self._words)
        if near and not self._is_inner(template, stakes):
            return _near(near, meaning, about)
        anchor = self._anchor(instance, template.body[:met], atom)
        spot = Spot("near", anchor) if anchor else proof.spot(instance, atom)
        about["span"] = spot.span
        if (
            spot.side == "after" and spot.span
        ):  # What a reader can change is the word that stands in its place.
            about["span"] = self._words.at(pattern[positions[relation][0]])
        return self._missing(instance, [atom], spot, meaning, stakes, about)

    def _ruled_out(
        self, obstacle: Claim | None, meaning: str, template: Template, stakes: Stakes, about: dict[str, Any]
    ) -> Step:
        """By the words that give the row which must not be there, and the sentence of the clause that gives it."""
        span, children = about.pop("span"), (self._why(*obstacle),) if obstacle else ()
        for proof in children:
            has_words = len(self._explainer.positions[proof.relation or ""]) == 2
            span = (proof.span if has_words else _words_behind(proof)) or span
            meaning = proof.english if proof.kind == "rule" and not is_a_match(proof) else meaning
        return Step(
            english=f"Ruled out by {quote(span.text) if span else 'the text as a whole'}: {as_clause(meaning)}.",
            span=span,
            children=tuple(as_plumbing(each) for each in children if each.children),  # Its sentence is said.
            suffices=not self._besides(stakes, [template.clause.relation]),
            **about,
        )

    def _anchor(self, instance: Instance, met: Sequence[Condition], atom: Atom) -> Span | None:
        """The words that were found, if the atom was tried at many places near them, of which none is the one."""
        explainer = self._explainer
        places = {str(atom.args[column]) for column in explainer.positions[atom.relation]}
        atoms = [each for each in met if isinstance(each, Atom) and not each.negated]
        found = [each for each in atoms if explainer.covers_words(each.relation)]
        loose = {each.var.name for each in met if isinstance(each, Binding) and each.each}
        loose.update(
            str(arg) for each in atoms if len(explainer.positions[each.relation]) == 2 for arg in each.args
        )
        loose.difference_update(str(arg) for each in found for arg in each.args)
        if not (found and places & loose):
            return None
        return self._words.covered(instance.pattern(found[0]), explainer.positions[found[0].relation])

    def _missing(
        self,
        instance: Instance,
        atoms: Sequence[Atom],
        spot: Spot,
        meaning: str,
        stakes: Stakes,
        about: dict[str, Any],
    ) -> Step:
        """That there is no row of any of `atoms`: why their rules have none, or else words that would give one."""
        attempts: list[Step] = []
        for atom in atoms:
            besides = self._besides(stakes, [atom.relation]) + (
                spot.side != "text"
            )  # A place is one more need.
            is_new = besides < self._opened.get(atom.relation, besides + 1)
            if is_new and stakes.depth < MAX_DEPTH and self._is_worth_opening(instance, atom):
                self._opened[atom.relation] = besides
                deeper = stakes._replace(depth=stakes.depth + 2)
                attempts += (self.attempt(each, None, deeper) for each in self._templates[atom.relation])
        if len(attempts) == 1:  # With one clause there is nothing to tell apart.
            attempts = list(attempts[0].children)
        samples = () if attempts else self._explainer.samples(*atoms)
        is_a_count = any(
            self._program.rules[a.relation][0].aggregated for a in atoms if a.relation in self._opened
        )
        if is_a_count and len(attempts) == 1:  # What is missing is the things to count.
            return attempts[0]
        is_opened = any(atom.relation in self._opened for atom in atoms)
        meaning = (
            gist(meaning) if is_opened and spot.side == "text" else meaning
        )  # The details are in its clauses.
        thing = as_thing(core(meaning)) if is_statement(core(meaning)) else as_clause(meaning)
        about |= {"english": f"{f'Missing {spot.phrase}'.strip()}: {thing}.", "suffices": stakes.alone}
        return Step(samples=samples, children=tuple(attempts), **about)

    def _shortfall(self, instance: Instance, atom: Atom, stakes: Stakes) -> list[Step]:
        """For a pattern that matches nowhere: the words that fit its first pieces, and the piece that stops it."""
        explainer = self._explainer
        if atom.negated or not isinstance(origin := explainer.origin(atom.relation), FromPattern):
            return []
        pattern, start = origin.pattern, instance.pattern(atom)[0]
        start = start if type(start) is int else None
        if not (shortfall := explainer.pattern_prober(pattern).run(self._facts, self._database, start)):
            return []
        (pieces, piece, slack), ends, rest = shortfall
        needed = [_openers(pattern, each) for each in rest]
        stakes = stakes.needing(
            bool(rest), (each[0] for each in needed if each and all(map(self._has_no_rows, each)))
        )
        meaning, template = explainer.piece_meaning(pattern, piece), instance.template
        about: dict[str, Any] = {"kind": "failed", "holds": False, "relation": atom.relation}
        about |= {"datalog": piece.place.text, "location": located(piece.place)}
        atoms = _openers(pattern, piece)
        if not ends or not (words := self._words.between(*ends)):
            spot = Spot("text") if start is None else denials.at(start, self._words)
            return [self._missing(instance, atoms, spot, meaning, stakes, about | {"span": spot.span})]
        taken = [
            e for e in pieces if e is not piece and (isinstance(e, Perhaps) or not pattern.may_be_empty(e))
        ]
        is_one = len(taken) == 1 and isinstance(taken[0], Leaf)
        english = (
            explainer.piece_meaning(pattern, taken[0]) if is_one else "these words fit the start of a pattern"
        )
        fit = [Step(kind="rule", holds=True, english=as_sentence(english), span=words)]
        is_leading = piece is not pieces[-1]
        is_inner = self._is_inner(template, stakes)
        if self._is_astray(template, stakes, atoms) or (
            is_inner and is_leading and not isinstance(piece, Absent)
        ):
            fit = []
        if isinstance(piece, Absent):
            position, denied = (
                ends[0] if is_leading else ends[1],
                [pattern.readings[each] for each in leaves(piece)],
            )
            is_behind = piece.behind and all(each.takes_tokens for each in denied)
            about["span"] = (denials.word_to if is_behind else denials.word_from)(position, self._words)
            about["datalog"] = f"not {piece.place.text[1:]}"
            rows = (
                (each, row) for each in _openers(pattern, piece.parts[0]) for row in self._known_rows(each)
            )
            there = ((each.relation, row) for each, row in rows if _ends(each, row)[is_behind] == position)
            return [*fit, self._ruled_out(next(there, None), meaning, template, stakes, about)]
        later = (_ends(each, row) for each in atoms for row in self._known_rows(each))
        if not is_inner and (near := near_piece(ends, slack, later, self._words)):
            return [*fit, _near(near, meaning, about)]
        about["span"] = words if is_leading else self._words.at(ends[1])
        spot = Spot("soon after" if slack else "at" if is_leading else "after", words)
        return [*fit, self._missing(instance, atoms, spot, meaning, stakes, about)]

    def _has_no_rows(self, atom: Atom) -> bool:
        is_stored = atom.relation in self._program.inputs and self._program.inputs[atom.relation].stored
        is_known = not (
            self._glance or is_stored or is_bookkeeping(atom.relation)
        )  # The calendar is made on demand.
        return is_known and next(iter(self._known_rows(atom)), None) is None

    def _is_worth_opening(self, instance: Instance, atom: Atom) -> bool:
        """Not a rule that only renames keyword classes, nor the inside of what ucwm ships for anyone to read."""
        relation, rulebook = atom.relation, self._explainer.rulebook
        if (
            self._glance
            or relation not in self._program.rules
            or self._explainer.origin(relation)
            or self._rows(relation)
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

    def _known_rows(self, atom: Atom) -> Iterable[Row]:
        """Those that are at hand. In a long document, finding one is not worth a run of its own."""
        if self._glance or (
            atom.relation in self._program.inputs and self._program.inputs[atom.relation].stored
        ):
            return ()
        if atom.relation in self._program.rules:
            return self._rows(atom.relation)
        selector = self._program.selector(atom)
        key = () if selector == atom.relation else (key_of(atom),)
        return ((*key, *row) for row in self._facts.rows(selector))


def _near(near: NearMiss, meaning: str, about: dict[str, Any]) -> Step:
    english = f"Near miss: {quote(near.span.text)} ({core(meaning)}) {near.fault}."
    about["span"] = near.span
    return Step(english=english, **about)


def _words_behind(proof: Step) -> Span | None:
    """For a row that has only a position: the words there that give it, such as the whole of an idiom."""
    spans = (each.span for each in proof.children if each.span and each.kind in ("rule", "fact"))
    there = (
        s for s in spans if proof.span and s.start <= proof.span.start < s.end and len(s.text.split()) <= 8
    )
    return max(there, key=_size, default=proof.span)


def _size(span: Span) -> int:
    return span.end - span.start


def _openers(pattern: LinkedPattern, piece: Piece) -> list[Atom]:
    """The atoms of which any one is a match of `piece`."""
    if isinstance(piece, Either | Repeat | Spanned):
        return [atom for part in piece.parts for atom in _openers(pattern, part)]
    return [pattern.readings[piece].atom] if isinstance(piece, Leaf) else []


def _ends(atom: Atom, row: Row) -> tuple[int, int]:
    """The span of a row of a piece's atom, which is empty if the piece only tests a position."""
    values = dict(zip(map(str, atom.args), row, strict=True))
    return values[START], values.get(END, values[START])
