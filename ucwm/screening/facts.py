"""The facts that screening adds to those of the text."""

from collections.abc import Iterable, Mapping, Sequence

from ucwm.datalog.facts import Extent, Facts, Tables
from ucwm.datalog.program import Input
from ucwm.datalog.syntax import Row
from ucwm.text.facts import TextFacts

EARLIER_TURN = "earlier_turn"
EARLIER_SIGNAL = "earlier_signal"
META = "meta"
BEST_PASSAGE = "best_passage"
SEARCH_TERM = "search_term"
AUDIT_FAILURE = "audit_failure"
CITATION = "citation"

INPUTS = (
    Input(EARLIER_TURN, ("turns_ago", "role"), "an earlier turn of the chat (role {role}, {turns_ago} ago)"),
    Input(
        EARLIER_SIGNAL,
        ("turns_ago", "role", "gate", "confidence"),
        "the gate {gate} fired on an earlier turn (role {role}, {turns_ago} ago)",
    ),
    Input(META, ("key", "value"), "the caller gave {key} as {value}"),
    Input(BEST_PASSAGE, ("source", "score"), "the passage that ranks first is in {source}"),
    Input(SEARCH_TERM, ("stem", "from", "to", "weight", "found"), "the search term {stem}, found: {found}"),
    Input(AUDIT_FAILURE, ("category",), "the answer failed the output audit as {category}"),
    Input(CITATION, ("source", "found"), "whether {source} holds the reply: {found}"),
)


class JoinedFacts:
    """The facts of one text, and some tables."""

    documents = None

    def __init__(self, text: TextFacts, tables: Mapping[str, Sequence[Row]]) -> None:
        self.text = text
        self.tables = tables
        self._tables = Tables(tables)

    def present(self) -> Iterable[str]:
        return [*self.text.present(), *self._tables.present()]

    def extent(self, selector: str) -> Extent | None:
        return self._holder(selector).extent(selector)

    def rows(self, selector: str, within: Sequence[Extent] | None = None) -> Sequence[Row]:
        return self._holder(selector).rows(selector, within)

    def _holder(self, selector: str) -> Facts:
        return self._tables if selector in _OWN else self.text


_OWN = frozenset(each.name for each in INPUTS)
