"""What a file found in a text, what it vetoed, and what it lacked."""

from collections.abc import Callable, Iterable
from functools import cached_property

from ucwm.datalog.proofs import Template
from ucwm.datalog.syntax import ENTRY, Row
from ucwm.explaining.account import Account
from ucwm.explaining.shortening import merged, nearest
from ucwm.explaining.steps import Step, without_markup
from ucwm.rules.pairs import RulePair
from ucwm.rules.signature import VETO
from ucwm.rules.stated import stated_values

_MAX_VETOES = 3


class Evidence:
    def __init__(self, pair: RulePair, account: Account, vetoed: str, at: int = 1) -> None:
        """`vetoed` is the linked name of that shared rule. A row's strength stands just before `from`, at `at`."""
        self.pair, self.account, self._range = pair, account, slice(at, at + 2)
        self.heads = account.heads(pair.linked())
        self._vetoed = {row[1:] for row in account.rows(vetoed)} if VETO.own in pair.script.rules else set()
        self._rows = sorted(
            account.rows(pair.linked()), key=lambda row: (-abs(row[at - 1]), row[at] - row[at + 1], row[at])
        )
        self.counted = [row for row in self._rows if row[self._range] not in self._vetoed]
        """The best comes first: the strongest, then the widest, and then the earliest."""

    @cached_property
    def tiers(self) -> dict[Template, list[float]]:
        """The confidences that each clause of `?` states, highest first."""
        script = self.pair.script
        written = (clause for clause in script.rules[ENTRY] if clause.rows is None)
        return {
            template: stated_values(script, ENTRY, clause).values
            for template, clause in zip(self.account.templates(self.pair.linked()), written, strict=True)
        }

    def vetoes(self, worth: Callable[[Row], str], above: float | None = None) -> tuple[list[Step], int]:
        """The best of what was vetoed, and how much more there is. `worth` says what a row would have done."""
        rows = [r for r in self._rows if r[self._range] in self._vetoed and (above is None or r[0] > above)]
        best = {row[self._range]: row for row in reversed(rows)}
        vetoed = [row for row in rows if best[row[self._range]] is row]
        shown = (not self.counted) if self.account.is_long else _MAX_VETOES
        return [self._veto(row, worth(row)) for row in vetoed[:shown]], len(vetoed[shown:])

    def failures(self, by_tier: bool = True) -> list[Step]:
        """How far each clause that does not hold came: from the lowest tier up, or else as they are written."""
        tiers = {each: values[-1:] * by_tier for each, values in self.tiers.items() if each not in self.heads}
        return merged(self.attempt(each, *tiers[each]) for each in sorted(tiers, key=tiers.__getitem__))

    def attempt(self, template: Template, tier: float | None = None) -> Step:
        sentence = self.pair.clause_sentence(ENTRY, template.clause.place)
        sentence = without_markup(sentence or (tier is not None and self.pair.translation.tier(tier)) or "")
        if tier is not None:
            sentence = f"For a confidence of {tier:.2f}{': ' if sentence else '.'}{sentence}"
        step = self.account.attempt(template, sentence)
        return step.model_copy(update={"children": tuple(nearest(step.children))})

    def proofs(self, rows: Iterable[Row]) -> list[Step]:
        return [self.account.why(self.pair.linked(), row) for row in rows]

    def _veto(self, row: Row, worth: str) -> Step:
        (start, end), relation = row[self._range], self.pair.linked(VETO.own)
        veto = next(each for each in self.account.rows(relation) if each[0] <= start and end <= each[1])
        return Step(
            kind="note",
            holds=False,
            english=f"would {worth}, but an exception rules it out.",
            span=self.account.words.between(start, end),
            children=(self.account.why(relation, veto),),
        )
