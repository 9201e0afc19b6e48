"""A script with very many rows is run one rule at a time, each into a table that goes when its last reader is done.

While a query runs, Cozo holds every row of a stratum, at some 400 bytes each. A stored row takes a third of that.
Precondition: a tab stands before each rule's name and nowhere else, as `forms` writes them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from graphlib import TopologicalSorter
from itertools import chain
from typing import Any

from ucwm.datalog.database import Database
from ucwm.datalog.optimiser.carriers import carrier
from ucwm.datalog.tables import TableStore
from ucwm.datalog.writer import NO_MAGIC

OUTPUT = "\to"
"""What the name of a rule starts with, if it copies an output whole. They stand in for the script's entry."""
_OPENING = re.compile(r"\t\w+\[")
_COLUMN = r"(?:\w+|\w+\(\w+\))"
_STORABLE = re.compile(rf"{_OPENING.pattern}{_COLUMN}(?:,{_COLUMN})*\]:=")

_MAX_CELLS = 800_000
"""Of all the carriers of a script that is run at once, which is quicker."""
_MAX_ROWS = 350_000
"""Of a table that a clause reads. With more, it makes its rows in several shares."""
_RUN = 1024
"""Of the whole numbers that go to one share, so that a text which repeats itself is still shared out evenly."""


def needs_stages(cells: int) -> bool:
    return cells > _MAX_CELLS


class Stages:
    """Rules and carriers go by their openings. Recursive and constant rules are sent with each reader."""

    def __init__(self, script: str, parameters: Mapping[str, object], recursive: Collection[str]) -> None:
        self._parameters = parameters
        self._rules: dict[str, list[str]] = defaultdict(list)
        for clause in re.split("(?<=;)(?=\t)", script):
            self._rules[clause[: clause.index("[") + 1]].append(clause)
        unfit = (name for name, clauses in self._rules.items() if not all(map(_can_store, clauses)))
        self._unstored = {*recursive, *unfit}
        self._tables: dict[str, str] = {}
        self._sizes: dict[str, int] = {}
        """The rows of each table, or of a carrier's largest channel."""

    def run(self, carriers: Mapping[int, list[object]], database: Database) -> list[list[list[Any]]]:
        """The rows of each output."""
        store = database if isinstance(database, TableStore) else TableStore({})
        names = self._outputs()
        reads = {name: self._needed(clauses) - self._unstored for name, clauses in self._rules.items()}
        reads = {name: reads[name] for name in reads if name not in self._unstored}
        order = TopologicalSorter({name: sorted(read) for name, read in reads.items()}).static_order()
        readers = Counter(chain(names, *reads.values()))
        with ExitStack() as stack:
            lives = {name: stack.enter_context(ExitStack()) for name in readers}
            for width, cells in carriers.items():
                if life := lives.get(carrier(width)):
                    self._sizes[carrier(width)] = max(Counter(cells[::width]).values(), default=0)
                    self._tables[carrier(width)] = life.enter_context(store.holding(width, cells))
            for name in filter(reads.__contains__, order):
                width = self._width(name)
                self._tables[name] = lives.get(name, stack).enter_context(store.holding(width, []))
                self._fill(name, store)
                self._sizes[name] = store.size(self._tables[name], width)
                for read in reads[name]:
                    readers[read] -= 1
                    if not readers[read]:
                        lives[read].close()
            return [store.emptied(self._tables[name], self._width(name)) for name in names]

    def _width(self, name: str) -> int:
        return len(_head(self._rules[name][0]))

    def _outputs(self) -> list[str]:
        """The rules to empty. An output that copies a stored rule is that rule, unless another output is too."""
        names: list[str] = []
        for name in [name for name in self._rules if name.startswith(OUTPUT)]:
            (read,) = _OPENING.findall(self._rules[name][0], 1)
            if read in self._rules and read not in self._unstored and read not in names:
                del self._rules[name]
                name = read
            names.append(name)
        return names

    def _fill(self, name: str, store: TableStore) -> None:
        every = self._rules[name]
        is_aggregate = not all(map(str.isidentifier, _head(every[0])))
        for clauses in [every] if is_aggregate else ([clause] for clause in every):
            needed = self._needed(clauses)
            others = "".join(
                clause for each in sorted(needed & self._unstored) for clause in self._rules[each]
            )
            for share in _shares(clauses, max((self._sizes.get(each, 0) for each in needed), default=0)):
                script = _OPENING.sub(self._as_stored, share + others) + NO_MAGIC
                store.put(self._tables[name], _head(clauses[0]), script, self._parameters)

    def _as_stored(self, opening: re.Match[str]) -> str:
        return opening[0] if opening[0] in self._unstored else f"*{self._tables[opening[0]]}["

    def _needed(self, clauses: list[str]) -> set[str]:
        """What the clauses read, and what is read in turn by any of that which is not stored."""
        found: set[str] = set()
        for clause in (waiting := [*clauses]):
            for name in {*_OPENING.findall(clause, 1)} - found:
                found.add(name)
                waiting += self._rules[name] if name in self._unstored else ()
        return found


def _head(clause: str) -> list[str]:
    return clause[clause.index("[") + 1 : clause.index("]")].split(",")


def _can_store(clause: str) -> bool:
    """Cozo stores columns by name, and an aggregate's clauses name theirs alike only if none repeats a variable."""
    head = ",".join(_head(clause))
    variables = re.findall(r"\w+\b(?!\()", head)
    return bool(_STORABLE.match(clause)) and ("(" not in head or len(variables) == len({*variables}))


def _shares(clauses: list[str], rows: int) -> Iterator[str]:
    """The clauses as entries. A row's share goes by the columns that are not aggregated, so no group is split."""
    count = rows // _MAX_ROWS + 1 if any(map(str.isidentifier, _head(clauses[0]))) else 1
    for share in range(count):
        text = ""
        for clause in clauses:
            total = "+".join(f"if(is_int({key}),{key},0)" for key in _head(clause) if key.isidentifier())
            test = f"abs(to_int(({total})/{_RUN})%{count})=={share}," if count > 1 else ""
            text += f"?[{clause[clause.index('[') + 1 : -1]}{test};"
        yield text
