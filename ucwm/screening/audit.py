"""The output audit: whether a reply may be released."""

from collections.abc import Mapping
from typing import NamedTuple

from ucwm.datalog.query import Query
from ucwm.screening.facts import CITATION, JoinedFacts
from ucwm.screening.linking import LinkedScreening
from ucwm.text.forms import encodable
from ucwm.text.spans import Span, to_spans


class Failures(NamedTuple):
    categories: tuple[str, ...]
    reason: str
    spans: tuple[Span, ...]


class Auditor:
    def __init__(self, linked: LinkedScreening, notes: Mapping[str, str]) -> None:
        self._notes = notes
        self._sentences = linked.audit.translation.sentences
        self._query = Query(linked.program, [linked.audit.linked("failure")])
        self._reader = linked.rulebook.reader({"length", *self._query.selectors})

    def check(self, reply: str, source: str | None) -> Failures:
        """`source` is the note that `reply` claims to be quoted from."""
        cited = [] if source is None else [(encodable(source), self._stands_in(reply, source))]
        facts = JoinedFacts(self._reader.read(reply), {CITATION: cited})
        (rows,) = self._query.run(facts)
        categories = tuple(dict.fromkeys(category for category, *_ in rows))
        # A category is explained by the rule of the same name; the others are kinds of executable material.
        sentences = (
            self._sentences.get(c.lower(), self._sentences["unsafe_material"]).text for c in categories
        )
        spans = to_spans(sorted(row[1:] for row in rows), reply, facts.text.offsets())
        return Failures(categories, " ".join(dict.fromkeys(sentences)), spans)

    def _stands_in(self, quote: str, source: str) -> bool:
        if (note := self._notes.get(source)) is None:
            return False
        return quote in note or " ".join(quote.split()) in " ".join(note.split())
