"""How facts travel.

Each relation costs Cozo time, so the channels of one width go in one carrier, each under its number. That number
costs time for every row, so a channel with many rows goes apart. Cells go flat: Cozo is slow to take in a list.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import Any

from ucwm.datalog.database import Database, memory
from ucwm.datalog.facts import Extent, Facts
from ucwm.datalog.optimiser.batching import DOCUMENTS
from ucwm.datalog.optimiser.channels import Channel
from ucwm.datalog.syntax import numbered
from ucwm.datalog.tables import TableStore

_APART = range(40, 20_000)
"""How many rows a channel has, if it goes apart."""
_MAX_CELLS = 150_000
"""Of one carrier, as a parameter. Cozo holds several copies of a parameter, and only one of a stored table."""


def carrier(width: int) -> str:
    """What a carrier's atoms start with. No string holds a raw tab, so it can be replaced throughout a script."""
    return f"\tw{width}["


@cache
def columns(width: int) -> str:
    return ",".join(numbered(width))


class Sender:
    """A channel, with its place in a carrier."""

    def __init__(self, number: int, channel: Channel) -> None:
        self.number, self.channel, self.width = number, channel, len(channel.order) + 1
        self.opening = f"{carrier(self.width)}{number},"
        order = channel.order
        self.in_order = itemgetter(*order) if len(order) > 1 else lambda row: [row[at] for at in order]


class Carriers:
    """The rows that one run sends."""

    def __init__(self, facts: Facts) -> None:
        self.cells: dict[int, list[object]] = defaultdict(list)
        """By the width of their rows."""
        self.named: set[object] = set()
        """The numbers of the channels that are read by way of a shape, and so cannot go apart."""
        self._apart: dict[Sender, list[object]] = {}
        self._facts = facts

    def __len__(self) -> int:
        return sum(map(len, self.cells.values())) + sum(map(len, self._apart.values()))

    def add(self, sender: Sender, extents: Sequence[Extent]) -> None:
        facts, selector = self._facts, sender.channel.selector
        rows = [*zip(range(facts.documents or 0))] if selector == DOCUMENTS else facts.rows(selector, extents)
        if len(rows) in _APART and sender.width > 1 and sender.number not in self.named:
            self._apart[sender] = [*chain.from_iterable(map(sender.in_order, rows))]
        else:
            self._carry(sender, map(sender.in_order, rows))

    def all_carried(self) -> dict[int, list[object]]:
        """The `cells`, with no channel apart."""
        while self._apart:
            sender, cells = self._apart.popitem()
            self._carry(sender, zip(*[iter(cells)] * (sender.width - 1), strict=True))
        return self.cells

    def send(self, script: str, parameters: dict[str, object], database: Database) -> list[list[Any]]:
        """The rows of a script that reads them."""
        for sender, cells in self._apart.items():
            name, width = f"c{sender.number}", sender.width - 1
            parameters[name], script = cells, script.replace(sender.opening, f"{name}[")
            script = f"{name}[{columns(width)}]<-chunks(${name},{width});{script}"
        large = [width for width, cells in self.cells.items() if len(cells) > _MAX_CELLS]
        if large and database is memory():
            database = TableStore({})  # Of this call's own, so that no other has to wait while it is written.
        with ExitStack() as stored:
            for width, cells in self.cells.items():
                if width in large and isinstance(database, TableStore):
                    name = stored.enter_context(database.holding(width, cells))
                    script = script.replace(carrier(width), f"*{name}[")
                else:
                    parameters[f"w{width}"] = cells
                    script = f"{carrier(width)}{columns(width)}]<-chunks($w{width},{width});{script}"
            return database.run(script, parameters)

    def _carry(self, sender: Sender, rows: Iterable[Sequence[object]]) -> None:
        number, cells = sender.number, self.cells[sender.width]
        for row in rows:
            cells.append(number)
            cells += row
