"""What a query needs from whoever supplies its facts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from ucwm.datalog.syntax import Row


class Facts(Protocol):
    """The facts of one document, or of a batch.

    A selector is an input's name, or `name:key` for the rows of a keyed input that start with `key`, less
    that column.
    """

    @property
    def documents(self) -> int | None:
        """How many documents a batch has. Its rows start with their document's index. None for no batch."""

    def present(self) -> Iterable[str]:
        """The selectors that may have rows."""

    def rows(self, selector: str) -> Sequence[Row]: ...


class Tables:
    """The facts of one document, given whole as rows under their selectors."""

    documents = None

    def __init__(self, tables: Mapping[str, Sequence[Row]]) -> None:
        self._tables = tables

    def present(self) -> Iterable[str]:
        return [selector for selector, rows in self._tables.items() if rows]

    def rows(self, selector: str) -> Sequence[Row]:
        return self._tables.get(selector, ())
