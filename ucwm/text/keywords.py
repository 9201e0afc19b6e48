"""Keyword classes, and laying users' tables of them over the shipped ones."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from ucwm.diagnostics import Diagnostic, Source, did_you_mean
from ucwm.text.keyword_files import class_place, read, read_shipped, value_place
from ucwm.text.languages import language_of
from ucwm.text.samples import typical

EVERY_LANGUAGE = "common"

_ENTRIES = frozenset({"words", "add", "exact", "cased", "shapes", "patterns", "values", "spellings", "table"})
_CLASS_NAME = re.compile(r'^\[?"?([\w-]+)"?[\].]', re.MULTILINE)
_SAMPLED, _LONG_ENTRY = 50, 10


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
        reference: Sequence[Source] = (),
        others: Iterable[Source] = (),
    ) -> None:
        """`others` are the tables of other languages, whose classes are empty here unless these tables fill them.

        Those of them that are the `reference` also lend a class what it leaves unsaid: `doc`, `public` and `include`.
        """
        self.classes: dict[str, KeywordClass] = {}
        self.hidden: dict[str, str] = {}
        self._shortest: dict[str, int] = {}
        self._with_words: set[str] = set()
        self._with_includes: set[str] = set()
        self.shipped = dict.fromkeys(shipped).keys()
        lent = [(source, *each) for source in reference for each in read_shipped(source)[0]]
        for source in self.shipped:
            found, faults = read_shipped(source)
            problems += faults
            for name, table in found:
                problems += self._add(source, name, table, tables)
        public = {name for _, name, table in lent if table.get("public")}
        private = {name for name, each in self.classes.items() if not (each.public or name in public)}
        self._lend([each for each in lent if each[1] in self.classes])
        self._private = private | {name for _, name, _ in lent if name not in public}
        shipped_includes = {name: len(each.include) for name, each in self.classes.items()}
        for source in users:
            for name, table in read(source, problems):
                edits = "add" in table or (
                    "remove" in table and not {"words", "shapes", "include", "table"} & set(table)
                )
                if edits and name not in self.classes and all(name != each[1] for each in lent):
                    advice = did_you_mean(name, self.classes) or "a new class lists its entries under `words`"
                    message = f"there is no class `{name}` to change"
                    problems.append(Diagnostic("unknown-class", message, class_place(source, name), advice))
                if name in private and not edits and name not in self.hidden:
                    self._hide(name, shipped_includes)
                    message = f"`{name}` is also a private shipped class, which this does not change"
                    advice = "use `add` to extend the shipped class, or choose another name"
                    problems.append(
                        Diagnostic("shadowed", message, class_place(source, name), advice, "warning")
                    )
                problems += self._add(source, name, table, tables)
        self._lend([each for each in lent if each[1] not in shipped_includes and each[1] not in self.hidden])
        elsewhere = [
            (source, *each) for source in others if source not in reference for each in read(source, [])
        ]
        self._to_fill = {name for _, name, table in (*lent, *elsewhere) if _has_entries(table)}
        for source, name, _ in elsewhere:
            self.classes.setdefault(name, KeywordClass(name, source))
        faulty = {each.place.source.text for each in problems if each.code == "table" and each.place}
        self.names = {*self.classes, *(name for text in faulty for name in _CLASS_NAME.findall(text))}
        """With the classes of faulty tables, so that one fault is not reported again at each use."""
        for each in self.classes.values():
            for unknown in (name for name in each.include if name not in self.names):
                place, advice = (
                    class_place(each.source, each.name, unknown),
                    did_you_mean(unknown, self.classes) or "",
                )
                problems.append(
                    Diagnostic("unknown-class", f"unknown keyword class `{unknown}`", place, advice)
                )

    @property
    def is_complete(self) -> bool:
        """Whether no other language has words that this one may lack."""
        return not self._to_fill

    @cached_property
    def filled(self) -> set[str]:
        """The classes that can match."""
        lists = (
            (n, (c.words, c.exact, c.cased, c.shapes, c.patterns, c.keyed)) for n, c in self.classes.items()
        )
        return self._with_includers(name for name, entries in lists if any(entries))

    @cached_property
    def worded(self) -> set[str]:
        """Those that have entries for this language, and not only for every language."""
        return self._with_includers(self._with_words)

    @cached_property
    def to_fill(self) -> set[str]:
        """Those that have entries in another language."""
        return self._with_includers(self._to_fill)

    def _with_includers(self, names: Iterable[str]) -> set[str]:
        found = set(names)
        while more := {n for n, each in self.classes.items() if not found.isdisjoint(each.include)} - found:
            found |= more
        return found

    def _lend(self, lent: Sequence[tuple[Source, str, dict[str, Any]]]) -> None:
        for source, name, table in lent:
            each = self.classes.setdefault(name, KeywordClass(name, source))
            each.extend({key: table[key] for key in ("doc", "public") if key in table})
            each.include += table.get("include", ()) if name not in self._with_includes else ()

    def _add(
        self, source: Source, name: str, table: dict[str, Any], tables: Mapping[str, Table]
    ) -> Iterator[Diagnostic]:
        each = self.classes.setdefault(name, KeywordClass(name, source))
        each.extend(table)
        if source.path.lower().split("/")[-2:-1] != [EVERY_LANGUAGE]:
            self._with_words.update([name] * _has_entries(table))
            self._with_includes.update([name] * ("include" in table))
        if each.literal and each.fuzzy:
            yield Diagnostic(
                "table", "a class cannot be both `literal` and `fuzzy`", class_place(source, name)
            )
        if "table" not in table:
            return
        if (data := tables.get(table["table"])) is None:
            advice = did_you_mean(table["table"], tables) or "a table is a file in rules_cozo/tables/"
            place = value_place(source, name, "table")
            yield Diagnostic("unknown-table", f"unknown table `{table['table']}`", place, advice)
            return
        columns = list(data.columns)
        in_any_case = {each.casefold(): at for at, each in enumerate(columns)}
        places = {
            key: columns.index(table[key])
            if table[key] in columns
            else in_any_case.get(table[key].casefold())
            for key in ("column", "key")
            if key in table
        }
        unknown = [key for key, at in places.items() if at is None]
        for key in unknown:
            message = f"the table `{table['table']}` has no column `{table[key]}`"
            advice = did_you_mean(table[key], columns) or f"its columns are {', '.join(columns)}"
            yield Diagnostic("unknown-column", message, value_place(source, name, key), advice)
        if not unknown:
            text, id = places["column"] or 0, places.get("key") or 0
            each.keyed += dict.fromkeys(
                (str(row[text]), row[id]) for row in data.rows if row[text] is not None
            )

    def _hide(self, name: str, shipped_includes: dict[str, int]) -> None:
        self.hidden[name] = alias = f"ucwm/{name}"
        self._with_words.update([alias] * (name in self._with_words))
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

    def shortest_entry(self, name: str) -> int:
        """Its length, as a guess at how rare the class is. A shape may fit any word, and a pattern seldom does."""
        if name not in self._shortest and (each := self.classes.get(name)):
            self._shortest[name] = _LONG_ENTRY  # Classes may include each other.
            entries = (
                *each.words[:_SAMPLED],
                *each.exact[:_SAMPLED],
                *(text for text, _ in each.keyed[:_SAMPLED]),
            )
            lengths = (*map(len, entries), *map(self.shortest_entry, each.include), *[1] * len(each.shapes))
            self._shortest[name] = min(lengths, default=_LONG_ENTRY)
        return self._shortest.get(name, _LONG_ENTRY)

    def samples(self, name: str, count: int = 5, language: str = "en") -> list[str]:
        """A few typical entries of the class, to show what would match."""
        if name not in self.classes:
            return []
        names, lists = [name], []
        for each in (self.classes[n] for n in names if n in self.classes):
            removed = {*each.remove, *self.classes[name].remove}
            entries = each.samples or [
                *each.words,
                *each.exact,
                *each.cased,
                *(text for text, _ in each.keyed[:50]),
            ]
            lists.append([entry for entry in entries if entry not in removed])
            names += [included for included in each.include if included not in names and not each.samples]
        each = self.classes[name]
        if found := lists[0][:count] if each.samples else typical(lists, count, language_of(language)):
            return found
        patterns = [*each.shapes, *(pattern.expression for pattern in each.patterns)]
        return [f"/{pattern}/" for pattern in patterns if len(pattern) < 60][:2]


def _has_entries(table: Mapping[str, Any]) -> bool:
    return any(table.get(key) for key in _ENTRIES)
