"""Gate columns for pandas, Arrow and Ray Data."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeVar

from ucwm.batch.columns import column_names, column_types, column_values
from ucwm.errors import InputError, UcwmError
from ucwm.gates.engine import Engine
from ucwm.records import carry
from ucwm.records.record import find_column

Table = TypeVar("Table")


def add_gates(
    table: Table,
    column: str = "text",
    *,
    engine: Engine | None = None,
    gates: Iterable[str] | None = None,
    workers: int = 1,
    errors: Literal["raise", "return"] = "raise",
) -> Table:
    """A copy of a pandas or Arrow table, with three columns for each gate and the rules' fingerprint.

    A missing text gives missing values. So does one that fails if `errors` is "return", which
    adds the column `error`.
    """
    return GateColumns(column, engine=engine, gates=gates, errors=errors)._add(table, workers)


class GateColumns:
    """`add_gates` as a class for Ray Data's `map_batches`, which makes one in each actor.

    An engine is pickled with its rules, so the cluster needs no copy of your rule folders.
    """

    def __init__(
        self,
        column: str = "text",
        *,
        engine: Engine | None = None,
        gates: Iterable[str] | None = None,
        errors: Literal["raise", "return"] = "raise",
    ) -> None:
        if errors not in ("raise", "return"):
            raise InputError(f'errors must be "raise" or "return", not {errors!r}')
        self._column = column
        self._engine = engine or Engine()
        self._gate_ids = tuple(self._engine.evaluate("", gates=gates))
        self._errors = errors

    def __call__(self, batch: Any) -> Any:
        if isinstance(batch, Mapping):  # Ray's default: a dict of NumPy arrays.
            texts = batch[find_column(self._column, batch)]
            added = self._columns([text if text == text else None for text in texts], 1)
            return carry(batch, added) | added
        return self._add(batch, 1)

    def _add(self, table: Table, workers: int) -> Table:
        for method, add in (("append_column", self._add_to_arrow), ("iloc", self._add_to_pandas)):
            if hasattr(table, method) and hasattr(table, "columns"):
                result: Table = add(table, workers)
                return result
        raise InputError(f"expected a pandas DataFrame or an Arrow table, not {type(table).__name__}")

    def _add_to_arrow(self, table: Any, workers: int) -> Any:
        from ucwm.records.parquet import pa

        names = table.schema.names
        added = self._columns(table[find_column(self._column, names)].to_pylist(), workers)
        types = column_types(self._gate_ids) | {"error": pa.string()}
        renamed = _making_way(names, added)
        arrays = [pa.array(values, types[name]) for name, values in added.items()]
        fields = [field.with_name(renamed[field.name]) for field in table.schema]
        schema = pa.schema([*fields, *((name, types[name]) for name in added)], table.schema.metadata)
        return type(table).from_arrays([*table.columns, *arrays], schema=schema)

    def _add_to_pandas(self, table: Any, workers: int) -> Any:
        import pandas as pd

        texts = table[find_column(self._column, [name for name in table.columns if isinstance(name, str)])]
        added = self._columns(
            [None if gone else text for text, gone in zip(texts, texts.isna(), strict=True)], workers
        )
        types = ["string", *["boolean", "float64", "object"] * len(self._gate_ids), "string"]
        series = {
            name: pd.Series(values, table.index, kind)
            for (name, values), kind in zip(added.items(), types, strict=False)
        }
        return pd.concat(
            [table.rename(columns=_making_way(table.columns, added)), pd.DataFrame(series)], axis=1
        )

    def _columns(self, texts: list[Any], workers: int) -> dict[str, list[Any]]:
        names = column_names(self._gate_ids, ["error"])[1:]
        columns: dict[str, list[Any]] = {name: [None] * len(texts) for name in [*names, "error"]}
        present = [position for position, text in enumerate(texts) if text is not None]
        outcomes = self._engine.evaluate_many(
            (texts[position] for position in present), gates=self._gate_ids, workers=workers, errors="return"
        )
        for position, signals in zip(present, outcomes, strict=True):
            if not isinstance(signals, UcwmError):
                values = column_values(self._engine.fingerprint, self._gate_ids, signals)
                for name, value in zip(names, values, strict=True):
                    columns[name][position] = value
            elif self._errors == "return":
                columns["error"][position] = str(signals)
            else:
                signals.add_note(f"in the table's row at position {position}")
                raise signals
        if self._errors == "raise":
            del columns["error"]
        return columns


def _making_way(names: Iterable[Any], added: Mapping[str, Any]) -> dict[Any, Any]:
    """The new name of each of a table's own columns."""
    return {old: new for new, old in carry({name: name for name in names}, added).items()}
