"""Which of a gate's clauses find evidence in a text.

Cozo answers that: the gate runs once for each clause of its `?`, with the others left out.
"""

from collections.abc import Iterator, Sequence

from ucwm.datalog.program import Program, qualified
from ucwm.datalog.query import Query
from ucwm.datalog.syntax import Clause
from ucwm.diagnostics import Place
from ucwm.gates.engine import Engine


class GateClauses:
    def __init__(self, engine: Engine, gate_id: str) -> None:
        self._reader = engine._reader
        program, namespace = engine._gates.alone([gate_id])
        entry = engine._gates.pairs[gate_id].linked()
        written: dict[Place, list[Clause]] = {}  # An `or` makes several clauses of one that was written.
        for clause in program.rules[entry]:
            written.setdefault(clause.place, []).append(clause)
        self.places = list(written)
        self._queries = [
            Query(
                Program(program.inputs, {**program.rules, entry: clauses}), [qualified(namespace, "signal")]
            )
            for clauses in written.values()
        ]

    def fired(self, texts: Sequence[str]) -> list[list[Place]]:
        """For each text, the clauses whose evidence no veto removed."""
        found: list[list[Place]] = [[] for _ in texts]
        for place, document in self._hits(texts):
            found[document].append(place)
        return found

    def _hits(self, texts: Sequence[str]) -> Iterator[tuple[Place, int]]:
        clauses = list(zip(self.places, self._queries, strict=True))
        if len(texts) > 1 and all(query.can_batch for query in self._queries):
            facts = self._reader.read_batch(texts)
            yield from ((place, row[0]) for place, query in clauses for row in query.run(facts)[0])
        else:
            for document, text in enumerate(texts):
                facts = self._reader.read(text, None)
                yield from ((place, document) for place, query in clauses if query.run(facts)[0])


def location(place: Place) -> str:
    return f"{place.source.path}:{place.line}"


def one_line(place: Place) -> str:
    return " ".join(place.text.split())
