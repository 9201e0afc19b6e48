"""Keyword tables: TOML files of named classes, and laying users' tables over the shipped ones."""

import math
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import regex

from ucwm.cache import remembered
from ucwm.diagnostics import Diagnostic, Place, Source, did_you_mean

_LISTS = ("words", "add", "exact", "cased", "shapes", "patterns", "include", "remove", "except", "samples")
_KEYS: dict[str, type] = {"doc": str, "public": bool, "requires": str, "lead": int, "values": dict}
_KEYS |= dict.fromkeys(_LISTS, list) | dict.fromkeys(("literal", "fuzzy"), bool)
_KEYS |= dict.fromkeys(("table", "column", "key"), str) | {"spellings": dict}
_TOML_TYPES = {
    str: "a string",
    bool: "true or false",
    dict: "a table of numbers, or one of strings",
    list: "a list of strings",
}
_NUMBER_CLASSES = ("number_word", "number_scale", "number_suffix")
_MAX_LEAD = 100
_CLASS_NAME = re.compile(r'^\[?"?([\w-]+)"?[\].]', re.MULTILINE)


class Table(Protocol):
    """A user's table of data."""

    @property
    def columns(self) -> Sequence[str]: ...

    @property
    def rows(self) -> Sequence[Sequence[Any]]: ...


class Pattern(NamedTuple):
    expression: str
    requires: str | None
    """What some token must contain before the pattern is worth trying."""
    lead: int | None
    """How many tokens before such a token a match may start. None is anywhere in the text."""


@dataclass(slots=True)
class KeywordClass:
    """A named set of words, phrases and patterns. docs/keywords.md describes each field."""

    name: str
    source: Source
    doc: str = ""
    public: bool = False
    literal: bool = False
    fuzzy: bool = False
    words: list[str] = field(default_factory=list)
    exact: list[str] = field(default_factory=list)
    cased: list[str] = field(default_factory=list)
    shapes: list[str] = field(default_factory=list)
    patterns: list[Pattern] = field(default_factory=list)
    include: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    exceptions: list[str] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    keyed: list[tuple[str, Any]] = field(default_factory=list)
    """More `words`, each with its key: the cells of a table's column, and `spellings`."""
    samples: list[str] = field(default_factory=list)

    def extend(self, table: dict[str, Any]) -> None:
        self.doc = self.doc or table.get("doc", "")
        self.public |= table.get("public", False)
        self.literal = table.get("literal", self.literal)
        self.fuzzy = table.get("fuzzy", self.fuzzy)
        added = [*table.get("words", ()), *table.get("add", ())]
        self.words += added
        self.exact += [*table.get("exact", ()), *table.get("values", ())]
        self.cased += table.get("cased", ())
        self.shapes += table.get("shapes", ())
        self.patterns += [
            Pattern(p, table.get("requires"), table.get("lead")) for p in table.get("patterns", ())
        ]
        self.include += table.get("include", ())
        self.remove = [word for word in self.remove if word not in added] + table.get("remove", [])
        self.exceptions = [word for word in self.exceptions if word not in added] + table.get("except", [])
        self.values |= table.get("values", {})
        self.keyed += [
            (entry, key) for key, entries in table.get("spellings", {}).items() for entry in entries
        ]
        self.samples += table.get("samples", ())


class Keywords:
    """The keyword classes of one language.

    A user's class with the name of a private shipped class hides it from the user's rules, and the shipped
    class carries on under the name in `hidden`. So a new private class can never change a user's rule.
    """

    def __init__(
        self,
        shipped: Iterable[Source],
        users: Iterable[Source],
        problems: list[Diagnostic],
        tables: Mapping[str, Table] = {},
    ) -> None:
        self.classes: dict[str, KeywordClass] = {}
        self.hidden: dict[str, str] = {}
        for source in shipped:
            found, faults = _read_shipped(source)
            problems += faults
            for name, table in found:
                problems += self._add(source, name, table, tables)
        self._private = private = {name for name, each in self.classes.items() if not each.public}
        shipped_includes = {name: len(each.include) for name, each in self.classes.items()}
        for source in users:
            for name, table in _read(source, problems):
                edits = "add" in table or (
                    "remove" in table and not {"words", "shapes", "include", "table"} & set(table)
                )
                if edits and name not in self.classes:
                    advice = did_you_mean(name, self.classes) or "a new class lists its entries under `words`"
                    message = f"there is no class `{name}` to change"
                    problems.append(Diagnostic("unknown-class", message, _place(source, name), advice))
                if name in private and not edits and name not in self.hidden:
                    self._hide(name, shipped_includes)
                    message = f"`{name}` is also a private shipped class, which this does not change"
                    advice = "use `add` to extend the shipped class, or choose another name"
                    problems.append(Diagnostic("shadowed", message, _place(source, name), advice, "warning"))
                problems += self._add(source, name, table, tables)
        faulty = {each.place.source.text for each in problems if each.code == "table" and each.place}
        self.names = {*self.classes, *(name for text in faulty for name in _CLASS_NAME.findall(text))}
        """With the classes of faulty tables, so that one fault is not reported again at each use."""
        for each in self.classes.values():
            for unknown in (name for name in each.include if name not in self.names):
                place, advice = (
                    _place(each.source, each.name, unknown),
                    did_you_mean(unknown, self.classes) or "",
                )
                problems.append(
                    Diagnostic("unknown-class", f"unknown keyword class `{unknown}`", place, advice)
                )

    def _add(
        self, source: Source, name: str, table: dict[str, Any], tables: Mapping[str, Table]
    ) -> Iterator[Diagnostic]:
        each = self.classes.setdefault(name, KeywordClass(name, source))
        each.extend(table)
        if each.literal and each.fuzzy:
            yield Diagnostic("table", "a class cannot be both `literal` and `fuzzy`", _place(source, name))
        if "table" not in table:
            return
        if (data := tables.get(table["table"])) is None:
            advice = did_you_mean(table["table"], tables) or "a table is a file in rules_cozo/tables/"
            place = _value_place(source, name, "table")
            yield Diagnostic("unknown-table", f"unknown table `{table['table']}`", place, advice)
            return
        columns = list(data.columns)
        unknown = [key for key in ("column", "key") if key in table and table[key] not in columns]
        for key in unknown:
            message = f"the table `{table['table']}` has no column `{table[key]}`"
            advice = did_you_mean(table[key], columns) or f"its columns are {', '.join(columns)}"
            yield Diagnostic("unknown-column", message, _value_place(source, name, key), advice)
        if not unknown:
            text, id = columns.index(table["column"]), columns.index(table.get("key", columns[0]))
            each.keyed += [(str(row[text]), row[id]) for row in data.rows if row[text] is not None]

    def _hide(self, name: str, shipped_includes: dict[str, int]) -> None:
        self.hidden[name] = alias = f"ucwm/{name}"
        self.classes[alias] = self.classes.pop(name)
        self.classes[alias].name = alias
        shipped_includes[alias] = shipped_includes.pop(name)
        for owner, count in shipped_includes.items():
            include = self.classes[owner].include
            include[:count] = [alias if each == name else each for each in include[:count]]

    def offered(self) -> list[str]:
        """The classes that are meant for users' rules: the public ones, and their own."""
        private = {self.hidden.get(name, name) for name in self._private}
        return [name for name in self.classes if name not in private]

    def with_keys(self) -> list[str]:
        """The classes of which some entries have a key, with those that include them."""
        found = [name for name, each in self.classes.items() if each.keyed or each.values]
        for name in found:
            found += [n for n, each in self.classes.items() if name in each.include and n not in found]
        return found

    def values(self, name: str) -> dict[str, float]:
        found = self.classes.get(self.hidden.get(name, name))
        return {word.casefold(): value for word, value in found.values.items()} if found else {}

    def samples(self, name: str, count: int = 5) -> list[str]:
        """A few entries of the class, to show what would match."""
        found: list[str] = []
        names = [name]
        for each in (self.classes[n] for n in names if n in self.classes):
            removed = {*each.remove, *self.classes[name].remove}
            entries = each.samples or each.words[:50] + each.exact[:50] + each.cased[:50] + [
                cell for cell, _ in each.keyed[:50]
            ]
            found += [entry for entry in entries if entry not in removed]
            names += [included for included in each.include if included not in names and not each.samples]
            if len(found) >= count:
                break
        if not found and name in self.classes:
            patterns = [*self.classes[name].shapes, *(p.expression for p in self.classes[name].patterns)]
            found = [f"/{pattern}/" for pattern in patterns if len(pattern) < 60][:2]
        return list(dict.fromkeys(found))[:count]


@remembered
def _read_shipped(source: Source) -> tuple[list[tuple[str, dict[str, Any]]], list[Diagnostic]]:
    problems: list[Diagnostic] = []
    return list(_read(source, problems)), problems


def _read(source: Source, problems: list[Diagnostic]) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        tables = tomllib.loads(source.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        message, _, where = str(error).partition(" (at ")
        line, column = map(int, re.findall(r"\d+", where) or (source.text.count("\n") + 1, 1))
        at = sum(len(text) + 1 for text in source.text.split("\n")[: line - 1]) + column - 1
        advice = "quote each entry with straight quotes; a pattern takes single ones, as in '\\d+'"
        problems.append(Diagnostic("table", f"invalid TOML: {message}", Place(source, at, at + 1), advice))
        return
    for name, table in tables.items():
        if found := list(_check(source, name, table)):
            problems += found
        else:
            yield name, table


def _check(source: Source, name: str, table: object) -> Iterator[Diagnostic]:
    if not isinstance(table, dict):
        advice = f'write `[{name}]`, and under it `words = ["..."]`'
        yield Diagnostic("table", f"`{name}` is not a class", source.find(name), advice)
        return
    if not table.keys().isdisjoint(("table", "column", "key")) and not table.keys() >= {"table", "column"}:
        message = "a class that takes its entries from a table needs both `table` and `column`"
        yield Diagnostic("table", message, _place(source, name))
    for key, value in table.items():
        if key not in _KEYS:
            advice = did_you_mean(key, _KEYS) or f"a class takes {', '.join(_KEYS)}"
            yield Diagnostic("table", f"unknown key `{key}`", _place(source, name, key), advice)
        elif key == "lead":
            if type(value) is not int or not 0 <= value <= _MAX_LEAD or "requires" not in table:
                message = f"`lead` must be a whole number from 0 to {_MAX_LEAD}, beside a `requires`"
                yield Diagnostic("table", message, _place(source, name, key))
        elif key == "spellings":
            if not isinstance(value, dict) or not all(map(_are_entries, value.values())):
                message = "`spellings` must be a table of lists of strings, with no empty entry"
                yield Diagnostic("table", message, _place(source, name, key))
        elif (
            not isinstance(value, _KEYS[key])
            or (isinstance(value, list) and not _are_entries(value))
            or (isinstance(value, dict) and not _are_values(value, name))
        ):
            kind = (
                "a table of numbers"
                if key == "values" and name in _NUMBER_CLASSES
                else _TOML_TYPES[_KEYS[key]]
            )
            message = f"`{key}` must be {kind}, with no empty entry"
            yield Diagnostic("table", message, _place(source, name, key))
        elif key in ("shapes", "patterns", "requires"):
            for pattern in value if isinstance(value, list) else [str(value)]:
                try:
                    compile_pattern(pattern, key)
                except (regex.error, RecursionError) as error:
                    yield Diagnostic("table", f"invalid pattern: {error}", _place(source, name, pattern))


def _are_entries(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item.strip() for item in value)


def _are_values(values: dict[str, object], name: str) -> bool:
    numbers = all(type(v) is int or (type(v) is float and math.isfinite(v)) for v in values.values())
    strings = name not in _NUMBER_CLASSES and all(type(value) is str for value in values.values())
    return (numbers or strings) and all(map(str.strip, values))


def compile_pattern(pattern: str, key: str) -> regex.Pattern[str]:
    # A pattern must end where a token does, so `ab|abc` has to go on to its second choice.
    whole = rf"(?:{pattern})(?!(?<=\p{{Latin}})\p{{Latin}}|(?<=\d)\d)" if key == "patterns" else pattern
    return regex.compile(whole)


def _place(source: Source, name: str, fragment: str | None = None) -> Place:
    header = source.find(f"[{name}]")
    return source.find(fragment, header.start) if fragment else header


def _value_place(source: Source, name: str, key: str) -> Place:
    header = _place(source, name)
    found = re.compile(rf"\b{key}\s*=\s*(\"[^\"\n]*\"|'[^'\n]*')").search(source.text, header.end)
    return Place(source, *found.span(1)) if found else header
