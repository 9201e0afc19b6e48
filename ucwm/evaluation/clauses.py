"""Which of a gate's clauses find evidence in a text.

Cozo answers that: the gate runs once for each clause of its `?`, with the others left out.
"""

from collections.abc import Sequence

from ucwm.datalog.query import Query
from ucwm.datalog.syntax import Clause
from ucwm.diagnostics import Place
from ucwm.gates.ruleset import Gates
from ucwm.jobs.runtime import Runtime


class GateClauses:
    def __init__(self, runtime: Runtime, gate_id: str) -> None:
        self._runtime, self._gate = runtime, runtime.rules(Gates, [gate_id])
        program, entry = self._gate.program, self._gate.pairs[gate_id].linked()
        written: dict[Place, list[Clause]] = {}  # An `or` makes several clauses of one that was written.
        for clause in program.rules[entry]:
            written.setdefault(clause.place, []).append(clause)
        self.places = list(written)
        self._queries = [
            Query(program.with_rules({entry: clauses}), [self._gate.linked("signal")])
            for clauses in written.values()
        ]

    def fired(self, texts: Sequence[str]) -> list[list[Place]]:
        """For each text, the clauses whose evidence no veto removed."""
        if len(texts) != 1 and not (texts and all(query.can_batch for query in self._queries)):
            return [self.fired([text])[0] for text in texts]
        reading = self._gate.read([self._runtime.document(text) for text in texts])
        found: list[list[Place]] = [[] for _ in texts]
        for place, query in zip(self.places, self._queries, strict=True):
            for row in query.run(reading.facts, reading.database)[0]:
                found[row[0] if len(texts) > 1 else 0].append(place)
        return found


def location(place: Place) -> str:
    return f"{place.source.path}:{place.line}"


def one_line(place: Place) -> str:
    return " ".join(place.text.split())
