"""What differs between two versions of a gate, and which of those differences bear on a text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from ucwm.datalog.program import Program, qualified
from ucwm.datalog.query import Query
from ucwm.datalog.syntax import Clause
from ucwm.evaluation.clauses import GateClauses, location, one_line
from ucwm.gates.engine import Engine
from ucwm.text.facts import TextFacts
from ucwm.text.spans import to_spans

_LAYER = re.compile(r"(?<=\w)\+\d+(?=\.)")  # A library's namespace says which folder it came from.
_PROBE = qualified("diff#", "probe")


class Cause(BaseModel, frozen=True):
    """A clause or a keyword. "added" and "removed" are changes; "fires" and "fired" say what they reach."""

    kind: Literal["added", "removed", "fires", "fired"]
    place: str | None
    what: str


class GateChanges:
    def __init__(self, old: Engine, new: Engine, gate_id: str) -> None:
        self._old, self._new = _Version(old, gate_id), _Version(new, gate_id)

    def causes(self, text: str) -> list[Cause]:
        old, new = self._old, self._new
        changed = []
        if old.program.rules and new.program.rules:
            changed = [*old.lacking_in(new, text, "removed"), *new.lacking_in(old, text, "added")]
        named = {cause.place for cause in changed}
        firing = [*old.firing(text, "fired"), *new.firing(text, "fires")]
        return list(dict.fromkeys([*changed, *(cause for cause in firing if cause.place not in named)]))


class _Version:
    """A gate and all the rules that it reads. Empty if the engine has no such gate."""

    def __init__(self, engine: Engine, gate_id: str) -> None:
        self._engine, self._gate_id = engine, gate_id
        self.program = Program({})
        if gate_id in engine.gate_ids:
            program, namespace = engine._gates.alone([gate_id])
            self.program = program.needed_by([qualified(namespace, "signal")])
        self._queries: dict[Clause | str, Query] = {}

    def firing(self, text: str, kind: Literal["fires", "fired"]) -> list[Cause]:
        places = self._entries.fired([text])[0] if self.program.rules else []
        return [Cause(kind=kind, place=location(place), what=one_line(place)) for place in places]

    def lacking_in(self, other: "_Version", text: str, kind: Literal["added", "removed"]) -> Iterator[Cause]:
        """The keywords and clauses that find something in `text` here, and do not in `other`."""
        mine, theirs = self._facts(text), other._facts(text)
        offsets = mine.offsets(0)
        for selector in sorted(self._keywords & other._keywords):
            for *_, start, end in sorted(set(mine.rows(selector)) - set(theirs.rows(selector))):
                words = to_spans([[start, end]], text, offsets, 0)[0].text
                yield Cause(
                    kind=kind, place=None, what=f"keyword {words!r} of `{selector.partition(':')[2]}`"
                )
        for wording, clause in self._clauses.items():
            if wording not in other._clauses and self._rows(clause, mine) - other._rows(
                clause.relation, theirs
            ):
                yield Cause(kind=kind, place=location(clause.place), what=one_line(clause.place))

    def _facts(self, text: str) -> TextFacts:
        return self._engine._reader.read(text, None)

    def _rows(self, source: Clause | str, facts: TextFacts) -> set[str]:
        """What one clause derives, or a whole rule."""
        if source not in self._queries:
            if isinstance(source, Clause):
                rules = {**self.program.rules, _PROBE: [replace(source, relation=_PROBE)]}
                self._queries[source] = Query(Program(self.program.inputs, rules), [_PROBE])
            elif source in self.program.rules:
                self._queries[source] = Query(self.program, [source])
            else:
                return set()
        return set(map(repr, self._queries[source].run(facts)[0]))

    @cached_property
    def _entries(self) -> GateClauses:
        return GateClauses(self._engine, self._gate_id)

    @cached_property
    def _clauses(self) -> dict[str, Clause]:
        """By wording. Those in a namespace with `#` are the linker's, and nobody's edit."""
        written = (clause for clause in self.program.clauses if "#" not in clause.relation)
        return {_LAYER.sub("", str(clause)): clause for clause in written}

    @cached_property
    def _keywords(self) -> set[str]:
        return {selector for selector in self.program.selectors() if selector.startswith("keyword:")}
