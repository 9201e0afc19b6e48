"""Derivations that are worked out only as they are asked for. A long text has too many to gather them all."""

from collections.abc import Sequence

from ucwm.datalog.database import Database
from ucwm.datalog.facts import Facts
from ucwm.datalog.proofs import Derivations, Instance, Prover, Template
from ucwm.datalog.syntax import Row


class OnDemand:
    """Answers as `Derivations` does, with a query for each new question. A proof may not be the lowest of all."""

    def __init__(self, prover: Prover, facts: Facts, database: Database | None = None) -> None:
        self.program = prover.program
        self._prover, self._facts, self._database = prover, facts, database
        self._heads: dict[str, dict[Template, list[Row]]] = {}
        self._rows: dict[str, list[Row]] = {}
        self._proofs: list[Derivations] = []

    def rows(self, relation: str) -> list[Row]:
        if relation not in self._rows and relation in self.program.rules:
            first = self.program.rules[relation][0]
            if first.aggregated or first.rows is not None:
                self._rows[relation] = self._prover.rows(relation, self._facts, self._database)
            else:
                found = self.heads(relation).values()
                self._rows[relation] = list(dict.fromkeys(row for rows in found for row in rows))
        return self._rows.get(relation, [])

    def heads(self, relation: str) -> dict[Template, list[Row]]:
        if relation not in self._heads:
            self._heads[relation] = self._prover.heads(relation, self._facts, self._database)
        return self._heads[relation]

    def support(self, relation: str, row: Row) -> Sequence[Instance] | None:
        return self._proof(relation, row).support(relation, row)

    def omitted(self, relation: str, row: Row) -> int:
        return self._proof(relation, row).omitted(relation, row)

    def _proof(self, relation: str, row: Row) -> Derivations:
        proof = next((each for each in self._proofs if each.holds(relation, row)), None)
        if proof is None:
            self._proofs.append(proof := self._prover.prove(relation, [row], self._facts, self._database))
        return proof
