"""From token positions back to the caller's characters."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

Model = TypeVar("Model", bound=BaseModel)

_new = object.__new__
_given: dict[type, set[str]] = {}
"""The names of a model's fields. A set is half of a span's size, and nothing changes that of a frozen model."""
_set_values, _set_given, _set_extra, _set_private = (
    vars(BaseModel)[slot].__set__
    for slot in ("__dict__", "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__")
)


class Span(BaseModel):
    """Code-point offsets into the caller's whole text: `text[span.start:span.end] == span.text`."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    start: int
    end: int
    text: str


def unspanned(value: Any) -> Any:
    """A field or a capture as a plain value: a span's words, or else the value itself."""
    return value.text if isinstance(value, Span) else value


def trusted(model: type[Model], values: dict[str, object]) -> Model:
    """`model.model_construct(**values)` for all of its fields, at a fifth of the cost."""
    built = _new(model)
    _set_values(built, values)
    _set_given(built, _given.get(model) or _given.setdefault(model, {*values}))
    _set_extra(built, None)
    _set_private(built, None)
    return built


def to_spans(
    ranges: Iterable[Sequence[int]], text: str, offsets: Sequence[int], shift: int = 0
) -> tuple[Span, ...]:
    """Sorted token ranges as spans, with those that overlap joined and empty ones left out.

    `offsets` belong to the slice of `text` that starts at `shift`. Raises `ValueError` for an impossible range.
    """
    count = len(offsets) // 2
    edges: list[int] = []
    reached = 0
    for first, last in ranges:
        if type(first) is not int or type(last) is not int or not 0 <= first <= last <= count:
            raise ValueError(f"evidence [{first!r}, {last!r}) is not a range of the text's {count} tokens")
        if first >= reached and first < last:
            edges += first, (reached := last)
        elif last > reached and first < last:
            edges[-1] = reached = last
    spans, each_edge = [], iter(edges)
    for first, last in zip(each_edge, each_edge, strict=True):
        start, end = offsets[2 * first] + shift, offsets[2 * last - 1] + shift
        spans.append(trusted(Span, {"start": start, "end": end, "text": text[start:end]}))
    return tuple(spans)
