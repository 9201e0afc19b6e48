"""What a file whose head starts `confidence, from, to` found in a text, what it vetoed, and what it lacked."""

from functools import cached_property

from ucwm.datalog.proofs import Template
from ucwm.datalog.syntax import ENTRY
from ucwm.rules.explaining import Account
from ucwm.rules.rulebook import RulePair
from ucwm.rules.signature import VETO
from ucwm.rules.stated import stated_values
from ucwm.rules.steps import Step

_MAX_VETOES = 3


class Evidence:
    def __init__(self, pair: RulePair, account: Account, vetoed: str) -> None:
        """`vetoed` is the linked name of that shared rule."""
        self.pair, self.account = pair, account
        derived = account.derivations
        self._vetoes = {e.head[1:]: (e.values["start"], e.values["end"]) for e in derived.instances[vetoed]}
        self._rows = sorted(derived.rows(pair.linked()), key=lambda row: (-row[0], row[1] - row[2], row[1]))
        self.counted = [row for row in self._rows if row[1:3] not in self._vetoes]
        """The best comes first: the most confident, then the widest, and then the earliest."""

    @cached_property
    def tiers(self) -> dict[Template, list[float]]:
        """The confidences that each clause of `?` states, highest first."""
        script = self.pair.script
        written = (clause for clause in script.rules[ENTRY] if clause.rows is None)
        return {
            template: stated_values(script, ENTRY, clause).values
            for template, clause in zip(self.account.templates(self.pair.linked()), written, strict=True)
        }

    def vetoes(self, above: float = -1) -> tuple[list[Step], int]:
        """The best of what was vetoed, and how much more there is."""
        best = {row[1:3]: row for row in reversed(self._rows) if row[1:3] in self._vetoes and row[0] > above}
        vetoed = [row for row in self._rows if best.get(row[1:3]) is row]
        steps = [
            Step(
                kind="note",
                holds=False,
                english=f"would give {row[0]:.2f}, but a veto rules it out.",
                span=self.account.words.between(*row[1:3]),
                children=(self.account.why(self.pair.linked(VETO.own), self._vetoes[row[1:3]]),),
            )
            for row in vetoed[:_MAX_VETOES]
        ]
        return steps, len(vetoed) - len(steps)

    def failures(self) -> list[Step]:
        """How far each clause that does not hold came, from the lowest tier up."""
        ranked = sorted(self.tiers, key=lambda template: self.tiers[template][-1:])
        attempts = (self.attempt(template, *self.tiers[template][-1:]) for template in ranked)
        return [step for step in attempts if not step.holds]

    def attempt(self, template: Template, tier: float | None = None) -> Step:
        english = (
            None if tier is None else f"For {tier:.2f}: {self.pair.translation.tier(tier) or ''}".strip()
        )
        return self.account.attempt(template, english)
