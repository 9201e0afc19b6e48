"""Putting together the script for one run, from the clauses and rows that the pruner leaves."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from operator import itemgetter
from typing import Any, TypeAlias

from ucwm.datalog.database import Database, memory
from ucwm.datalog.facts import Extent, Facts
from ucwm.datalog.optimiser.batching import DOCUMENTS
from ucwm.datalog.optimiser.channels import Channel, channelled
from ucwm.datalog.optimiser.forms import Form, Forms, Shape, carrier
from ucwm.datalog.optimiser.outlines import Outline
from ucwm.datalog.optimiser.pruning import Pruner
from ucwm.datalog.optimiser.staging import OUTPUT, Stages, needs_stages
from ucwm.datalog.program import Program
from ucwm.datalog.syntax import numbered
from ucwm.datalog.tables import TableStore, View
from ucwm.datalog.writer import NO_MAGIC

Carriers: TypeAlias = dict[int, list[object]]
"""The cells to send, by the width of their rows. They go flat: Cozo takes a list in more slowly than its items."""

_MAX_CELLS = 150_000
"""Of one carrier, as a parameter. Cozo holds several copies of a parameter, and only one of a stored table."""


class _Sender:
    """Sends the rows of one channel."""

    def __init__(self, number: int, channel: Channel) -> None:
        self._number, self._selector, self._width = number, channel.selector, len(channel.order) + 1
        self._reorder = None if channel.keeps_order else itemgetter(*channel.order)

    def send(self, facts: Facts, extents: list[Extent], carriers: Carriers) -> None:
        number, cells = self._number, carriers[self._width]
        rows = (
            zip(range(facts.documents or 0))
            if self._selector == DOCUMENTS
            else facts.rows(self._selector, extents)
        )
        for row in map(self._reorder, rows) if self._reorder else rows:
            cells.append(number)
            cells += row


class Plan:
    """`views` are given if the database will be a `TableStore`. Safe to share between threads."""

    def __init__(self, program: Program, outputs: Sequence[str], views: Mapping[str, View] | None = None):
        program, channels = channelled(program)
        stored = {name for name, each in program.inputs.items() if each.stored}
        self._outputs, self._views = outputs, views
        self._pruner = Pruner(program, channels, outputs, {DOCUMENTS, *stored})
        self._writer = Forms(program, channels)
        self._openings = self._writer.openings
        self._senders = {name: _Sender(self._writer.numbers[name], each) for name, each in channels.items()}
        self._widths = {name: len(clauses[0].columns) for name, clauses in program.rules.items()}
        self._recursive = program.recursive()
        self._forms: dict[tuple[Outline, int], Form] = {}
        # Magic sets pay only where rows can stay on disk.
        self._options = "" if stored and views is None else NO_MAGIC

    def run(self, facts: Facts, database: Database) -> list[list[list[Any]]]:
        results: list[list[list[Any]]] = [[] for _ in self._outputs]
        clauses, demands = self._pruner.select(facts)
        live = {index: name for index, name in enumerate(self._outputs) if name in demands}
        if not live:
            return results
        if self._views and isinstance(database, TableStore):
            for name in self._views.keys() & demands.keys():
                database.keep(self._views[name])
        forms = [self._forms.get(choice) or self._write(*choice) for choice in clauses]
        carriers: Carriers = defaultdict(list)
        script = self._script(forms, demands, live, facts, carriers)
        parameters = {name: value for form in forms for name, value in form.parameters.items()}
        if self._options and needs_stages(carriers):
            stages = Stages(script, parameters, [self._openings[name] for name in self._recursive])
            for index, rows in zip(live, stages.run(carriers, database), strict=True):
                results[index] = rows
            return results
        rows = _send(script + self._options, parameters, carriers, database)
        if len(live) == 1:
            results[next(iter(live))] = rows
        else:
            ends = [self._widths[name] + 1 for name in self._outputs]
            for row in rows:
                results[row[0]].append(row[1 : ends[row[0]]])
        return results

    def _write(self, outline: Outline, kept: int) -> Form:
        return self._forms.setdefault((outline, kept), self._writer.write(outline.clause, kept))

    def _script(
        self,
        forms: list[Form],
        demands: dict[str, list[Extent]],
        outputs: dict[int, str],
        facts: Facts,
        carriers: Carriers,
    ) -> str:
        """Also fills the `carriers` that the rules read. A rule with nothing left to do but copy is not sent."""
        only: dict[str, Form | None] = {}
        for form in forms:
            only[form.relation] = None if form.relation in only else form
        copies = {n: f.copies for n, f in only.items() if f and f.copies and n not in self._recursive}
        texts = _merged([form for form in forms if form.relation not in copies], carriers)
        for name, extents in demands.items():
            if sender := self._senders.get(name):
                sender.send(facts, extents, carriers)
            elif name not in only and name in self._widths:
                texts.append(f"{self._openings[name]}{_columns(self._widths[name])}]<-[];")
        (name, *others), script = outputs.values(), "".join(texts)
        if self._options and needs_stages(carriers):
            for index, name in outputs.items():
                row = _columns(self._widths[name])
                script += f"{OUTPUT}{index}[{row}]:={self._openings[name]}{row}],;"
        elif others or not only.get(name) or name in copies or name in self._recursive:
            script += self._entry(outputs)
        else:
            script = script.replace(self._openings[name], "?[")
        for name in reversed(copies):  # Readers first, since what is copied may itself be a copy.
            script = script.replace(self._openings[name], copies[name])
        return script

    def _entry(self, outputs: dict[int, str]) -> str:
        """One output's rows as they are. Of several, each row starts with its output's index, and is padded with it."""
        widest = max(map(self._widths.__getitem__, outputs.values()))
        text = ""
        for index, name in outputs.items():
            row, padding = _columns(self._widths[name]), ",o" * (widest - self._widths[name])
            read = f"{self._openings[name]}{row}]"
            text += f"?[o,{row}{padding}]:={read},o={index},;" if len(outputs) > 1 else f"?[{row}]:={read},;"
        return text


def _send(
    script: str, parameters: dict[str, object], carriers: Carriers, database: Database
) -> list[list[Any]]:
    large = [width for width, cells in carriers.items() if len(cells) > _MAX_CELLS]
    if large and database is memory():
        database = TableStore({})  # Of this call's own, so that no other has to wait while it is written.
    with ExitStack() as stored:
        for width, cells in carriers.items():
            if width in large and isinstance(database, TableStore):
                name = stored.enter_context(database.holding(width, cells))
                script = script.replace(carrier(width), f"*{name}[")
            else:
                parameters[f"w{width}"] = cells
                script = f"{carrier(width)}{_columns(width)}]<-chunks($w{width},{width});{script}"
        return database.run(script, parameters)


def _merged(forms: list[Form], carriers: Carriers) -> list[str]:
    """The clauses' texts, with one for all that have the same shape."""
    texts = []
    alike: dict[Shape, list[Form]] = {}
    for form in forms:
        if form.shape:
            alike.setdefault(form.shape, []).append(form)
        else:
            texts.append(form.text)
    for shape, group in alike.items():
        texts.append(shape.text if len(group) > 1 else group[0].text)
        for form in group if len(group) > 1 else ():
            carriers[shape.width] += shape.number, *form.differences
    return texts


@cache
def _columns(width: int) -> str:
    return ",".join(numbered(width))
