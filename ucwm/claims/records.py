"""The storage layout: documents, the history, and the rows derived from them for the rules."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from ucwm.claims.entities import ENTITY, Entity, Event, ImportedTerm, Term
from ucwm.claims.envelope import Json, LedgerError, step
from ucwm.claims.names import source_of
from ucwm.claims.relations import TABLES, Fact, entity_facts, event_fact, imported_fact, references
from ucwm.datalog import storage
from ucwm.datalog.storage import Change, StorageError, Store, Table
from ucwm.datalog.syntax import Row
from ucwm.installing import install_line

FORMAT = 1

_HEADER = Table("header", ("key",), ("value",))
"""`format` and the last `tx`. Every format must keep this table as it is, to be told apart.

It may also have `choices`, the settings that the last command saw, and `sources`, the last `tx` after which
the sources of all evidence were as `source_of` gives them.
"""
_ENTITIES = Table("entities", ("id",), ("document",))
_CREATED = Table("created", ("tx",), ("id",))
_HISTORY = Table("history", ("id", "tx"), ("document",))
_WAITING = Table("waiting", ("curie", "id"))
"""Who refers to a CURIE that is not coined, and so gains an edge when it is."""

_Document = TypeVar("_Document")


def create(path: Path, choices: Json) -> None:
    tables = [_HEADER, _ENTITIES, _CREATED, _HISTORY, _WAITING, *TABLES.values()]
    header = [("format", FORMAT), ("tx", 0), ("choices", json.dumps(choices))]
    storage.create(path, tables, [Change(_HEADER, header)])


class Records:
    """A ledger's database, open for one command."""

    def __init__(self, store: Store, refusal: LedgerError | None = None) -> None:
        """`refusal` is what to raise for any write."""
        self.store, self._refusal = store, refusal
        header = dict(store.scan(_HEADER))
        if not all(isinstance(header.get(key), int) for key in ("format", "tx")):
            raise StorageError("it has no format version")
        if header["format"] != FORMAT:
            raise LedgerError(
                "config-invalid",
                f"this ledger has format {header['format']}, and this release of ucwm reads format {FORMAT}: "
                "a newer release wrote it",
                {
                    "command": install_line(),
                    "description": "Upgrade ucwm: run this on a newer checkout or commit.",
                },
                step("--help", "The ledger has not been touched."),
            )
        self.last_tx: int = header["tx"]
        self.choices: Json | None = json.loads(header.get("choices", "null"))
        if header.get("sources", 0) != self.last_tx:
            self._mend_sources()

    def _mend_sources(self) -> None:
        """A release that gave a `doi.org` URL its host for a source has written here."""
        table = TABLES["evidence"]
        if wrong := [tuple(row) for row in self.store.scan(table) if row[1] != source_of(row[2])]:
            right = [(id, source_of(uri), uri, atom) for id, _, uri, atom in wrong]
            self.store.write([Change(table, right, wrong), Change(_HEADER, [("sources", self.last_tx)])])

    def remember(self, choices: Json) -> None:
        """Keep the settings, by which to know a file that was cut. A first copy waits for a commit."""
        if self.choices not in (None, choices):
            self.store.write([Change(_HEADER, [("choices", json.dumps(choices))])])
        self.choices = choices

    def entity(self, id: str) -> Entity | None:
        found = self.store.find(_ENTITIES, id)
        return _read(ENTITY.validate_json, found[0][1]) if found else None

    def ids(self) -> list[str]:
        """Of every claim and term, oldest first."""
        return [id for _, id in self.store.scan(_CREATED)]

    def entities(self) -> list[Entity]:
        documents = dict(self.store.scan(_ENTITIES))
        return [_read(ENTITY.validate_json, documents.get(id, "")) for id in self.ids()]

    def history(self, id: str | None = None) -> list[Event]:
        rows = self.store.find(_HISTORY, id) if id else self.store.scan(_HISTORY)
        return sorted((_read(Event.model_validate_json, row[2]) for row in rows), key=lambda event: event.tx)

    def coined(self, *curies: str) -> dict[str, str]:
        """The ids of those among `curies` that are coined."""
        return dict(self.store.find(TABLES["coined"], *curies)) if curies else {}

    def referred_to(self, *curies: str) -> set[str]:
        """Those among `curies` that are not coined, and that some entity refers to."""
        return {curie for curie, _ in self.store.find(_WAITING, *curies)} if curies else set()

    def imported(self, *curies: str) -> list[ImportedTerm]:
        """The imported terms with these CURIEs, or else all of them."""
        table = TABLES["imported_term"]
        return [
            ImportedTerm(curie=curie, label=label or None, definition=definition or None, source=source)
            for curie, label, definition, source in (
                self.store.find(table, *curies) if curies else self.store.scan(table)
            )
        ]

    def changes(self, old: Entity | None, new: Entity, event: Event) -> list[Change]:
        """What to write so that `new` takes the place of `old`."""
        curies = {curie for entity in (old, new) if entity for _, curie in references(entity)}
        coined = self.coined(*curies)
        put: dict[Table, list[Row]] = defaultdict(list)
        remove: dict[Table, list[Row]] = defaultdict(list)
        if old is None:
            put[_CREATED].append((event.tx, new.id))
            if isinstance(new, Term):
                coined[new.curie] = new.id
                remove[_WAITING] += (waiting := list(map(tuple, self.store.find(_WAITING, new.curie))))
                put[TABLES["edge"]] += [(referrer, new.id) for _, referrer in waiting]
        before, after = _rows(old, coined), _rows(new, coined)
        for table, row in before - after:
            remove[table].append(row)
        for table, row in after - before:
            put[table].append(row)
        put[_ENTITIES].append((new.id, new.model_dump_json()))
        put[_HISTORY].append((new.id, event.tx, event.model_dump_json()))
        put[TABLES["event"]].append(event_fact(event).row)
        return [Change(table, put[table], remove[table]) for table in put | remove]

    def restoring(self, entities: Sequence[Entity], events: Sequence[Event]) -> list[Change]:
        """What to write so that an empty ledger holds these. `events` are oldest first."""
        coined = {entity.curie: entity.id for entity in entities if isinstance(entity, Term)}
        created = {event.entity_id: event.tx for event in reversed(events)}
        put: dict[Table, list[Row]] = defaultdict(list)
        for entity in entities:
            put[_CREATED].append((created[entity.id], entity.id))
            put[_ENTITIES].append((entity.id, entity.model_dump_json()))
            for table, row in _rows(entity, coined):
                put[table].append(row)
        put[_HISTORY] = [(event.entity_id, event.tx, event.model_dump_json()) for event in events]
        put[TABLES["event"]] = [event_fact(event).row for event in events]
        return [Change(table, rows) for table, rows in put.items()]

    def importing(self, terms: Iterable[ImportedTerm]) -> list[Change]:
        return [Change(TABLES["imported_term"], [imported_fact(term).row for term in terms])]

    def commit(self, changes: Sequence[Change], tx: int) -> None:
        """Store `changes` as transaction `tx`, and read back that it is there."""
        if self._refusal:
            raise self._refusal
        header = Change(_HEADER, [("tx", tx), ("sources", tx), ("choices", json.dumps(self.choices))])
        try:
            self.store.write([*changes, header])
        except StorageError as error:
            raise type(error)(f"the write failed, and nothing was stored: {error}") from None
        if self.store.find(_HEADER, "tx") != [["tx", tx]]:
            raise StorageError("the write was accepted, but it is not in the file")
        self.last_tx = tx


def _rows(entity: Entity | None, coined: dict[str, str]) -> set[tuple[Table, Row]]:
    if entity is None:
        return set()
    facts: list[Fact] = list(entity_facts(entity, coined))
    waiting = {curie for _, curie in references(entity) if curie not in coined}
    return {(TABLES[name], row) for name, row in facts} | {
        (_WAITING, (curie, entity.id)) for curie in waiting
    }


def _read(validate: Callable[[str], _Document], document: str) -> _Document:
    try:
        return validate(document)
    except ValidationError as error:
        raise StorageError(f"a record is malformed: {error.errors()[0]['msg']}") from None
