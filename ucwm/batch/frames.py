"""A task's columns, added to a table of pandas, Polars or Arrow, or to a batch of Ray Data."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from ucwm.batch.tasks import Task
from ucwm.errors import InputError, UcwmError
from ucwm.records import carry
from ucwm.records.record import find_column

Table = TypeVar("Table")

_PANDAS_TYPES = {str: "string", bool: "boolean", float: "float64", int: "Int64"}


class _Added(NamedTuple):
    kept: list[int] | None
    """The table's row for each new one, or None if they are one to one."""
    columns: dict[str, list[Any]]
    types: dict[str, Any]


class TaskColumns:
    """A class for Ray Data's `map_batches`, which makes one in each actor.

    An engine is pickled with its rules, so the cluster needs no copy of your rule folders.
    """

    def __init__(self, task: Task[Any], column: str, errors: str) -> None:
        if errors not in ("raise", "return"):
            raise InputError(f'errors must be "raise" or "return", not {errors!r}')
        self._task, self._column, self._errors = task, column, errors

    def __call__(self, batch: Any) -> Any:
        if not isinstance(batch, Mapping):  # Ray's default is a dict of NumPy arrays.
            return self._add(batch, 1)
        texts = batch[find_column(self._column, batch)]
        kept, added, _ = self._added([text if text == text else None for text in texts], 1)
        own = batch if kept is None else {name: [values[at] for at in kept] for name, values in batch.items()}
        return carry(own, added) | added

    def _add(self, table: Table, workers: int) -> Table:
        kinds = {"append_column": self._to_arrow, "iloc": self._to_pandas, "with_columns": self._to_polars}
        for method, add in kinds.items():
            if hasattr(type(table), method) and hasattr(table, "shape") and hasattr(table, "columns"):
                result: Table = add(table, workers)
                return result
        raise InputError(
            f"expected a pandas DataFrame, a Polars one or an Arrow table, not {type(table).__name__}"
        )

    def _to_arrow(self, table: Any, workers: int) -> Any:
        from ucwm.records.parquet import as_array, pa

        names = table.schema.names
        kept, added, types = self._added(table[find_column(self._column, names)].to_pylist(), workers)
        table = table if kept is None else table.take(pa.array(kept, pa.int64()))
        renamed = _making_way(names, added)
        arrays = {name: as_array(values, arrow_type(types[name])) for name, values in added.items()}
        fields = [field.with_name(renamed[field.name]) for field in table.schema]
        schema = pa.schema(
            [*fields, *((name, array.type) for name, array in arrays.items())], table.schema.metadata
        )
        return type(table).from_arrays([*table.columns, *arrays.values()], schema=schema)

    def _to_pandas(self, table: Any, workers: int) -> Any:
        import pandas as pd

        texts = table[find_column(self._column, [name for name in table.columns if isinstance(name, str)])]
        given = [None if gone else text for text, gone in zip(texts, texts.isna(), strict=True)]
        kept, added, types = self._added(given, workers)
        table = (table if kept is None else table.iloc[kept]).rename(
            columns=_making_way(table.columns, added)
        )
        series = {
            name: pd.Series(
                values, dtype=_PANDAS_TYPES[kind] if isinstance(kind := types[name], type) else None
            )
            for name, values in added.items()
        }
        return pd.concat([table.reset_index(drop=True), pd.DataFrame(series)], axis=1).set_axis(table.index)

    def _to_polars(self, table: Any, workers: int) -> Any:
        import polars as pl

        def dtype(kind: Any) -> Any:
            if isinstance(kind, dict):
                return pl.Struct({name: dtype(each) for name, each in kind.items()})
            return pl.List(dtype(kind[0])) if isinstance(kind, list) else kind

        kept, added, types = self._added(table[find_column(self._column, table.columns)].to_list(), workers)
        table = table if kept is None else table[pl.Series(kept, dtype=pl.Int64)]
        series = [pl.Series(name, values, dtype(types[name]), strict=False) for name, values in added.items()]
        return table.rename(_making_way(table.columns, added)).hstack(series)

    def _added(self, texts: Sequence[Any], workers: int) -> _Added:
        types = self._task.columns(flat=True)
        blank: list[Any] = [None] * len(types)
        results = iter(self._task.results((text for text in texts if text is not None), workers))
        kept, rows = [], []
        for position, text in enumerate(texts):
            if text is None:
                made = [[*blank, None]] * self._task.job.repeats_text
            elif not isinstance(result := next(results), UcwmError):
                made = [[*row, None] for row in self._task.rows(result, flat=True)]
            elif self._errors == "return":
                made = [[*blank, str(result)]]
            else:
                result.add_note(f"in the table's row at position {position}")
                raise result
            kept += [position] * len(made)
            rows += made
        types |= {"error": str} if self._errors == "return" else {}
        columns = {name: [row[index] for row in rows] for index, name in enumerate(types)}
        return _Added(None if kept == list(range(len(texts))) else kept, columns, types)


def arrow_type(kind: Any) -> Any:
    from ucwm.records.parquet import pa

    if isinstance(kind, dict):
        return pa.struct({name: arrow_type(each) for name, each in kind.items()})
    if isinstance(kind, list):
        return pa.list_(arrow_type(kind[0]))
    return {str: pa.string(), bool: pa.bool_(), float: pa.float64(), int: pa.int64(), None: None}[kind]


def _making_way(names: Iterable[Any], added: Mapping[str, Any]) -> dict[Any, Any]:
    """The new name of each of a table's own columns."""
    return {old: new for new, old in carry({name: name for name in names}, added).items()}
