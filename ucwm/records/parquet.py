"""Parquet, through pyarrow. Importing this module needs the `parquet` extra."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

from ucwm.errors import InputError
from ucwm.installing import install_line
from ucwm.records.cells import as_text
from ucwm.records.lines import Parsed
from ucwm.records.record import path_of
from ucwm.text.forms import encodable

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise InputError(f"Parquet and Arrow need pyarrow: {install_line('parquet')}") from None

# Other modules take `pa` from here, so that a missing pyarrow gets the same message.
__all__ = ["assemble", "encode", "pa", "parse_parquet"]

_BATCH_ROWS = 1000
_GROUP_BYTES = 16_000_000
_MISFIT = (pa.ArrowException, OverflowError, UnicodeError)


def parse_parquet(stream: BinaryIO, columns: Sequence[str]) -> tuple[dict[str, Any], Iterator[Parsed]]:
    """The type of each column, and the records."""
    if not stream.seekable():
        raise InputError("Parquet cannot be read from a pipe; name the file")
    try:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    except pa.ArrowException as error:
        raise InputError(f"cannot read it as Parquet: {error}") from None
    schema = file.schema_arrow
    if len(set(schema.names)) < len(schema.names):
        raise InputError("two of its columns have the same name")
    for column in columns:
        path_of(column, schema.names)

    def records() -> Iterator[Parsed]:
        try:
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                for values in zip(*map(_as_list, batch.columns), strict=True):
                    yield None, dict(zip(schema.names, values, strict=True))
        except (*_MISFIT, ValueError) as error:
            raise InputError(f"cannot read it as Parquet: {error}") from None

    return {field.name: field.type for field in schema}, records()


class _Precise(str):
    """A time as text, where it has nanoseconds that Python's own types would drop."""

    nanoseconds: int


def _has_nanoseconds(kind: Any) -> bool:
    inside = (kind.field(index).type for index in range(kind.num_fields))
    return getattr(kind, "unit", None) == "ns" or any(map(_has_nanoseconds, inside))


def _as_list(array: Any) -> list[Any]:
    return list(map(_as_value, array)) if _has_nanoseconds(array.type) else list(array.to_pylist())


def _as_value(scalar: Any) -> Any:
    kind = scalar.type
    if not scalar.is_valid or not _has_nanoseconds(kind):
        return scalar.as_py()
    if pa.types.is_struct(kind):
        return {name: _as_value(item) for name, item in scalar.items()}
    if kind.num_fields:
        items = _as_list(scalar.values)
        return [tuple(item.values()) for item in items] if pa.types.is_map(kind) else items
    microseconds, rest = divmod(scalar.value, 1000)
    if pa.types.is_duration(kind):
        value = pa.scalar(microseconds, pa.duration("us")).as_py()
        text = f"{value}{'' if value.microseconds else '.000000'}"
    else:
        coarse = pa.timestamp("us", kind.tz) if pa.types.is_timestamp(kind) else pa.time64("us")
        value = pa.scalar(microseconds, coarse).as_py()
        text = value.isoformat(timespec="microseconds")
    if not rest:
        return value
    end = text.index(".") + len(".000000")
    precise = _Precise(f"{text[:end]}{rest:03}{text[end:]}")
    precise.nanoseconds = scalar.value
    return precise


def as_array(values: Sequence[Any], kind: Any = None) -> Any:
    """`values` as an Arrow array: of `kind`, or the type that they share, or else of text."""
    try:
        if kind is not None:
            try:
                return pa.array(_encodable(values) if _has_nanoseconds(kind) else values, kind)
            except UnicodeError:
                return pa.array(_encodable(values), kind)
        array = pa.array(values)
        if _is_storable(array.type):
            return array
    except _MISFIT:
        pass
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _encodable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_encodable, value))
    if isinstance(value, _Precise):
        return value.nanoseconds
    return encodable(value) if isinstance(value, str) else value


def _is_storable(kind: Any) -> bool:
    """Parquet has no way to write `{}`."""
    inside = [kind.field(index).type for index in range(kind.num_fields)]
    return all(map(_is_storable, inside)) if inside else not pa.types.is_struct(kind)


def encode(rows: Sequence[Mapping[str, Any]], names: Sequence[str], types: Mapping[str, Any]) -> bytes:
    arrays = [as_array([row.get(name) for row in rows], types.get(name)) for name in names]
    table = pa.table(arrays, names=[encodable(name) for name in names])
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def assemble(pieces: BinaryIO, target: BinaryIO) -> None:
    """Join encoded pieces into one file, whose columns are wide enough for them all."""
    kinds: dict[str, dict[Any, None]] = {}
    for table in _tables(pieces):
        for field in table.schema:
            kinds.setdefault(field.name, {})[field.type] = None
    schema = pa.schema({name: functools.reduce(_wider, seen) for name, seen in kinds.items()})
    for table in _tables(pieces):  # A whole number may be too great for the float that it must become.
        for index, field in enumerate(schema):
            if _column(table, field).type != field.type:
                schema = schema.set(index, field.with_type(pa.string()))
    with pq.ParquetWriter(target, schema) as writer:
        group, size = [], 0
        for table in _tables(pieces):
            group.append(pa.table([_column(table, field) for field in schema], schema=schema))
            size += table.nbytes
            if size > _GROUP_BYTES:
                writer.write_table(pa.concat_tables(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.concat_tables(group))


def _tables(pieces: BinaryIO) -> Iterator[Any]:
    end = pieces.seek(0, 2)
    pieces.seek(0)
    while pieces.tell() < end:
        yield pa.ipc.open_stream(pieces).read_all()


def _wider(one: Any, other: Any) -> Any:
    try:
        schemas = [pa.schema({"_": one}), pa.schema({"_": other})]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return pa.string()


def _column(table: Any, field: Any) -> Any:
    if table.schema.get_field_index(field.name) < 0:
        return pa.nulls(len(table), field.type)
    column = table[field.name]
    return column if column.type == field.type else as_array(_as_list(column), field.type)
