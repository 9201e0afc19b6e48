"""Users' data, as rows that Cozo can take: whole tables, and the facts that come with one call."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias
from uuid import UUID

from ucwm.datalog.program import Input
from ucwm.datalog.syntax import Row
from ucwm.diagnostics import did_you_mean
from ucwm.errors import InputError
from ucwm.limits import MAX_FACT_ROWS, MAX_RECORD_NESTING, MAX_TABLE_ROWS
from ucwm.text.forms import encodable
from ucwm.text.schema import POSITION_COLUMNS

TableSource: TypeAlias = str | os.PathLike[str] | Iterable[Any]
"""A file, rows, or a pandas, Polars or Arrow table."""
GivenFacts: TypeAlias = Mapping[str, Iterable[Any]]

_NAME = re.compile(r"(?!(?:not|or|in)$)[^\W\d_]\w{0,99}")


class Table(NamedTuple):
    columns: tuple[str, ...]
    rows: Sequence[Row]


def cell(value: Any, depth: int = 0) -> Any:
    """A value as Cozo takes it. Raises `ValueError`, saying what it is, if Cozo has no such thing."""
    if isinstance(value, str):
        return encodable(str.__str__(value))
    if value is None or isinstance(value, bool) or type(value).__name__ in ("NAType", "NaTType"):
        return value if isinstance(value, bool) else None
    if isinstance(value, int) and abs(value) < 2**63:
        return int(value)
    if isinstance(value, float | Decimal) and math.isfinite(value):
        return float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, list | tuple) and depth < MAX_RECORD_NESTING:
        return tuple(cell(item, depth + 1) for item in value)
    if type(value).__module__ == "numpy" and depth < MAX_RECORD_NESTING:
        is_date = value.dtype.kind == "M"  # Finer than microseconds, it would become a whole number.
        return cell(
            (value.astype("M8[us]") if is_date and "ns" in value.dtype.name else value).tolist(), depth + 1
        )
    raise ValueError(f"{value!r:.60} is not text, a finite number, a boolean, a date, a UUID or None")


def check_name(name: object) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r:.120} cannot name a relation: start with a letter, and use letters, digits and _"
        )
    return name


def as_input(name: str, columns: Sequence[str], stored: bool) -> Input:
    """A header may be any text, but a script needs names, and these must not be taken for positions."""
    plain = [
        c if re.fullmatch(r"(?!null|true|false)[a-z]\w*", c, re.I) and c not in POSITION_COLUMNS else ""
        for c in columns
    ]
    names = [each or f"column_{number}" for number, each in enumerate(plain, 1)]
    said = ", ".join(f"{re.sub('[{}]', '', c)} {{{each}}}" for c, each in zip(columns, names, strict=True))
    meaning = f"a row of the table {name}, with {said}" if stored else f"the caller gave {name} with {said}"
    return Input(name, tuple(names), meaning, stored=f"table_{name}" if stored else None)


def as_table(name: str, source: Any, doubts: dict[str, str] | None = None) -> Table:
    """`doubts` is as for `read_table`."""
    where = f"the table `{check_name(name)}`"
    columns: Sequence[Any]
    if isinstance(source, str | os.PathLike):
        from ucwm.records import read_table

        columns, rows = read_table(source, doubts=doubts)
    elif hasattr(source, "itertuples"):  # pandas
        columns, rows = list(source.columns), source.itertuples(index=False, name=None)
    elif hasattr(source, "iter_rows"):  # Polars
        columns, rows = source.columns, source.iter_rows()
    elif hasattr(source, "column_names"):  # Arrow
        columns, rows = source.column_names, source.to_pylist()
    else:
        rows = _listed(source, where, MAX_TABLE_ROWS)
        columns = _columns_of(rows, where)
    if not columns or len(set(columns)) < len(columns):
        raise InputError(f"{where} needs at least one column, and another name for each")
    return Table(tuple(map(str, columns)), _rows(_listed(rows, where, MAX_TABLE_ROWS), columns, where))


def call_facts(given: GivenFacts | None, declared: Mapping[str, Sequence[str]]) -> dict[str, Sequence[Row]]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"facts must be a mapping from a relation to its rows, not {type(given).__name__}")
    for name in given.keys() - declared.keys():
        advice = (
            did_you_mean(str(name), declared) or "declare its columns under [facts] in the folder's ucwm.toml"
        )
        raise InputError(f"no rule folder declares the facts {name!r:.100}; {advice}")
    return {
        name: _rows(
            _listed(rows, f"the facts `{name}`", MAX_FACT_ROWS), declared[name], f"the facts `{name}`"
        )
        for name, rows in given.items()
    }


def field_rows(
    fields: Mapping[Any, Any], convert: Callable[[Any], Any], path: Sequence[str] = ()
) -> list[Row]:
    """`(name, value)` for each value of a record, and for each item of a list. Nested names are joined with dots."""
    rows = []
    for key, value in fields.items():
        names = [*path, encodable(str(key))]
        for item in value if isinstance(value, list | tuple | set | frozenset) else [value]:
            if isinstance(item, Mapping) and len(path) < MAX_RECORD_NESTING:
                rows += field_rows(item, convert, names)
                continue
            try:
                rows.append((".".join(names), convert(item)))
            except ValueError as error:
                raise InputError(f"in `{'.'.join(names):.60}`, {error}") from None
    return rows


def _listed(rows: Any, where: str, limit: int) -> list[Any]:
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InputError(f"{where} must be a list of rows, not {type(rows).__name__}")
    listed = [row for row, _ in zip(rows, range(limit + 1), strict=False)]
    if len(listed) > limit:
        raise InputError(f"{where} is over the limit of {limit:,} rows")
    return listed


def _columns_of(rows: list[Any], where: str) -> Sequence[Any]:
    if not rows:
        raise InputError(f"{where} has no rows to tell its columns by; give a file or a DataFrame")
    first = rows[0]
    if isinstance(first, Mapping) or hasattr(first, "_fields"):
        return list(getattr(first, "_fields", first))
    if not isinstance(first, list | tuple):
        return ["column_1"]
    second = rows[1] if rows[1:] and isinstance(rows[1], list | tuple) else ()
    if {*map(type, first)} == {str} and any(isinstance(value, int | float) for value in second):
        raise InputError(f"{where} seems to start with a header; leave it out, or give each row as a dict")
    return [f"column_{number}" for number in range(1, len(first) + 1)]


def _rows(rows: Iterable[Any], columns: Sequence[Any], where: str) -> list[Row]:
    checked = []
    for number, row in enumerate(rows, 1):
        try:
            if isinstance(row, Mapping):
                if missing := [name for name in columns if name not in row]:
                    raise ValueError(f"the column `{missing[0]}` is missing")
                if len(row) > len(columns):
                    raise ValueError(
                        f"there is no column `{next(name for name in row if name not in columns)}`"
                    )
                row = [row[name] for name in columns]
            elif not isinstance(row, list | tuple):
                row = [row]
            if len(row) != len(columns):
                names = ", ".join(map(str, columns))
                raise ValueError(
                    f"it has {len(row)} value{'s' * (len(row) != 1)} for {len(columns)} columns ({names})"
                )
            checked.append(tuple(map(joinable, row)))
        except ValueError as error:
            raise InputError(f"{where}, row {number}: {error}") from None
    return checked


def joinable(value: Any) -> Any:
    """5.0 does not join with 5, and the text's own numbers are whole wherever they can be."""
    value = None if isinstance(value, float) and value != value else cell(value)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
