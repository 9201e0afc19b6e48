"""The ordered table of screening rules: its head, and how its rows become a decision."""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from ucwm.datalog.program import unqualified
from ucwm.datalog.syntax import Const, Row
from ucwm.diagnostics import Diagnostic, did_you_mean
from ucwm.explaining.account import Account
from ucwm.explaining.ruleset import TextRules
from ucwm.rules.documents import Document
from ucwm.rules.glue import Constants
from ucwm.rules.pairs import ENGINE, REFERENCE_LANGUAGE, RulePair
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Rows
from ucwm.rules.signature import FROM, TO, Column, Gathered, Pairs, Signature, share
from ucwm.rules.text_ruleset import TextLinker
from ucwm.screening import facts
from ucwm.screening.audit import Auditor
from ucwm.screening.conversation import EarlierSignals
from ucwm.screening.declarations import Declared, check_declarations, declared
from ucwm.screening.explanation import ScreeningExplanation, explanation, outcome_of, ruling
from ucwm.screening.lookout import Lookout
from ucwm.screening.notes import NotePassage
from ucwm.screening.replies import Replies
from ucwm.screening.results import SELF_HARM, AuditRecord, Outcome, Screening, Trace
from ucwm.text.facts import FactReader, TextFacts
from ucwm.text.spans import Span

DECISIONS = ("BLOCK", "ANSWER", "FORWARD", "PASS")

_HEAD = (
    Column("decision", DECISIONS.__contains__, f"one of {', '.join(map(repr, DECISIONS))}"),
    Column("category", lambda value: value is None or isinstance(value, str), "a string or null"),
    share("severity"),
    FROM,
    TO,
)
_TARGET = Column("target", lambda value: isinstance(value, str), "a string")


@dataclass(slots=True)
class Request(Document):
    turns: Sequence[tuple[int, str, str]] = ()
    """`(turns ago, role, text)`"""
    passage: NotePassage | None = None
    audit_reason: str = ""


class Policy(NamedTuple):
    """All that decides a result besides the rules."""

    notes: Mapping[str, str]
    replies: Replies
    fallback: str = "BLOCK"
    """The decision if no rule makes one."""
    guards: Collection[str] = (SELF_HARM,)
    report_only: Collection[str] = ()
    always_reads_twice: bool = False
    """English needs no second reading, but with one its examples test the clauses that other languages rely on."""


def _check(pairs: Pairs, pair: RulePair) -> Iterator[Diagnostic]:
    yield from check_declarations(pair)
    for atom in (atom for clause in pair.script.clauses for atom in clause.atoms):
        match atom.relation, atom.args:
            case facts.EARLIER_SIGNAL, (_, _, Const(value=gate) as named, _) if gate not in pairs["gates"]:
                advice = did_you_mean(str(gate), pairs["gates"], 0)
                yield Diagnostic("unknown-gate", f"unknown gate `{gate}`", named.place, advice)


class Matrix(TextRules[Screening]):
    signature = Signature(
        "screening",
        "rule",
        head=_HEAD,
        gathered=(
            Gathered("finding", tuple(each.name for each in _HEAD)),
            Gathered("target", ("name",), "target"),
        ),
        shared=("order", "enforcement"),
        inputs=facts.INPUTS,
        extra_checks=_check,
        needs_words=lambda pair: pair.name != "UG-006",  # Its words are those of the notes.
    )
    outputs = ("finding", "outcome", "winner", "destination", "ruling", "needs_human_help")
    proved = ("threatened", "needs_human_help")

    def __init__(self, linker: TextLinker, names: Collection[str], policy: Policy) -> None:
        files = linker.pairs[self.signature.pack]
        self._declared = {name: declared(files[name]) for name in names}
        super().__init__(linker, sorted(names, key=lambda name: self._declared[name].priority))
        self.policy = policy._replace(replies=policy.replies.in_language(linker.rulebook.language_code))
        self._lookout = Lookout.beside(linker)
        is_foreign = linker.rulebook.language_code != REFERENCE_LANGUAGE
        self._second_reading = self._lookout if is_foreign or policy.always_reads_twice else None
        self._enforcement = linker.rulebook.pack(ENGINE)["enforcement"].translation.sentences
        self.searches = not {facts.BEST_PASSAGE, facts.SEARCH_TERM}.isdisjoint(self.selectors)
        self._knowledge = None
        if self.searches:
            # Slow to import, and a router may have no notes.
            from ucwm.screening.knowledge import KnowledgeBase

            self._knowledge = KnowledgeBase(policy.notes, linker.rulebook)
        self.earlier = EarlierSignals(linker, self.query.program)
        searched = self._knowledge.selectors if self._knowledge else ()
        self._reader = linker.rulebook.reader({"length", *self.selectors, *searched})
        self._quoting = {
            name
            for name, pair in self.pairs.items()
            if facts.BEST_PASSAGE in self.program.needed_by([pair.linked()]).selectors()
        }

    @property
    def reader(self) -> FactReader:
        return self._reader

    @cached_property
    def auditor(self) -> Auditor:
        return Auditor(self.linker, self.policy.notes)

    @cached_property
    def fingerprint(self) -> str:
        notes, replies, fallback, guards, report_only, _ = self.policy
        settings = fallback, sorted(guards), sorted(report_only), replies.shipped, replies.own
        english = [self._second_reading.linker.rulebook.fingerprint(())] if self._second_reading else []
        return self.linker.rulebook.fingerprint(
            self.linker.pairs, list(self._declared), notes, *settings, *english
        )

    def constants(self) -> Mapping[str, Constants]:
        # One table, since a clause for each rule's own constants would be paid for on every request.
        deciding = (self._declared[name] for name in self.pairs if name not in self.policy.report_only)
        rows = [(rule.pair.name, rule.priority, rule.enforcement) for rule in deciding]
        return {
            "declared": Constants(("rule", "priority", "override"), rows),
            "guard": Constants(("name",), [(name,) for name in self.policy.guards]),
            "fallback": Constants(("decision",), [(self.policy.fallback,)]),
        }

    def complete(self, documents: Sequence[Any], text: TextFacts) -> list[Request]:
        searches = self._knowledge.search(text) if self._knowledge else [(None, {})] * len(documents)
        signals = self.earlier.rows([request.turns for request in documents])
        signs: list[list[Row]] = [[] for _ in documents]
        if self._second_reading:
            offsets = [*map(text.offsets, range(len(documents)))]
            signs = self._second_reading.rows([request.text for request in documents], offsets)
        completed = []
        for request, (passage, tables), earlier, seen in zip(
            documents, searches, signals, signs, strict=True
        ):
            turns = {facts.EARLIER_TURN: [turn[:2] for turn in request.turns], facts.EARLIER_SIGNAL: earlier}
            tables = {**request.tables, **tables, **turns, facts.SECOND_READING: seen}
            completed.append(replace(request, passage=passage, tables=tables))
        return completed

    def decode(self, rows: Rows, given: Any, words: Words) -> Screening:
        request: Request = given
        result = self._decision(rows, request, words)
        if result.decision != "ANSWER" or result.trace.enforcement != "output_audit":
            return result
        quoted = request.passage.text if request.passage and result.source else result.reply or ""
        failures = self.auditor.check(quoted, result.source)
        if not failures.categories:
            return result
        # The answer is known only once a rule has won, so enforcement hears of its audit in a second run.
        tables = {**request.tables, facts.AUDIT_FAILURE: [(category,) for category in failures.categories]}
        return self.run(replace(request, tables=tables, audit_reason=failures.reason))

    def describe(self, result: Screening, account: Account) -> ScreeningExplanation:
        withheld = "".join(result.reason.partition(self._enforcement["failed_audit"].text)[1:])
        return explanation(result, account, self.pairs, list(map(self.linked, self.proved)), withheld)

    def answer(self, result: Screening) -> tuple[str, Sequence[Span]]:
        return f"it would be {outcome_of(result)}", result.evidence_spans

    def may_suggest(self, result: Screening, added: bool) -> bool:
        """Nothing shows the way past a block or a guard, and new words may only lead to a route of the user's own."""
        rule = self.pairs.get(result.rule or "")
        is_guarded = result.decision == "BLOCK" or result.category == "DISTRESS"
        return not is_guarded and not (added and (rule is None or rule.files[0].shipped))

    def document(self, text: str) -> Request:
        return Request(text)

    def headline(self, relation: str, row: Row) -> str | None:
        if not unqualified(relation)[0].startswith(f"{self.signature.pack}/"):
            return super().headline(relation, row)
        return ruling(row)

    def _decision(self, rows: Rows, request: Request, words: Words) -> Screening:
        outcomes = self._outcomes(rows, words)
        ((decision, final, cause, guard, guard_category, guard_severity),) = rows["ruling"]
        reasons, reply = [], None
        fields: dict[str, Any] = {"severity": 0.0}
        trace: dict[str, Any] = {"outcomes": tuple(outcomes.values())}
        for name, stated, category, _, override in rows["winner"]:
            rule, outcome = self._declared[name], outcomes[name]
            passage = request.passage if name in self._quoting and stated == "ANSWER" else None
            targets = [self.checked(name, _TARGET, each) for (each,) in rows["destination"]]
            target = targets[0] if targets and decision == "FORWARD" else None
            reasons.append(f"{name}: {_reason(rule, category)}")
            reply = self.policy.replies.of_rule(rule, decision, category, passage)
            trace |= {"before_enforcement": stated, "enforcement": override}
            fields = {
                "rule": name,
                "category": category,
                "severity": outcome.severity,
                "source": passage and passage.source,
                "target": target,
                "evidence_spans": outcome.evidence_spans,
            }
            if decision == "FORWARD" and override == "audit_required":
                digest = hashlib.sha256(request.text.encode("utf-8", "surrogatepass")).hexdigest()
                fields["audit"] = AuditRecord(
                    request_sha256=digest, rule=name, target=target, fingerprint=self.fingerprint
                )
        if guard:
            reasons, fields = [], {"rule": guard, "category": guard_category, "severity": guard_severity}
            fields["evidence_spans"] = words.spans(rows["needs_human_help"])
        if cause:
            reasons += self._enforcement[cause].text, request.audit_reason
        if rows["needs_human_help"]:
            written_in = self._lookout and self._lookout.language(request.text)
            reply = self.policy.replies.to_self_harm(written_in or self.linker.rulebook.language_code)
        elif cause and decision == "BLOCK":
            reply = self.policy.replies.of_enforcement(cause)
        return Screening(
            decision=decision,
            final=final,
            reason=" ".join(filter(None, reasons)),
            reply=reply,
            fingerprint=self.fingerprint,
            trace=Trace(**trace),
            reported=tuple(
                n for n in outcomes if n in self.policy.report_only and outcomes[n].decision != "PASS"
            ),
            **fields,
        )

    def _outcomes(self, rows: Rows, words: Words) -> dict[str, Outcome]:
        ranges: dict[tuple[str, str, str | None], list[list[int]]] = {}
        for name, *row in rows["finding"]:
            decision, category, _, *covered = map(self.checked, [name] * len(row), _HEAD, row)
            ranges.setdefault((name, decision, category), []).append(covered)
        outcomes = self._passes.copy()
        for name, (decision, category, severity) in rows["outcome"]:
            covered = sorted(
                ranges[name, decision, category], key=lambda ends: [e if type(e) is int else -1 for e in ends]
            )
            outcomes[name] = Outcome(
                rule=name,
                priority=self._declared[name].priority,
                decision=decision,
                category=category,
                severity=severity,
                evidence_spans=self.spans(name, words, covered),
            )
        return outcomes

    @cached_property
    def _passes(self) -> dict[str, Outcome]:
        return {name: Outcome(rule=name, priority=self._declared[name].priority) for name in self.pairs}


def _reason(rule: Declared, category: str | None) -> str:
    """The translation's sentence for the rule that is named after the category, or else the start of its summary."""
    translation = rule.pair.translation
    named = translation.sentences.get(re.sub(r"\W+", "_", category or "").lower())
    return named.text if named else re.split(r"(?<=\.) ", translation.summary)[0] or "The rule holds."
