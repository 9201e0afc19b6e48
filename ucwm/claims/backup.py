"""A whole ledger as records, and back."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from ucwm.claims.entities import ENTITY, Claim, Entity, Event, ImportedTerm
from ucwm.claims.envelope import Json, LedgerError, step
from ucwm.claims.names import is_whole_id, kind_of_id, source_of
from ucwm.claims.records import FORMAT, Records
from ucwm.errors import InputError
from ucwm.records import Reading, open_records


@dataclass
class Backup:
    tx: int
    entities: list[Entity] = field(default_factory=list)
    imported: list[ImportedTerm] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


def exported(records: Records) -> list[Json]:
    return [
        {"kind": "ledger", "format": FORMAT, "tx": records.last_tx},
        *({"kind": entity.entity_kind, **entity.model_dump()} for entity in records.entities()),
        *({"kind": "imported_term", **term.model_dump()} for term in records.imported()),
        *({"kind": "event", **event.model_dump()} for event in records.history()),
    ]


def read_backup(path: Path, encoding: str) -> Backup:
    """What `export` printed, with or without `--json`. One that is cut or inconsistent is refused."""
    try:
        lines = _lines(path, encoding)
        _, head = next(lines, ("", {}))
        if head.get("kind") != "ledger" or type(head.get("tx")) is not int:
            raise InputError(f"{path} does not start as an export does, with a record of the kind `ledger`")
        if head.get("format") != FORMAT:
            raise InputError(f"{path} has format {head.get('format')}, and this release reads {FORMAT}")
        backup = Backup(head["tx"])
        for place, line in lines:
            _add(backup, place, line)
        backup.events.sort(key=lambda event: event.tx)
        if problem := next(_problems(backup), None):
            raise InputError(f"{path} is cut short or was edited: {problem}")
    except InputError as error:
        raise LedgerError("usage", str(error), step("restore FILE", "Give what `export` printed.")) from None
    return backup


def _lines(path: Path, encoding: str) -> Iterator[tuple[str, Json]]:
    with open_records(path, (), Reading(format="json", encoding=encoding)) as records:
        for record in records:
            if record.error:
                raise InputError(f"{record.place}: {record.error}")
            data = record.others.get("data")
            for line in data if isinstance(data, list) else [record.others]:
                yield record.place, line if isinstance(line, dict) else {}


def _add(backup: Backup, place: str, line: Json) -> None:
    document = json.dumps(line)
    try:
        match line.get("kind"):
            case "claim" | "term":
                backup.entities.append(ENTITY.validate_json(document))
            case "imported_term":
                backup.imported.append(ImportedTerm.model_validate_json(document))
            case "event":
                backup.events.append(Event.model_validate_json(document))
            case other:
                raise InputError(f"{place}: a record of the kind {other!r:.40} does not belong here")
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{place}: `{'.'.join(map(str, fault['loc']))}`: {fault['msg']}") from None


def _problems(backup: Backup) -> Iterator[str]:
    ids = {entity.id for entity in backup.entities}
    names = Counter(entity.id for entity in backup.entities)
    names.update(entity.curie for entity in backup.entities if not isinstance(entity, Claim))
    names.update(f"transaction {event.tx}" for event in backup.events)
    yield from (f"{name} is there twice" for name, count in names.items() if count > 1)
    statuses = {event.entity_id: event.status for event in backup.events}
    yield from (f"{id} has events, and no record" for id in statuses if id not in ids)
    for entity in backup.entities:
        if not is_whole_id(entity.id) or kind_of_id(entity.id) != entity.entity_kind:
            yield f"{entity.id!r:.200} is not a {entity.entity_kind}'s id"
        if statuses.get(entity.id) != entity.status:
            yield f"{entity.id} is {entity.status}, but its history does not end so"
        evidence = entity.evidence
        if isinstance(entity, Claim):
            if not 0 <= (entity.confidence or 0) <= 1:
                yield f"the confidence of {entity.id} is not from 0 to 1"
            evidence = [*evidence, *(uri for atom in entity.atoms for uri in atom.evidence)]
            yield from (f"{id} is missing" for id in entity.depends_on if kind_of_id(id) and id not in ids)
        yield from (f"the evidence {uri!r:.200} is malformed" for uri in evidence if not source_of(uri))
    # Each transaction is an event, or else an import.
    without_event = backup.tx - len(backup.events)
    if any(not 0 < event.tx <= backup.tx for event in backup.events) or (
        without_event and not backup.imported
    ):
        yield f"it has {len(backup.events):,} events for {backup.tx:,} transactions"
