"""The packs, for tables in memory and for Ray Data."""

from collections.abc import Iterable

from ucwm.batch.frames import Table, TaskColumns
from ucwm.batch.tasks import Task
from ucwm.classify.job import ClassifyJob
from ucwm.engine import Engine, Errors, Now
from ucwm.extract.job import ExtractJob
from ucwm.gates.job import GateJob
from ucwm.jobs.arguments import chosen_names


def add_gates(
    table: Table,
    column: str = "text",
    *,
    engine: Engine | None = None,
    gates: Iterable[str] | None = None,
    workers: int = 1,
    errors: Errors = "raise",
) -> Table:
    """A copy of a pandas, Polars or Arrow table, with three columns for each gate and the rules' fingerprint.

    A missing text gives missing values. So does one that fails if `errors` is "return", which
    adds the column `error`.
    """
    return GateColumns(column, engine=engine, gates=gates, errors=errors)._add(table, workers)


class GateColumns(TaskColumns):
    """`add_gates`, for Ray Data's `map_batches`."""

    def __init__(
        self,
        column: str = "text",
        *,
        engine: Engine | None = None,
        gates: Iterable[str] | None = None,
        errors: Errors = "raise",
    ) -> None:
        super().__init__(Task(GateJob(chosen_names(gates)), engine or Engine()), column, errors)


def add_extractions(
    table: Table,
    column: str = "text",
    *,
    engine: Engine | None = None,
    kinds: Iterable[str] | None = None,
    nested: bool = False,
    now: Now = None,
    day_first: bool | None = None,
    workers: int = 1,
    errors: Errors = "raise",
) -> Table:
    """As `add_gates`, with a row for each record and a column for each field; or `nested`, in the column `records`."""
    columns = ExtractionColumns(
        column, engine=engine, kinds=kinds, nested=nested, now=now, day_first=day_first, errors=errors
    )
    return columns._add(table, workers)


class ExtractionColumns(TaskColumns):
    """`add_extractions`, for Ray Data's `map_batches`."""

    def __init__(
        self,
        column: str = "text",
        *,
        engine: Engine | None = None,
        kinds: Iterable[str] | None = None,
        nested: bool = False,
        now: Now = None,
        day_first: bool | None = None,
        errors: Errors = "raise",
    ) -> None:
        task = Task(ExtractJob(chosen_names(kinds), nested), engine or Engine(), now=now, day_first=day_first)
        super().__init__(task, column, errors)


def add_labels(
    table: Table,
    name: str,
    column: str = "text",
    *,
    engine: Engine,
    workers: int = 1,
    errors: Errors = "raise",
) -> Table:
    """As `add_gates`, with the `label`, `score` and `evidence_spans` that the classifier `name` gives."""
    return LabelColumns(name, column, engine=engine, errors=errors)._add(table, workers)


class LabelColumns(TaskColumns):
    """`add_labels`, for Ray Data's `map_batches`."""

    def __init__(self, name: str, column: str = "text", *, engine: Engine, errors: Errors = "raise") -> None:
        super().__init__(Task(ClassifyJob(name), engine), column, errors)
