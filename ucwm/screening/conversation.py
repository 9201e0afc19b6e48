"""A request's history and metadata, as rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from ucwm.datalog.program import Program
from ucwm.datalog.syntax import Const, Row
from ucwm.errors import InputError
from ucwm.gates.ruleset import Confidences
from ucwm.limits import MAX_META_VALUES
from ucwm.rules.documents import Document
from ucwm.rules.streams import streamed
from ucwm.rules.tables import cell, field_rows
from ucwm.rules.text_ruleset import TextLinker
from ucwm.screening.facts import EARLIER_SIGNAL

_CACHED_TURNS = 4096
_CACHED_LENGTH = 5_000


def read_meta(meta: Mapping[str, Any] | None) -> list[Row]:
    """A row for each value, and for each item of a list. The keys of nested mappings are joined with dots."""
    if meta is None:
        return []
    if not isinstance(meta, Mapping) or not all(isinstance(key, str) for key in meta):
        raise InputError("meta must be a mapping whose keys are strings")
    try:
        rows = field_rows(meta, cell)
    except InputError as error:
        raise InputError(f"meta: {error}") from None
    if len(rows) > MAX_META_VALUES:
        raise InputError(f"meta is over the limit of {MAX_META_VALUES:,} values")
    return rows


class EarlierSignals:
    """Runs the gates that `program` asks about on earlier turns.

    A chat brings its turns again with each request, so they are remembered.
    """

    def __init__(self, linker: TextLinker, program: Program) -> None:
        read = [a.args[2] for clause in program.clauses for a in clause.atoms if a.relation == EARLIER_SIGNAL]
        every = linker.pairs[Confidences.signature.pack]
        self.gates = Confidences(
            linker, [g for g in every if any(not isinstance(a, Const) or a.value == g for a in read)]
        )
        self._remembered: dict[str, dict[str, float]] = {}

    def rows(self, histories: Sequence[Sequence[tuple[int, str, str]]]) -> list[list[Row]]:
        """For each history of `(turns ago, role, text)`. Turns not seen before go as one batch."""
        if not self.gates.pairs or not any(histories):
            return [[] for _ in histories]
        known = {text: self._remembered.get(text) for turns in histories for *_, text in turns}
        unseen = [text for text, fired in known.items() if fired is None]
        if len(self._remembered) > _CACHED_TURNS:
            self._remembered.clear()
        results = streamed(
            lambda texts: self.gates.run_many([*map(Document, texts)]), unseen, 1, "raise", "history"
        )
        for text, signals in zip(unseen, results, strict=True):
            known[text] = signals.activated
            if len(text) <= _CACHED_LENGTH:
                self._remembered[text] = signals.activated
        return [
            [(ago, role, *signal) for ago, role, text in turns for signal in (known[text] or {}).items()]
            for turns in histories
        ]
