"""The verbs."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ucwm.claims import arguments, transitions
from ucwm.claims.arguments import Texts
from ucwm.claims.backup import exported, read_backup
from ucwm.claims.catalogue import Question
from ucwm.claims.entities import STATUSES, Atom, Claim, Entity, Provenance, Term
from ucwm.claims.envelope import Envelope, Json, LedgerError, step
from ucwm.claims.importing import import_vocabulary
from ucwm.claims.names import kind_of_id, new_id
from ucwm.claims.obo import read_obo
from ucwm.claims.project import Project
from ucwm.claims.project_rules import add_rule, describe
from ucwm.claims.remedies import next_steps
from ucwm.claims.session import Session
from ucwm.claims.severities import severity
from ucwm.claims.views import ASSESSMENTS
from ucwm.claims.why import why
from ucwm.rules.folders import Rule, RuleSource


class Ledger:
    """The claims and terms of one project. Read each verb after "don't": `trust` doubts, `dismiss` verifies.

    `path` is the project's folder, or the `.ucwm` inside it. Without one, the project is found as the command
    line finds it. Each verb returns an `Envelope`, or raises `LedgerError` and stores nothing. Nothing stays
    open between verbs, so threads and processes can share a ledger.
    """

    _session_type = Session

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        author: str | None = None,
        rules: Iterable[RuleSource] | str | os.PathLike[str] | Rule = (),
    ) -> None:
        self._path = path
        self._project = Project.at(path)
        self._author = author if author is None else arguments.author(author)
        self._rules = [rules] if isinstance(rules, str | os.PathLike | Rule) else [*rules]

    def __repr__(self) -> str:
        return f"Ledger({str(self._project.folder)!r})"

    def init(self, *, strict: bool = False) -> Envelope:
        """Start a project. Without a path, that is here, even inside another project."""
        self._project = project = Project.at(self._path, search=False)
        mode = project.create("strict" if strict else "permissive")
        data = {"path": str(project.folder), "mode": mode}
        return Envelope("empty", data, hints=[step("conclude STATEMENT", "Record a first claim.")], tx=0)

    def conclude(
        self, statement: str, *, depends_on: Texts = (), atoms: Texts = (), confidence: float | None = None
    ) -> Envelope:
        """Record a claim. It depends on claim ids, term ids and CURIEs."""
        with self._session() as session:
            parts = enumerate(arguments.strings(atoms, "an atom"))
            claim = Claim(
                statement=arguments.text(statement, "the statement", "conclude"),
                atoms=[Atom(idx=i, text=arguments.text(text, "an atom", "conclude")) for i, text in parts],
                confidence=arguments.confidence(confidence),
                **_new("claim", session),
            )
            for ref in map(str.strip, arguments.strings(depends_on, "a dependency")):
                if kind_of_id(ref):
                    claim.depends_on.append(session.find(ref).id)
                else:
                    claim.depends_on.append(session.records.coined(arguments.curie(ref)).get(ref, ref))
            claim.depends_on = [*dict.fromkeys(claim.depends_on)]
            return session.store("conclude", None, claim)

    def define(
        self, curie: str, doc: str, *, label: str | None = None, kind_of: Texts = (), related_to: Texts = ()
    ) -> Envelope:
        """Coin a term, or redefine it. A redefinition keeps the id, the evidence and, unless given, the label."""
        with self._session() as session:
            curie = arguments.curie(curie)
            fields: Json = {
                "definition": arguments.text(doc, "the definition", "define"),
                "kind_of": arguments.curies(kind_of),
                "related_to": arguments.curies(related_to),
            }
            if label is not None:
                fields["label"] = arguments.text(label, "the label", "define")
            if not session.records.coined(curie):
                return session.store(
                    "define", None, Term(curie=curie, **fields, **_new("term", session)), **fields
                )
            old = session.find(curie)
            transitions.require_open(old)
            return session.store(
                "define", old, old.model_copy(update=fields | {"status": "unverified"}), **fields
            )

    def trust(self, id: str, reason: str | None = None, *, atom: int | None = None) -> Envelope:
        """Don't trust it: record a doubt about a claim, one of its atoms, or a term."""
        with self._session() as session:
            reason = arguments.reason(reason, "trust", session.config.trust.hedges.patterns)
            atoms = [] if atom is None else arguments.indexes([atom])
            return _change(
                session, "trust", id, lambda e: transitions.trust(e, atom), reason=reason, atoms=atoms
            )

    def dismiss(self, id: str, evidence: Texts = (), *, atoms: int | Iterable[int] = ()) -> Envelope:
        """Don't dismiss it: verify a claim, some of its atoms, or a term."""
        with self._session() as session:
            uris, parts = arguments.evidence(evidence), arguments.indexes(atoms)
            return _change(
                session,
                "dismiss",
                id,
                lambda e: transitions.dismiss(e, uris, parts),
                evidence=uris,
                atoms=parts,
            )

    def lock(self, id: str) -> Envelope:
        """Fix a verified claim for good."""
        with self._session() as session:
            return _change(session, "lock", id, transitions.lock)

    def undoubt(self, id: str) -> Envelope:
        """Withdraw a doubt."""
        with self._session() as session:
            return _change(session, "undoubt", id, transitions.undoubt)

    def ignore(self, id: str, reason: str | None = None) -> Envelope:
        """Set a claim or term aside."""
        with self._session() as session:
            reason = arguments.reason(reason, "ignore", session.config.trust.hedges.patterns)
            return _change(session, "ignore", id, transitions.ignore, reason=reason)

    def reopen(self, id: str) -> Envelope:
        """Take up again what was ignored."""
        with self._session() as session:
            return _change(session, "reopen", id, transitions.reopen)

    def atom_define(self, id: str, text: str) -> Envelope:
        """Add a part of a claim that must be verified by itself."""
        with self._session() as session:
            arguments.text(text, "the atom", "atom define")
            return _change(session, "atom define", id, lambda e: transitions.add_atom(e, text), text=text)

    def atom_dismiss(self, id: str, idx: int, evidence: Texts = ()) -> Envelope:
        """Verify one atom. Verifying the last verifies the claim."""
        return self.dismiss(id, evidence, atoms=[idx])

    def hypothesis_add(self, id: str, text: str) -> Envelope:
        """Add a rival explanation to a claim."""
        with self._session() as session:
            arguments.text(text, "the hypothesis", "hypothesis add")
            return _change(
                session, "hypothesis add", id, lambda e: transitions.add_hypothesis(e, text), text=text
            )

    def hypothesis_assess(
        self, id: str, idx: int, *, supporting: Texts = (), refuting: Texts = ()
    ) -> Envelope:
        """Record what speaks for or against a hypothesis."""
        with self._session() as session:
            arguments.indexes([idx])
            sides = arguments.assessment(supporting, refuting)
            assess = lambda entity: transitions.assess(entity, idx, **sides)  # noqa: E731
            return _change(session, "hypothesis assess", id, assess, idx=idx, **sides)

    def import_terms(self, adapter: str, file: str | os.PathLike[str]) -> Envelope:
        """Read a vocabulary. The one adapter is `obo`."""
        with self._session() as session:
            arguments.choice(adapter, "the adapter", ["obo"])
            return import_vocabulary(session.records, read_obo(Path(file)))

    def show(self, id: str, *, history: bool = False) -> Envelope:
        """A claim or term, with what the rules make of it."""
        with self._session() as session:
            entity = session.find(id)
            (view,) = session.views([entity], "show")
            if history:
                view["history"] = [event.model_dump() for event in session.records.history(entity.id)]
            return Envelope(entity.entity_kind, view, hints=next_steps(entity))

    def why(self, id: str) -> Envelope:
        """As `show`, with the history, a proof of each finding, and the remedies."""
        with self._session() as session:
            return Envelope("why", why(session, session.find(id)))

    def list(
        self,
        *,
        status: str | None = None,
        kind: str = "claims",
        all: bool = False,
        derived_assessment: str | None = None,
    ) -> Envelope:
        """The claims or terms, oldest first. `all` adds the terms to the claims."""
        with self._session() as session:
            arguments.choice(kind, "the kind", ["claims", "terms"])
            arguments.choice(status, "the status", [None, *STATUSES])
            arguments.choice(derived_assessment, "the assessment", [None, *ASSESSMENTS])
            kinds = {kind.removesuffix("s"), *["term"] * all}
            chosen = [
                e for e in session.records.entities() if e.entity_kind in kinds and status in (None, e.status)
            ]
            views = [
                v
                for v in session.views(chosen, "list")
                if derived_assessment in (None, *v["derived_assessments"])
            ]
            return Envelope("claims" if kind == "claims" else "term_list", views)

    def export(self) -> Envelope:
        """Everything stored, as records that each name their `kind`. No rule runs."""
        with self._session() as session:
            return Envelope("claims", exported(session.records))

    def restore(self, file: str | os.PathLike[str], *, encoding: str = "utf-8") -> Envelope:
        """Fill an empty ledger from what `export` printed. No rule runs."""
        with self._session() as session:
            records = session.records
            if records.last_tx:
                elsewhere = step("init", "Start an empty ledger in another folder, and restore there.")
                raise LedgerError(
                    "already-initialised", "only an empty ledger can be restored into", elsewhere
                )
            backup = read_backup(Path(file), encoding)
            changes = [
                *records.restoring(backup.entities, backup.events),
                *records.importing(backup.imported),
            ]
            records.commit(changes, backup.tx)
            kinds = [entity.entity_kind for entity in backup.entities]
            data = {"claims": kinds.count("claim"), "terms": kinds.count("term")}
            data |= {"imported_terms": len(backup.imported), "events": len(backup.events)}
            return Envelope("empty", data, tx=backup.tx)

    def rules_list(self) -> Envelope:
        """The rules in force, with their severity here."""
        with self._session() as session:
            return Envelope(
                "rule", [describe(rule, session.config) for rule in session.catalogue.rules.values()]
            )

    def rules_show(self, name: str) -> Envelope:
        """A rule, with its Datalog."""
        with self._session() as session:
            rule = session.catalogue.rule(name)
            return Envelope("rule", describe(rule, session.config) | {"datalog": rule.script.source.text})

    def explain(self, name: str) -> Envelope:
        """A rule, with its translation."""
        with self._session() as session:
            rule = session.catalogue.rule(name)
            return Envelope("rule", describe(rule, session.config) | {"translation": rule.english.text})

    def rules_test(self, name: str) -> Envelope:
        """What one rule finds, with every entity as a target. Nothing is stored."""
        with self._session() as session:
            session.catalogue.rule(name)
            question = Question(session.config, session.records.ids(), "rules test")
            found = session.ask(question, session.records.store, [name])
            matches = [{"entity_id": each.entity_id, "detail": each.detail} for each in found]
            data = {"rule_name": name, "severity": severity(name, session.config), "matches": matches}
            return Envelope("rule_result", data)

    def rules_add(self, file: str | os.PathLike[str], *, force: bool = False) -> Envelope:
        """Check a rule and copy it, with its translation, into the project."""
        with self._session() as session:
            rule = add_rule(session.project, Path(file), force)
            hint = step(f"rules test {rule.name}", "See what it finds.")
            return Envelope("rule", describe(rule, session.config), hints=[hint])

    @contextlib.contextmanager
    def _session(self) -> Iterator[Session]:
        with self._project.open() as records:
            yield self._session_type(self._project, records, self._author, self._rules)


def _new(kind: str, session: Session) -> Json:
    return {"id": new_id(kind), "provenance": Provenance(author=session.author), "created_at": session.now}


def _change(session: Session, verb: str, id: str, move: Callable[[Entity], None], **event: Any) -> Envelope:
    old = session.find(id)
    new = old.model_copy(deep=True)
    move(new)
    return session.store(verb, old, new, **event)
