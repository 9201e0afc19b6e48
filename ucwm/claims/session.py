"""One command's hold on a project: its configuration, rules and records, from the lock to the commit."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from ucwm.claims import arguments, catalogue
from ucwm.claims.catalogue import Catalogue, Finding, Question
from ucwm.claims.config import invalid, read_config
from ucwm.claims.entities import Entity, Event
from ucwm.claims.envelope import Envelope, Json, LedgerError, step
from ucwm.claims.names import is_curie, is_whole_id, kind_of_id
from ucwm.claims.project import Project
from ucwm.claims.records import Records
from ucwm.claims.remedies import distinct, next_steps, remedy
from ucwm.claims.severities import policy, severity
from ucwm.claims.views import entity_view
from ucwm.datalog.database import Database
from ucwm.diagnostics import did_you_mean
from ucwm.errors import InputError, RuleError
from ucwm.rules.folders import DATALOG, RuleFolder, RuleSource, read_layers

_EVENT_KINDS = {
    "conclude": "concluded",
    "define": "defined",
    "trust": "trusted",
    "dismiss": "dismissed",
    "undoubt": "undoubted",
    "lock": "locked",
    "ignore": "ignored",
    "reopen": "reopened",
    "atom define": "atom-defined",
    "hypothesis add": "hypothesis-added",
    "hypothesis assess": "hypothesis-assessed",
}


class Session:
    def __init__(
        self, project: Project, records: Records, author: str | None, sources: Sequence[RuleSource]
    ) -> None:
        self.project = project
        self.records = records
        self.config = read_config(project.config, records.choices)
        records.remember(self.config.choices())
        self.now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._author, self._sources = author, sources

    @cached_property
    def author(self) -> str:
        return arguments.author(self._author)

    @cached_property
    def layers(self) -> tuple[RuleFolder, ...]:
        own = [self.project.folder] if (self.project.folder / DATALOG).is_dir() else []
        try:
            return read_layers([*self._sources, *own])
        except InputError as error:
            raise LedgerError("usage", str(error)) from None
        except RuleError as error:
            raise catalogue.refusal(error) from None

    @cached_property
    def catalogue(self) -> Catalogue:
        try:
            loaded = catalogue.load(self.layers)
        except RuleError as error:
            raise catalogue.refusal(error) from None
        for key, names in (("strict", self.config.rules.strict), ("warn", self.config.rules.warn)):
            for name in (name for name in names if name not in loaded.rules):
                advice = did_you_mean(name, loaded.rules) or "add the rule, or take it off the list"
                raise invalid(self.project.config, f"`rules.{key}` names no rule in {name!r:.200}; {advice}")
        return loaded

    def find(self, name: str) -> Entity:
        """The entity with this id, or the coined term with this CURIE."""
        name = arguments.string(name, "an id").strip()
        kind = kind_of_id(name)
        id = f"{kind}:{name.partition(':')[2].upper()}" if kind else self.records.coined(name).get(name)
        if id and (entity := self.records.entity(id)):
            return entity
        kind = kind or ("term" if is_curie(name) else "claim")
        message = f"there is no {kind} {name!r:.200}"
        if not is_whole_id(name) and not is_curie(name):
            message += f"; write its whole id, which is `{kind}:` and 26 letters and digits"
        if self.records.imported(name):
            message = f"{name} is an imported term, which has no status and cannot be a verb's target"
        look = step(f"list --kind {kind}s", f"See the {kind}s.")
        raise LedgerError(f"{kind}-not-found", message, look, entity_id=name[:200])

    def ask(self, question: Question, database: Database, names: Sequence[str] = ()) -> list[Finding]:
        return self.catalogue.findings(question, database, names)

    def views(self, entities: Sequence[Entity], verb: str) -> list[Json]:
        found: dict[str, list[Finding]] = defaultdict(list)
        for finding in self.ask(
            Question(self.config, [each.id for each in entities], verb), self.records.store
        ):
            found[finding.entity_id].append(finding)
        return [self.view(entity, found[entity.id]) for entity in entities]

    def view(self, entity: Entity, findings: Sequence[Finding]) -> Json:
        return entity_view(entity, findings, self.catalogue.rules, self.config)

    def remedy(self, finding: Finding, entity: Entity) -> Json:
        return remedy(finding, entity, self.catalogue.rules[finding.rule_name])

    def store(
        self,
        verb: str,
        old: Entity | None,
        new: Entity,
        reason: str | None = None,
        evidence: Sequence[str] = (),
        **details: Any,
    ) -> Envelope:
        """Put `new` in the place of `old`, unless a strict rule objects."""
        event = Event(
            entity_id=new.id,
            event_kind=_EVENT_KINDS[verb],
            tx=self.records.last_tx + 1,
            at=self.now,
            author=self.author,
            status=new.status,
            reason=reason,
            evidence=list(evidence),
            details=details,
        )
        changes = self.records.changes(old, new, event)
        question = Question(self.config, [new.id], verb, reason or "")
        afterwards = self.ask(question, self.records.store.as_if(changes))
        # A lock is judged on the claim as it stands: once locked, it could be neither stale nor unverified.
        judged = self.ask(question, self.records.store) if verb == "lock" else afterwards
        warnings = self._judge(verb, new, judged, is_new=old is None)
        result = Envelope(new.entity_kind, self.view(new, afterwards), warnings, next_steps(new), event.tx)
        self.records.commit(changes, event.tx)
        return result

    def _judge(self, verb: str, entity: Entity, findings: Sequence[Finding], is_new: bool) -> list[Json]:
        """The warnings. Raises if any finding is strict."""
        findings = [each for each in findings if policy(each.rule_name).runs_on(verb, entity.entity_kind)]
        strict = [each for each in findings if severity(each.rule_name, self.config) == "strict"]
        # A refused entity never comes to exist, so its id would name nothing.
        about = {} if strict and is_new else {"entity_id": entity.id}
        warnings = [
            {
                "rule_name": each.rule_name,
                **about,
                "message": each.detail,
                "suggested_remediation": self.remedy(each, entity)["command"],
            }
            for each in findings
            if severity(each.rule_name, self.config) == "warn"
        ]
        if not strict:
            return warnings
        name = strict[0].rule_name
        remedies = [self.remedy(each, entity) for each in strict]
        raise LedgerError(
            "rule-not-met",
            f"`{name}` refuses `{verb}`: {'; '.join(each.detail for each in strict if each.rule_name == name)}",
            *distinct([*remedies, step(f"explain {name}", "Read the rule.")]),
            entity_id=about.get("entity_id"),
            rule_name=name,
            unmet_clauses=[
                {"clause": each.detail, "fix": fix["command"]}
                for each, fix in zip(strict, remedies, strict=True)
            ],
            warnings=warnings,
        )
