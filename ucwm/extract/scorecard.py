"""The proof of a learnt extractor's record, as the list of its cues. In full, each cue would take five steps."""

from collections.abc import Iterator

from ucwm.datalog.syntax import Atom, Row
from ucwm.explaining.account import Account
from ucwm.explaining.steps import Step, quote
from ucwm.rules.pairs import RulePair

_COLUMNS = {
    "threshold": ["least"],
    "weighs": ["cue", "place", "label", "weight"],
    "found": ["cue", "from", "to"],
    "score": ["label", "from", "to", "weight"],
}
_MAX_CUES = 8
_PLACES = {
    "two before": "two tokens before",
    "before": "just before",
    "first": "at the start",
    "last": "at the end",
    "after": "just after",
    "two after": "two tokens after",
    "whole": "as a whole",
    "sentence": "in the sentence",
}


def is_scorecard(pair: RulePair) -> bool:
    """Whether the extractor has the rules that `ucwm learn` writes."""
    heads = {
        name: [each.var.name for each in first.columns] for name, (first, *_) in pair.script.rules.items()
    }
    return all(heads.get(name) == columns for name, columns in _COLUMNS.items())


class Scorecard:
    def __init__(self, pair: RulePair, account: Account) -> None:
        self._pair, self._account = pair, account
        self._threshold = min((least for (least,) in account.rows(pair.linked("threshold"))), default=0)
        self._scores = sorted(account.rows(pair.linked("score")), key=lambda row: (-row[3], repr(row)))

    def proof(self, record: Row) -> Step | None:
        """For a row of `?`, unless a clause of the user's own gave it."""
        _, start, end, *fields = record
        row = next((each for each in self._scores if [*each[:3]] == [*fields[:1], start, end]), None)
        if row is None or round(row[3] - self._threshold, 3) < 0:
            return None
        step = self._step(row, True, f"and the threshold is {self._threshold:g}.")
        rival = next(
            (each for each in self._scores if each is not row and each[1] < end and start < each[2]), None
        )
        if rival is None:
            return step
        english = f"The runner-up, {rival[0]}, scores {round(rival[3], 3):g}."
        note = Step(kind="note", holds=False, english=english, span=self._account.words.between(*rival[1:3]))
        return step.model_copy(update={"children": (*step.children, note)})

    def nearest(self) -> Step | None:
        """The words that score most, if that is too little."""
        if not self._scores or (short := round(self._threshold - self._scores[0][3], 3)) <= 0:
            return None
        return self._step(
            self._scores[0], False, f"which is {short:g} short of the threshold, {self._threshold:g}."
        )

    def _step(self, row: Row, holds: bool, verdict: str) -> Step:
        label, start, end, score = row
        cues = sorted(
            self._cues(self._pair.linked("score"), row), key=lambda each: (-abs(each[0]), each[1].english)
        )
        steps = [step for _, step in cues[:_MAX_CUES]]
        if rest := round(score - sum(weight for weight, _ in cues[:_MAX_CUES]), 3):
            steps.append(Step(kind="note", holds=rest > 0, english=f"{rest:+g} from weaker cues"))
        return Step(
            kind="aggregate",
            holds=holds,
            english=f"As {label} it scores {round(score, 3):g}, {verdict}",
            span=self._account.words.between(start, end),
            children=tuple(steps),
        )

    def _cues(self, relation: str, row: Row) -> Iterator[tuple[float, Step]]:
        """Each row of the table that the sum `row` rests on, with its weight."""
        linked = self._pair.linked
        for instance in self._account.support(relation, row):
            atoms = (each for each in instance.template.body if isinstance(each, Atom) and not each.negated)
            read = {atom.relation: instance.pattern(atom) for atom in atoms}
            if weighs := read.get(linked("weighs")):
                cue, place, _, weight = weighs
                span = self._account.words.between(*read.get(linked("found"), (None, None, None))[1:])
                named = "" if span and span.text.casefold() == cue else f", by the cue {quote(str(cue))}"
                where = (
                    f"for a length of {cue}" if place == "length" else _PLACES.get(place, str(place)) + named
                )
                yield (
                    weight,
                    Step(
                        kind="note", holds=weight > 0, english=f"{weight:+g} {where}", span=span, row=weighs
                    ),
                )
            for part in map(linked, ("opening", "closing", "inside", "whole", "topic", "length_weighs")):
                yield from self._cues(part, read[part]) if part in read else ()
