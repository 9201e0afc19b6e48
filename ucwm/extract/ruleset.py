"""The extractors: their head, and how their rows become records."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from heapq import nsmallest
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict

from ucwm.datalog.syntax import ENTRY
from ucwm.diagnostics import Diagnostic
from ucwm.explaining.account import Account
from ucwm.explaining.briefs import because, brief, grounds, lack, ruled_out
from ucwm.explaining.conditions import stated
from ucwm.explaining.evidence import Evidence
from ucwm.explaining.phrases import core, is_statement, listed
from ucwm.explaining.ruleset import TextRules
from ucwm.explaining.steps import Explained, Step, quote
from ucwm.extract.scorecard import Scorecard, is_scorecard
from ucwm.rules.documents import Document
from ucwm.rules.pairs import RulePair
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Rows, drained
from ucwm.rules.signature import CONFIDENCE, FIELDS, FROM, TO, VETO, Gathered, Pairs, Signature
from ucwm.rules.stated import stated_values
from ucwm.text.highlighting import Findings, Highlighted, Mark, on_text, values_note
from ucwm.text.spans import Span, trusted, unspanned

SENSITIVE = "sensitive"
VERBATIM = "verbatim"
_MAX_PROOFS = 5

Layout: TypeAlias = dict[str, tuple[int, ...]]
"""For each field, which of an extractor's own columns hold it: one for a value, two for a span, and none for
the record's own words, which `verbatim[field] <- [['value']];` declares."""


class Extraction(Highlighted, BaseModel):
    """One record that an extractor found. A field is a value, a `Span` or None."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    kind: str
    span: Span
    confidence: float
    fields: dict[str, Any]

    def _marks(self) -> list[Mark]:
        return [Mark(self.kind, [self.span], values_note(self.fields))]

    def __repr__(self) -> str:
        fields = (f"{name}={unspanned(v)!r}" for name, v in self.fields.items())
        return f"<{' '.join([self.kind, repr(self.span.text), *fields])}>"

    __str__ = __repr__


class ExtractionExplanation(Explained):
    """The tree's children are the proofs of the first records, the vetoes and, with no record, each clause's lack."""

    records: tuple[Extraction, ...]


def layout(pair: RulePair) -> Layout:
    names = Extractors.signature.columns_of(pair)[3:]
    fields: Layout = {}
    for index, name in enumerate(names):
        stem, _, end = name.rpartition("_")
        if end not in ("from", "to") or f"{stem}_from" not in names or f"{stem}_to" not in names:
            fields[name] = (index,)
        else:
            fields[stem] = names.index(f"{stem}_from"), names.index(f"{stem}_to")
    return fields | {name: () for name in _declared(pair, VERBATIM) if isinstance(name, str)}


def is_sensitive(pair: RulePair) -> bool:
    """Whether it declares `sensitive[flag] <- [[true]];`. A rule of that name that reads facts is a helper."""
    return any(value is True for value in _declared(pair, SENSITIVE))


def _declared(pair: RulePair, rule: str) -> list[object]:
    if any(atom for clause in pair.script.rules.get(rule, ()) for atom in clause.atoms):
        return []
    return [each.value for each in stated_values(pair.script, rule).constants]


def _check_fields(pairs: Pairs, pair: RulePair) -> Iterator[Diagnostic]:
    """Fields are named by the first clause, so the others must not say something else."""
    if ENTRY not in pair.script.rules:
        return
    first, *others = pair.script.rules[ENTRY]
    names = [column.var.name for column in first.columns[3:]]
    if sum(map(len, layout(pair).values())) != len(names):
        advice = "give each field a name of its own; `X_from, X_to` is the one field `X`"
        yield Diagnostic("wrong-head", "two fields have one name", first.head_place, advice)
    for clause in others:
        theirs = [column.var.name for column in clause.columns[3:]]
        if any(name in names and names.index(name) != at for at, name in enumerate(theirs)):
            message = "this clause has its fields in another order"
            yield Diagnostic("wrong-head", message, clause.head_place, f"write `{first.head}`")


class Extractors(TextRules[list[Extraction]]):
    signature = Signature(
        "extract",
        "extractor",
        head=(CONFIDENCE, FROM, TO),
        open=True,
        gathered=(
            Gathered("found", ("from", "to", FIELDS, "confidence")),
            Gathered("finding", ("from", "to", "confidence")),
            VETO,
        ),
        shared=("vetoes", "records"),
        needs_words=lambda pair: not is_sensitive(pair),  # To hide some is better than to hide none.
        extra_checks=_check_fields,
    )
    outputs = ("record",)
    proved = ("vetoed",)

    @cached_property
    def layouts(self) -> dict[str, Layout]:
        return {name: layout(pair) for name, pair in self.pairs.items()}

    def decode(self, rows: Rows, given: Document, words: Words) -> list[Extraction]:
        records = []
        for kind, start, end, values, confidence in drained(rows["record"]):
            if (span := self._span(kind, words, (start, end))) is None:
                raise self.bad_row(kind, f"a record must cover some words, and [{start}, {end}) covers none")
            fields = {
                name: self._field(kind, words, [values[i] for i in at]) if at else span.text
                for name, at in self.layouts[kind].items()
            }
            confidence = float(self.checked(kind, CONFIDENCE, confidence))
            records.append(
                trusted(Extraction, {"kind": kind, "span": span, "confidence": confidence, "fields": fields})
            )
        records.sort(key=lambda each: -each.span.end)  # Twice, since a pair for each would take more memory.
        records.sort(key=lambda each: each.span.start)
        return on_text(Findings(records), given.text)

    def describe(self, result: list[Extraction], account: Account) -> ExtractionExplanation:
        (pair,) = self.pairs.values()
        evidence = Evidence(pair, account, self.linked("vetoed"))
        best = [*{repr(row[1:]): row for row in reversed(evidence.counted)}.values()]
        shown = nsmallest(1 if account.is_long else _MAX_PROOFS, best, key=lambda row: (row[1], -row[2]))
        card = Scorecard(pair, account) if is_scorecard(pair) else None
        proofs = [(card and card.proof(row)) or evidence.proofs([row])[0] for row in shown]
        nearest = card.nearest() if card and not result else None
        failures = [] if result else [nearest] if nearest else evidence.failures(by_tier=False)
        vetoes, omitted = evidence.vetoes(lambda row: "be a record")
        count = f"{len(result):,} record{'s' * (len(result) > 1)}" if result else "nothing"
        english = f"{pair.name} finds {count}."
        if card and (best_step := next(iter(proofs), nearest)):
            cues = [quote(each.span.text) for each in best_step.children if each.holds and each.span]
            strongest = " and ".join([*dict.fromkeys(cues)][:3])
            summary = brief(because(best_step), f"So {english}", strongest and f"It rests on {strongest}.")
        elif result:
            below = () if ENTRY in pair.translation.sentences else proofs[0].children
            reason = because(proofs[0], next((each.english for each in below), None))
            summary = brief(reason, f"So {english}", _values(result[0], len(result)), grounds(proofs[0]))
        else:
            summary = brief(
                ruled_out(vetoes[0]) if vetoes else lack(failures, _sought(pair)), f"So {english}"
            )
        children, omitted = (*proofs, *vetoes, *failures), omitted + len(best) - len(shown)
        tree = Step(kind="result", holds=bool(result), english=english, children=children, omitted=omitted)
        return ExtractionExplanation(records=tuple(result), brief=summary, tree=tree)

    def answer(self, result: list[Extraction]) -> tuple[str, Sequence[Span]]:
        return f"it would find {'something' if result else 'nothing'}", [each.span for each in result]

    def _field(self, kind: str, words: Words, columns: Sequence[Any]) -> Any:
        return columns[0] if len(columns) == 1 else self._span(kind, words, columns)

    def _span(self, kind: str, words: Words, ends: Sequence[Any]) -> Span | None:
        return None if None in ends else next(iter(self.spans(kind, words, [ends])), None)


def _sought(pair: RulePair) -> str | None:
    """What its records are, if its translation names that."""
    sentence = pair.translation.sentences.get(ENTRY)
    return core(sentence.text) if sentence and not is_statement(core(sentence.text)) else None


def _values(record: Extraction, count: int) -> str:
    fields = [stated(name, unspanned(value)) for name, value in record.fields.items() if value is not None]
    fields += ["the value is unknown"] * (record.fields.get("value", 0) is None)
    return f"In {'the first' if count > 1 else 'it'}, {listed(fields)}." if fields else ""
