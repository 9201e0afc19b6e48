"""One record, and the names of its fields."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ucwm.errors import InputError

_NAMES_SHOWN = 20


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
    error: str | None = None

    @classmethod
    def of(
        cls,
        source: str,
        row: int,
        line: int | None,
        fields: dict[str, Any] | InputError,
        columns: Iterable[str],
    ) -> "Record":
        if isinstance(fields, InputError):
            return cls(source, row, line, {}, {}, str(fields))
        try:
            names = {
                column: column if column in fields else find_column(column, fields) for column in columns
            }
        except InputError as error:
            return cls(source, row, line, {}, {}, str(error))
        values = {column: fields[name] for column, name in names.items()}
        others = {name: value for name, value in fields.items() if name not in names.values()}
        return cls(source, row, line, values, others)

    @property
    def place(self) -> str:
        line = f" (line {self.line})" if self.line not in (None, self.row) else ""
        return f"{self.source}, row {self.row}{line}"

    def value(self, column: str) -> Any:
        if self.error:
            raise InputError(self.error)
        return self.values[column]

    def text(self, column: str) -> str:
        value = self.value(column)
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
        raise InputError(f"more than one column could be `{column}`: {listed(found)}")
    if not found:
        raise InputError(f"no column `{column}`; there is {listed(names) or 'none'}")
    return found[0]


def listed(names: Collection[str]) -> str:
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
