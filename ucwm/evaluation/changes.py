"""What differs between two versions of a rule, and which of those differences bear on a text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel

from ucwm.classify.explanation import Vote
from ucwm.classify.job import ClassifyJob
from ucwm.datalog.program import Program, qualified
from ucwm.datalog.query import Query
from ucwm.datalog.syntax import Clause
from ucwm.engine import Engine
from ucwm.evaluation.clauses import GateClauses, location, one_line
from ucwm.evaluation.scoring import CLASSIFY, GATES, Subject, subjects
from ucwm.jobs.runtime import runtime_of
from ucwm.rules.documents import Document
from ucwm.rules.ruleset import Reading

_LAYER = re.compile(r"(?<=\w)\+\d+(?=\.)")  # A library's namespace says which folder it came from.
_PROBE = qualified("diff#", "probe")
_MAX_VOTES = 4


class Cause(BaseModel, frozen=True):
    """A clause, a keyword or a weight. "added" and "removed" are changes; "fires" and "fired" say what they reach."""

    kind: Literal["added", "removed", "fires", "fired"]
    place: str | None
    what: str


class Changes:
    def __init__(self, old: Engine, new: Engine, subject: Subject) -> None:
        self._old, self._new = _Version(old, subject), _Version(new, subject)

    def causes(self, text: str, answers: tuple[Any, Any]) -> list[Cause]:
        old, new = self._old, self._new
        changed = []
        if old.program.rules and new.program.rules:
            changed = [*old.lacking_in(new, text, "removed"), *new.lacking_in(old, text, "added")]
            before, after = old.votes(text, answers), new.votes(text, answers)
            changed += [_vote("removed", each) for each in before if each not in after][:_MAX_VOTES]
            changed += [_vote("added", each) for each in after if each not in before][:_MAX_VOTES]
        named = {cause.place for cause in changed}
        firing = [*old.firing(text, "fired"), *new.firing(text, "fires")]
        return list(dict.fromkeys([*changed, *(cause for cause in firing if cause.place not in named)]))


def _vote(kind: Literal["added", "removed"], vote: Vote) -> Cause:
    words = f" on {vote.span.text!r}" if vote.span else ""
    return Cause(kind=kind, place=None, what=f"weight {vote.weight:+g} for {vote.label}{words}")


class _Version:
    """A rule and all that it reads. Empty if the engine has no such rule."""

    def __init__(self, engine: Engine, subject: Subject) -> None:
        self._runtime, (self._pack, self._name) = runtime_of(engine), subject
        self.program = Program({})
        if subject in subjects(engine):
            self._rules = self._runtime.rule("/".join(subject))
            self.program = self._rules.program.needed_by(self._rules.query.outputs)
        self._queries: dict[Clause | str, Query] = {}

    def firing(self, text: str, kind: Literal["fires", "fired"]) -> list[Cause]:
        places = self._entries.fired([text])[0] if self.program.rules and self._pack == GATES else []
        return [Cause(kind=kind, place=location(place), what=one_line(place)) for place in places]

    def votes(self, text: str, labels: tuple[Any, Any]) -> list[Vote]:
        votes = (
            ClassifyJob(self._name).why(self._runtime, {"text": text}).votes if self._pack == CLASSIFY else ()
        )
        return [each for each in votes if each.label in labels]

    def lacking_in(self, other: "_Version", text: str, kind: Literal["added", "removed"]) -> Iterator[Cause]:
        """The keywords and clauses that find something in `text` here, and do not in `other`."""
        mine, theirs = self._read(text), other._read(text)
        for selector in sorted(self._keywords & other._keywords) if self._pack != CLASSIFY else ():
            found = [{row[-2:] for row in each.facts.rows(selector)} for each in (mine, theirs)]
            for span in mine.words[0].spans(sorted(found[0] - found[1])):
                yield Cause(
                    kind=kind, place=None, what=f"keyword {span.text!r} of `{selector.partition(':')[2]}`"
                )
        for wording, clause in self._clauses.items():
            if wording not in other._clauses and self._rows(clause, mine) - other._rows(
                clause.relation, theirs
            ):
                yield Cause(kind=kind, place=location(clause.place), what=one_line(clause.place))

    def _read(self, text: str) -> Reading[Document]:
        return self._rules.read([self._runtime.document(text)])

    def _rows(self, source: Clause | str, reading: Reading[Document]) -> set[str]:
        """What one clause derives, or a whole rule."""
        if source not in self._queries:
            if isinstance(source, Clause):
                rules = {**self.program.rules, _PROBE: [replace(source, relation=_PROBE)]}
                self._queries[source] = Query(Program(self.program.inputs, rules), [_PROBE])
            elif source in self.program.rules:
                self._queries[source] = Query(self.program, [source])
            else:
                return set()
        return set(map(repr, self._queries[source].run(reading.facts, reading.database)[0]))

    @cached_property
    def _entries(self) -> GateClauses:
        return GateClauses(self._runtime, self._name)

    @cached_property
    def _clauses(self) -> dict[str, Clause]:
        """By wording. Those in a namespace with `#` are the linker's, and nobody's edit."""
        written = (clause for clause in self.program.clauses if "#" not in clause.relation)
        return {_LAYER.sub("", str(clause)): clause for clause in written}

    @cached_property
    def _keywords(self) -> set[str]:
        return {
            selector for selector in self.program.selectors() if selector.startswith(("keyword:", "mention:"))
        }
