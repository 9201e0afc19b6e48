"""What may come with a text, as the server and MCP offer it."""

from collections.abc import Iterable
from typing import Annotated, Any, TypeAlias

from pydantic import Field

Context: TypeAlias = Annotated[
    str | None, Field(description="Earlier text, which the text may refer back to.")
]
SpanStart: TypeAlias = Annotated[int | None, Field(description="Only the code points from here on count.")]
SpanEnd: TypeAlias = Annotated[int | None, Field(description="Only the code points before here count.")]
Facts: TypeAlias = Annotated[
    dict[str, Any] | None, Field(description="Rows for the relations that a rule folder declares, by name.")
]
Now: TypeAlias = Annotated[
    str | None, Field(description="What relative dates are relative to, such as 2031-05-03T09:30.")
]
DayFirst: TypeAlias = Annotated[bool | None, Field(description="How to read a date such as 03/05/2031.")]
RuleNames: TypeAlias = Annotated[
    list[str] | None, Field(fail_fast=True, description="The rules to run. By default, all.")
]


def each_name(names: Iterable[str]) -> tuple[str, ...]:
    """Names as a caller in Python may give them: one, or any iterable."""
    return (names,) if isinstance(names, str) else tuple(names)


def chosen_names(names: Iterable[str] | None) -> list[str] | None:
    """None stands for all."""
    return None if names is None else list(each_name(names))
