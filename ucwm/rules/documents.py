"""A caller's text with all that comes with it, checked; and their facts."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any

from ucwm.datalog.facts import Extent, Tables
from ucwm.datalog.syntax import Row
from ucwm.errors import InputError
from ucwm.text.facts import TextFacts
from ucwm.text.setting import Setting

_UNSAID = Setting()


@dataclass(slots=True)
class Document:
    text: str
    context: str | None = None
    start: int = 0
    end: int | None = None
    """With `start`, the slice of the text that counts."""
    setting: Setting = _UNSAID
    tables: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    """Facts that hold for this text alone."""

    @property
    def slice(self) -> str:
        return self.text[self.start : self.end]


class JoinedFacts:
    """The facts of some documents: those of their texts, and those of their `tables`."""

    def __init__(self, text: TextFacts, documents: Sequence[Document], names: Mapping[str, str]) -> None:
        """`names` has, for each selector that comes from tables, the name of its table."""
        self.documents, self.starts = text.documents, text.starts
        self._text, self._given, self._names = text, documents, names
        self._tables = Tables(
            {s: [row for each in documents for row in each.tables.get(n, ())] for s, n in names.items()}
        )

    def present(self) -> Iterable[str]:
        return [*self._text.present(), *self._tables.present()]

    def extent(self, selector: str) -> Extent | None:
        return (self._tables if selector in self._names else self._text).extent(selector)

    def rows(self, selector: str, within: Sequence[Extent] | None = None) -> Sequence[Row]:
        if selector not in self._names:
            return self._text.rows(selector, within)
        if self.documents is None:
            return self._tables.rows(selector)
        name = self._names[selector]
        return [(i, *row) for i, each in enumerate(self._given) for row in each.tables.get(name, ())]

    def forget(self) -> None:
        self._text.forget()


def check_max_chars(max_chars: int) -> int:
    if not isinstance(max_chars, int) or max_chars < 1:
        raise InputError(f"max_chars must be a whole number above 0, not {max_chars!r}")
    return max_chars


def check_text(text: object, max_chars: int, what: str = "text") -> str:
    if not isinstance(text, str):
        raise InputError(f"the {what} must be a string, not {type(text).__name__}")
    if len(text) > max_chars:
        raise InputError(
            f"the {what} has {len(text):,} characters, over the limit of {max_chars:,} (max_chars)"
        )
    return text


def check_span(text: str, start: Any, end: Any) -> tuple[int, int]:
    try:
        start, end = (
            operator.index(0 if start is None else start),
            operator.index(len(text) if end is None else end),
        )
    except TypeError:
        raise InputError("span_start and span_end must be whole numbers") from None
    if not (0 <= start <= len(text) and 0 <= end <= len(text)):
        raise InputError(f"the span [{start}, {end}) lies outside the text, which has {len(text)} characters")
    if start > end:
        raise InputError(f"span_start ({start}) comes after span_end ({end})")
    return start, end


def check_setting(now: object, day_first: object) -> Setting:
    if now is None and day_first is None:
        return _UNSAID
    if day_first is not None and not isinstance(day_first, bool):
        raise InputError(f"day_first must be True or False, not {day_first!r:.60}")
    try:
        if isinstance(now, str):
            now = datetime.fromisoformat(now.strip())
        elif isinstance(now, date) and not isinstance(now, datetime):
            now = datetime.combine(now, time())
        # A text means the time on its writer's own clock, so a time zone changes nothing.
        local = None if now is None else datetime.combine(now.date(), now.time())  # type: ignore[attr-defined]
    except (ValueError, AttributeError):
        raise InputError(
            f"now must be a datetime, or text such as 2031-05-03T09:30, not {now!r:.60}"
        ) from None
    return Setting(local, day_first)
