"""Running an ordered set of rules on one request, and presenting the rows as a decision."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ucwm.datalog.query import Query
from ucwm.diagnostics import Diagnostic, Place
from ucwm.errors import EvaluationError
from ucwm.gates.passage import check_text
from ucwm.screening.audit import Auditor
from ucwm.screening.conversation import EarlierSignals, Turn, read_history, read_meta
from ucwm.screening.declarations import Declared
from ucwm.screening.facts import (
    AUDIT_FAILURE,
    BEST_PASSAGE,
    EARLIER_SIGNAL,
    EARLIER_TURN,
    META,
    SEARCH_TERM,
    JoinedFacts,
)
from ucwm.screening.knowledge import KnowledgeBase
from ucwm.screening.linking import DECISIONS, LinkedScreening
from ucwm.screening.notes import NotePassage
from ucwm.screening.replies import Replies
from ucwm.screening.results import AuditRecord, Outcome, Screening, Trace
from ucwm.text.spans import to_spans


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    facts: JoinedFacts
    passage: NotePassage | None
    audit_reason: str = ""


class Matrix:
    """One query for a fixed list of rules."""

    def __init__(
        self,
        linked: LinkedScreening,
        rules: Sequence[Declared],
        notes: Mapping[str, str],
        replies: Replies,
        fingerprint: str,
    ) -> None:
        self.linked = linked
        self.rules = {rule.pair.name: rule for rule in rules}
        self.ordered = linked.ordered(rules)
        self._notes, self._replies, self._fingerprint = notes, replies, fingerprint
        self._query = query = Query(self.ordered.program, self.ordered[1:])
        searches = not query.selectors.isdisjoint((BEST_PASSAGE, SEARCH_TERM))
        self._knowledge = KnowledgeBase(notes, linked.rulebook) if searches else None
        earlier = linked.earlier_gates(query.program)
        self._earlier = EarlierSignals(linked.gates, earlier) if earlier else None
        searched = self._knowledge.selectors if self._knowledge else ()
        self._reader = linked.rulebook.reader({"length", *query.selectors, *searched})
        self._passes = {name: Outcome(rule=name, priority=rule.priority) for name, rule in self.rules.items()}
        self._quoting = {
            name
            for name, rule in self.rules.items()
            if BEST_PASSAGE in query.program.needed_by([rule.pair.linked()]).selectors()
        }

    @cached_property
    def auditor(self) -> Auditor:
        return Auditor(self.linked, self._notes)

    def read(
        self, text: str, history: Iterable[Turn] | None, meta: Mapping[str, Any] | None, max_chars: int
    ) -> Request:
        facts = self._reader.read(check_text(text, max_chars))
        turns = read_history(history, max_chars)
        passage, tables = self._knowledge.search(facts) if self._knowledge else (None, {})
        tables[META] = read_meta(meta)
        tables[EARLIER_TURN] = [turn[:2] for turn in turns]
        tables[EARLIER_SIGNAL] = list(self._earlier.rows(turns)) if self._earlier else []
        return Request(text, JoinedFacts(facts, tables), passage)

    def decide(self, request: Request) -> tuple[Screening, Request]:
        """The decision, and the request with all the facts that it rests on."""
        result = self._run(request)
        if result.decision != "ANSWER" or result.trace.enforcement != "output_audit":
            return result, request
        quoted = request.passage.text if request.passage and result.source else result.reply or ""
        failures = self.auditor.check(quoted, result.source)
        if not failures.categories:
            return result, request
        # The answer is known only once a rule has won, so enforcement hears of its audit in a second run.
        tables = {**request.facts.tables, AUDIT_FAILURE: [(category,) for category in failures.categories]}
        request = replace(
            request, facts=JoinedFacts(request.facts.text, tables), audit_reason=failures.reason
        )
        return self._run(request), request

    def _run(self, request: Request) -> Screening:
        findings, leading, winners, rulings, needs_human_help = self._query.run(request.facts)
        outcomes = self._passes | self._outcomes(request, findings, leading)
        decision, final, cause = rulings[0]
        fields: dict[str, Any] = {"severity": 0.0, "trace": Trace(outcomes=tuple(outcomes.values()))}
        reasons, reply = [], None
        for name, stated, category, _, override in winners:
            rule, outcome = self.rules[name], outcomes[name]
            passage = request.passage if name in self._quoting and stated == "ANSWER" else None
            reasons.append(f"{name}: {_reason(rule, category)}")
            reply = self._replies.of_rule(rule, decision, category, passage)
            fields = {
                "rule": name,
                "category": category,
                "severity": outcome.severity,
                "source": passage and passage.source,
                "target": rule.target if decision == "FORWARD" else None,
                "evidence_spans": outcome.evidence_spans,
                "trace": Trace(
                    outcomes=fields["trace"].outcomes, before_enforcement=stated, enforcement=override
                ),
            }
            if decision == "FORWARD" and override == "audit_required":
                digest = hashlib.sha256(request.text.encode("utf-8", "surrogatepass")).hexdigest()
                fields["audit"] = AuditRecord(
                    request_sha256=digest, rule=name, target=rule.target, fingerprint=self._fingerprint
                )
        if cause:
            reasons += self.linked.enforcement.translation.sentences[cause].text, request.audit_reason
        if cause or needs_human_help:
            reply = self._replies.of_enforcement("self_harm" if needs_human_help else cause)
        reason = " ".join(filter(None, reasons))
        return Screening(
            decision=decision,
            final=final,
            reason=reason,
            reply=reply,
            fingerprint=self._fingerprint,
            **fields,
        )

    def _outcomes(
        self, request: Request, findings: Iterable[Sequence[Any]], leading: Iterable[Sequence[Any]]
    ) -> dict[str, Outcome]:
        ranges: dict[tuple[str, str, str | None], list[list[int]]] = {}
        for name, decision, category, severity, *covered in findings:
            if problem := _fault(decision, category, severity, covered):
                raise self._bad_result(name, problem)
            ranges.setdefault((name, decision, category), []).append(covered)
        offsets = request.facts.text.offsets()
        outcomes = {}
        for name, (decision, category, severity) in leading:
            try:
                spans = to_spans(sorted(ranges[name, decision, category]), request.text, offsets)
            except ValueError as error:
                raise self._bad_result(name, str(error)) from None
            outcomes[name] = Outcome(
                rule=name,
                priority=self.rules[name].priority,
                decision=decision,
                category=category,
                severity=severity,
                evidence_spans=spans,
            )
        return outcomes

    def _bad_result(self, name: str, problem: str) -> EvaluationError:
        place = Place(self.rules[name].pair.script.source)
        return EvaluationError([Diagnostic("bad-result", f"in rule `{name}`: {problem}", place)])


def _fault(decision: Any, category: Any, severity: Any, covered: Sequence[Any]) -> str | None:
    if decision not in DECISIONS:
        return f"{decision!r} is not a decision"
    if category is not None and not isinstance(category, str):
        return f"the category {category!r} is neither a string nor null"
    if type(severity) not in (int, float) or not 0 <= severity <= 1:
        return f"the severity {severity!r} is not a number from 0 to 1"
    return (
        None if all(type(at) is int for at in covered) else f"the evidence {covered!r} is not two positions"
    )


def _reason(rule: Declared, category: str | None) -> str:
    """The translation's sentence for the rule that is named after the category, or else the start of its summary."""
    translation = rule.pair.translation
    named = translation.sentences.get(re.sub(r"\W+", "_", category or "").lower())
    return named.text if named else re.split(r"(?<=\.) ", translation.summary)[0] or "The rule holds."
