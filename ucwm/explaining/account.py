"""What the rules of any pack made of one document: why a row holds, and why none does."""

from collections.abc import Sequence
from functools import cached_property

from ucwm.datalog.database import Database
from ucwm.datalog.facts import Facts
from ucwm.datalog.on_demand import OnDemand
from ucwm.datalog.proofs import Derivations, Instance, Template
from ucwm.datalog.syntax import Row
from ucwm.explaining.explainer import Explainer
from ucwm.explaining.proving import Proof
from ucwm.explaining.shortening import proved_once
from ucwm.explaining.steps import Step
from ucwm.explaining.why_not import WhyNot
from ucwm.rules.positions import Words

_LONG_TOKENS = 1500


class Account:
    """What the rules made of one document. Of a long one, only what is asked for is worked out."""

    def __init__(self, explainer: Explainer, facts: Facts, words: Words, database: Database | None) -> None:
        self._explainer, self._prover = explainer, explainer.prover
        self._facts, self.words, self._database = facts, words, database
        self.is_long = len(words) > _LONG_TOKENS
        self._why_not = WhyNot(
            explainer, facts, words, database, self.rows, self.why, _LONG_TOKENS * self.is_long
        )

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

    def attempt(self, template: Template, english: str | None = None) -> Step:
        """As `why_not`, for one clause. If the clause holds after all, so does the step."""
        return self._why_not.attempt(template, english)
