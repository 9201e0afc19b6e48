"""Putting together the script for one run, from the clauses and rows that the pruner leaves."""

from collections.abc import Mapping, Sequence
from typing import Any

from ucwm.datalog.database import Database
from ucwm.datalog.facts import Facts
from ucwm.datalog.optimiser import strata
from ucwm.datalog.optimiser.batching import DOCUMENTS
from ucwm.datalog.optimiser.carriers import Carriers, columns
from ucwm.datalog.optimiser.channels import channelled
from ucwm.datalog.optimiser.forms import Form, Forms, Shape
from ucwm.datalog.optimiser.outlines import Variant
from ucwm.datalog.optimiser.pruning import Pruner, Selection
from ucwm.datalog.optimiser.staging import OUTPUT, Stages, needs_stages
from ucwm.datalog.program import Program
from ucwm.datalog.tables import TableStore, View
from ucwm.datalog.writer import NO_MAGIC


class Plan:
    """`views` are given if the database will be a `TableStore`. Safe to share between threads."""

    def __init__(self, program: Program, outputs: Sequence[str], views: Mapping[str, View] | None = None):
        program, channels = channelled(program)
        stored = {name for name, each in program.inputs.items() if each.stored}
        self._outputs, self._views = outputs, views
        self._pruner = Pruner(program, channels, outputs, {DOCUMENTS, *stored})
        self._writer = Forms(program, channels)
        self._openings = self._writer.openings
        self._senders = self._writer.senders
        self._widths = {name: len(clauses[0].columns) for name, clauses in program.rules.items()}
        self._recursive = program.recursive()
        self._forms: dict[Variant, Form] = {}
        # Magic sets pay only where rows can stay on disk.
        self._options = "" if stored and views is None else NO_MAGIC

    def run(self, facts: Facts, database: Database) -> list[list[list[Any]]]:
        results: list[list[list[Any]]] = [[] for _ in self._outputs]
        selection = self._pruner.select(facts)
        live = {index: name for index, name in enumerate(self._outputs) if name in selection.demands}
        if not live:
            return results
        if self._views and isinstance(database, TableStore):
            for name in self._views.keys() & selection.demands.keys():
                database.keep(self._views[name])
        forms = [self._forms.get(variant) or self._write(variant) for variant, _ in selection.clauses]
        carriers = Carriers(facts)
        script = self._script(forms, selection, live, carriers)
        parameters = {name: value for form in forms for name, value in form.parameters.items()}
        if self._options and needs_stages(len(carriers)):
            facts.forget()
            stages = Stages(script, parameters, [self._openings[name] for name in self._recursive])
            for index, rows in zip(live, stages.run(carriers.all_carried(), database), strict=True):
                results[index] = rows
            return results
        rows = carriers.send(script + self._options, parameters, database)
        if len(live) == 1:
            results[next(iter(live))] = rows
        else:
            ends = [self._widths[name] + 1 for name in self._outputs]
            for row in rows:
                results[row[0]].append(row[1 : ends[row[0]]])
        return results

    def _write(self, variant: Variant) -> Form:
        return self._forms.setdefault(variant, self._writer.write(variant))

    def _script(
        self, forms: list[Form], selection: Selection, outputs: dict[int, str], carriers: Carriers
    ) -> str:
        """Also fills the `carriers` that the rules read. A rule with nothing left to do but copy is not sent."""
        only: dict[str, Form | None] = {}
        for form in forms:
            only[form.relation] = None if form.relation in only else form
        copies = {n: f.copies for n, f in only.items() if f and f.copies and n not in self._recursive}
        sent = [form for form in forms if form.relation not in copies]
        texts = _merged(sent, carriers)
        for form, (_, values) in zip(forms, selection.clauses, strict=True):
            for sender, slots in form.own:
                carriers.add(sender, [[values[slot] for slot in slots]])
        for name, extents in selection.demands.items():
            if shared := self._senders.get(name):
                carriers.add(shared, extents)
            elif name not in only and name in self._widths:
                texts.append(f"{self._openings[name]}{columns(self._widths[name])}]<-[];")
        cells = len(carriers) if self._options else 0
        if cells > strata.MIN_CELLS and not needs_stages(cells):
            texts += strata.barriers(sent, self._openings, self._widths, self._recursive)
        (name, *others), script = outputs.values(), "".join(texts)
        if needs_stages(cells):
            for index, name in outputs.items():
                row = columns(self._widths[name])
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
            row, padding = columns(self._widths[name]), ",o" * (widest - self._widths[name])
            read = f"{self._openings[name]}{row}]"
            text += f"?[o,{row}{padding}]:={read},o={index},;" if len(outputs) > 1 else f"?[{row}]:={read},;"
        return text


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
            carriers.cells[shape.width] += shape.number, *form.differences
            carriers.named.update(form.differences)
    return texts
