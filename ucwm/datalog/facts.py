"""What a query needs from whoever supplies its facts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, TypeAlias

from ucwm.bitsets import EVERYTHING, bitset
from ucwm.datalog.syntax import Row

Extent: TypeAlias = Sequence[int]
"""A bitset for each column but the document, with at least the values that it takes; or a `SpanExtent`.

A value's bit is the value itself, plus in a batch some number that is fixed for its document. A column that makes
no such promise has `EVERYTHING`. An input's `SpanExtent` must be exact, and so must a finite extent of one column."""

_MAX_BIT = 1 << 24


class Facts(Protocol):
    """The facts of one document, or of a batch.

    A selector is an input's name, or `name:key` for the rows of a keyed input that start with `key`, less
    that column.
    """

    @property
    def documents(self) -> int | None:
        """How many documents a batch has. Its rows start with their document's index. None for no batch."""

    @property
    def starts(self) -> Sequence[int]:
        """In a batch, the bit at which each document starts, and the one after the last document's."""

    def present(self) -> Iterable[str]:
        """The selectors that may have rows."""

    def extent(self, selector: str) -> Extent | None:
        """Where the rows lie, or None if there are none."""

    def rows(self, selector: str, within: Sequence[Extent] | None = None) -> Sequence[Row]:
        """The rows. Those that lie in none of the extents `within` may be left out.

        They must be, if there is one such extent and the selector has a `SpanExtent`.
        """

    def forget(self) -> None:
        """Free any rows that can be worked out again."""


class Tables:
    """The facts of one document, given whole as rows under their selectors."""

    documents, starts = None, ()

    def __init__(self, tables: Mapping[str, Sequence[Row]]) -> None:
        self._tables = tables

    def present(self) -> Iterable[str]:
        return [selector for selector, rows in self._tables.items() if rows]

    def extent(self, selector: str) -> Extent | None:
        rows = self._tables.get(selector)
        return [EVERYTHING] * len(rows[0]) if rows else None

    def rows(self, selector: str, within: Sequence[Extent] | None = None) -> Sequence[Row]:
        return self._tables.get(selector, ())

    def forget(self) -> None:
        pass


class Extended:
    """The facts of one document, and a few more rows under selectors of their own."""

    documents, starts = None, ()

    def __init__(self, facts: Facts, tables: Mapping[str, Sequence[Row]]) -> None:
        self._facts, self._tables = facts, tables

    def present(self) -> Iterable[str]:
        return [*self._facts.present(), *self._tables]

    def extent(self, selector: str) -> Extent | None:
        if (rows := self._tables.get(selector)) is None:
            return self._facts.extent(selector)
        if not rows:
            return None
        return [
            bitset(column) if all(type(v) is int and 0 <= v < _MAX_BIT for v in column) else EVERYTHING
            for column in zip(*rows, strict=True)
        ]

    def rows(self, selector: str, within: Sequence[Extent] | None = None) -> Sequence[Row]:
        return self._tables[selector] if selector in self._tables else self._facts.rows(selector, within)

    def forget(self) -> None:
        self._facts.forget()
