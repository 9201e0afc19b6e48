"""A caller's script, as a rule set. Its rules see one text at a time, and its `?` gathers from them all."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from ucwm.datalog.database import memory
from ucwm.datalog.parser import parse
from ucwm.datalog.program import Program, key_of
from ucwm.datalog.proofs import frozen
from ucwm.datalog.syntax import ENTRY, Binding, Clause, Column, Const, Row, Var
from ucwm.diagnostics import Source
from ucwm.errors import InputError
from ucwm.limits import MAX_RULE_BYTES
from ucwm.records.record import find_column, spellings
from ucwm.rules.documents import Document, check_text
from ucwm.rules.pairs import RulePair
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Rows
from ucwm.rules.signature import Signature
from ucwm.rules.tables import as_input, field_rows, joinable
from ucwm.rules.text_ruleset import OneFile, TextLinker

COLUMN = "column"
"""The relation that holds a record's other fields."""

_NAME = "query"
_MAX_REPEATS = 10_000
"""Of a row at a time, since Cozo makes a list of them."""


class Question(OneFile[Sequence[Sequence[Any]]]):
    """For a text, it gives each row that `?` would aggregate, and then how often it is derived."""

    signature = Signature(_NAME, "the", (), inputs=(as_input(COLUMN, ("name", "value"), stored=False),))

    @classmethod
    def of(cls, linker: TextLinker, script: str) -> Self:
        """Raises `RuleError`, as for a rule's file."""
        source = Source("<query>", check_text(script, MAX_RULE_BYTES, "script"))
        pair = RulePair(_NAME, _NAME, f"{_NAME}/{_NAME}", parse(source), Source("<query>", ""), shipped=False)
        return cls(linker.with_rule(cls.signature, pair), pair, [ENTRY])

    @cached_property
    def head(self) -> tuple[Column, ...]:
        return self.pair.script.rules[ENTRY][0].columns

    @cached_property
    def columns_read(self) -> set[str] | None:
        """The fields of a record that the script names, or None if it may read any."""
        return None if None in self._column_keys else set(filter(None, self._column_keys))

    @cached_property
    def _column_keys(self) -> set[str | None]:
        atoms = (atom for clause in self.query.program.clauses for atom in clause.atoms)
        return {key_of(atom) for atom in atoms if atom.relation == COLUMN}

    @cached_property
    def program(self) -> Program:
        entry, program = self.pair.linked(), self.linker.program
        if not program.rules[entry][0].aggregated:
            return program
        return program.with_rules({entry: list(map(_counted, program.rules[entry]))})

    def with_columns(self, document: Document, record: object) -> Document:
        """`document`, with those of the record's fields that the script reads. A missing value gives no row."""
        if isinstance(record, Mapping):
            named = sorted(filter(None, self._column_keys))
            roots = {each.strip().casefold() for name in named for each in (name, name.split(".")[0])}
            fields = {
                name: record[name]
                for name in record
                if (name != "text" if self.columns_read is None else str(name).strip().casefold() in roots)
            }
            rows = [row for row in field_rows(fields, joinable) if row[1] is not None]
            document.tables = {**document.tables, COLUMN: _respelt(rows, named, fields)}
        return document

    def decode(self, rows: Rows, given: Document, words: Words) -> Sequence[Sequence[Any]]:
        return rows[ENTRY]


class Tally:
    """What a question has found so far. It keeps each distinct row once, and no text."""

    def __init__(self, question: Question, sources: bool = False) -> None:
        self._head = question.head
        self._keys = [index for index, column in enumerate(self._head) if not column.aggregate]
        self._counts: Counter[str] = Counter()
        self._sources: dict[str, dict[Any, None]] | None = defaultdict(dict) if sources else None

    def add(self, rows: Sequence[Sequence[Any]], source: object) -> None:
        width = len(self._head)
        for row in rows:
            self._counts[_written(row[:width])] += row[width] if len(row) > width else 1
            if self._sources is not None:
                self._sources[self._group(row)][source] = None

    def rows(self) -> list[Row]:
        """Cozo aggregates and sorts them. With sources, a last column lists those behind each row."""
        names = [f"v{index}" for index in range(len(self._head))]
        head = (
            replace(column, var=Var(name, column.var.place))
            for column, name in zip(self._head, names, strict=True)
        )
        repeats = ", each in int_range(times)" * (len(self._keys) < len(names))
        found = f"found[{', '.join(names)}, part, times]"
        script = f"{found} <- $rows; ?[{', '.join(map(str, head))}] := {found}{repeats};"
        parts = [
            [*json.loads(row), done, min(_MAX_REPEATS, count - done)]
            for row, count in self._counts.items()
            for done in range(0, count, _MAX_REPEATS)
        ]
        rows = memory().run(script, {"rows": parts})
        if self._sources is None:
            return list(map(frozen, rows))
        return [(*frozen(row), tuple(self._sources.get(self._group(row), ()))) for row in rows]

    def _group(self, row: Sequence[Any]) -> str:
        return _written([row[index] for index in self._keys])


def _respelt(rows: list[Row], named: Sequence[str], fields: Mapping[Any, Any]) -> list[Row]:
    """`rows`, under the script's own spelling of each name that it has in another letter case."""
    names = dict.fromkeys([*map(str, fields), *(name for name, _ in rows)])
    asked = defaultdict(list)
    for name in named:
        if spellings(name, names):
            asked[find_column(name, names)].append(name)
    return [(spelling, value) for name, value in rows for spelling in asked.get(name, [name])]


def _written(values: Sequence[Any]) -> str:
    """Python takes 1, 1.0 and True for one key, and Cozo does not."""
    try:
        return json.dumps(values)
    except TypeError:
        raise InputError("a query's results cannot hold bytes; use `encode_base64`") from None


def _counted(clause: Clause) -> Clause:
    """The clause without its aggregates, and with a last column that counts each row's derivations."""
    place = clause.head_place
    # Fresh names, since one variable may stand in two aggregates. No rule can use a name with a dot.
    *copies, one = (Var(f"q{index}.", place) for index in range(len(clause.columns) + 1))
    bindings = (Binding(var, column.var, place) for var, column in zip(copies, clause.columns, strict=True))
    return replace(
        clause,
        columns=(*map(Column, copies), Column(one, "count")),
        body=(*clause.body, *bindings, Binding(one, Const(1, place), place)),
    )
