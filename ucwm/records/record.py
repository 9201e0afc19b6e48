"""One record, and the names of its fields."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ucwm.errors import InputError
from ucwm.records.chat import as_messages, last_user_text

_OPTIONS = {"text": "--column", "label": "--label"}
"""For the columns that are read by default, the option that names another."""

BARE = "\0"
"""The one field of an item of a JSON array that is no object, in a file that is read to be copied."""

_NAMES_SHOWN = 20
_INDEX = re.compile("-?[0-9]{1,9}")


@dataclass(slots=True)
class Record:
    """The columns that were asked for, and all the others."""

    source: str
    row: int
    """Counts records from 1. Headers and blank lines are not records."""
    line: int | None
    values: dict[str, Any]
    """By the names that they were asked for, however the file spells them."""
    others: dict[str, Any]
    """With any nested field of which a value is only a part."""
    error: str | None = None
    separator: str | None = None
    """Of the table that it is a row of, if that has only text for cells."""

    @classmethod
    def of(
        cls,
        source: str,
        row: int,
        line: int | None,
        fields: dict[str, Any] | InputError,
        columns: Iterable[str],
        separator: str | None = None,
    ) -> "Record":
        if isinstance(fields, InputError):
            return cls(source, row, line, {}, {}, str(fields))
        values, others = {}, dict(fields)
        for column in columns:
            try:
                name, values[column] = locate(column, fields)
            except InputError as error:
                return cls(source, row, line, {}, {}, str(error))
            if not isinstance(fields[name], dict | list):
                others.pop(name, None)
        return cls(source, row, line, values, others, None, separator)

    @property
    def place(self) -> str:
        line = f" (line {self.line})" if self.line not in (None, self.row) else ""
        return f"{self.source}, row {self.row}{line}"

    def value(self, column: str) -> Any:
        if self.error:
            raise InputError(self.error)
        return self.values[column]

    def messages(self, column: str) -> list[dict[str, Any]] | None:
        """The conversation in `column`, if it holds one."""
        return as_messages(self.value(column))

    def text(self, column: str) -> str:
        """Of a conversation, the user's last message."""
        value = self.value(column)
        if messages := as_messages(value):
            return last_user_text(messages)
        if not isinstance(value, str):
            raise InputError(f"`{column}` is {'null' if value is None else f'{value!r:.40}'}, not text")
        return value


def spellings(column: str, names: Iterable[str]) -> list[str]:
    """The names that stand for `column`: itself, or else those that differ only in case and spaces."""
    alike = [name for name in names if name.strip().casefold() == column.strip().casefold()]
    return [name for name in alike if name == column] or alike


def find_column(column: str, names: Collection[str]) -> str:
    found = spellings(column, names)
    if len(found) > 1:
        raise InputError(f"more than one column could be `{column}`: {some_names(found)}")
    if not found:
        advice = f"; name one with {_OPTIONS[column]}" if names and column in _OPTIONS else ""
        raise InputError(f"no column `{column}`; there is {some_names(names) or 'none'}{advice}")
    return found[0]


def path_of(column: str, names: Collection[str]) -> tuple[str, list[str]]:
    """The field that `column` names, and the steps that lead into it, as in `messages.0.content`."""
    first, *steps = column.split(".")
    if steps and not spellings(column, names) and spellings(first, names):
        return find_column(first, names), steps
    return find_column(column, names), []


def locate(column: str, fields: Mapping[str, Any]) -> tuple[str, Any]:
    """The field that holds `column`, and the value there."""
    if column in fields:
        return column, fields[column]
    name, steps = path_of(column, fields)
    value, path = fields[name], name
    for step in steps:
        if isinstance(value, dict) and spellings(step, value):
            value = value[find_column(step, value)]
        elif isinstance(value, list) and _INDEX.fullmatch(step) and -len(value) <= int(step) < len(value):
            value = value[int(step)]
        else:
            inside = f", only {some_names(value)}" if value and isinstance(value, dict) else ""
            raise InputError(f"no column `{column}`: `{path}` has no `{step}`{inside}")
        path += f".{step}"
    return name, value


def some_names(names: Collection[str]) -> str:
    shown = ", ".join(f"`{name:.40}`" for name in list(names)[:_NAMES_SHOWN])
    return shown + (", ..." if len(names) > _NAMES_SHOWN else "")


def carry(fields: Mapping[str, Any], reserved: Collection[str]) -> dict[str, Any]:
    """`fields`, with `input_` put before each name that an output needs for itself."""
    carried = {}
    for name, value in fields.items():
        if name in reserved:
            while name in reserved or name in fields or name in carried:
                name = f"input_{name}"
        carried[name] = value
    return carried
