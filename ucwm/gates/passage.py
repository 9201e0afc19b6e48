"""A caller's text, checked."""

import operator
from typing import Any, NamedTuple

from ucwm.errors import InputError


class Passage(NamedTuple):
    """A text, its context, and the slice of it that counts."""

    text: str
    context: str | None
    start: int
    end: int

    @property
    def slice(self) -> str:
        return self.text[self.start : self.end]


def check_text(text: object, max_chars: int, what: str = "text") -> str:
    if not isinstance(text, str):
        raise InputError(f"the {what} must be a string, not {type(text).__name__}")
    if len(text) > max_chars:
        raise InputError(
            f"the {what} has {len(text):,} characters, over the limit of {max_chars:,} (max_chars)"
        )
    return text


def check_passage(text: str, context: str | None, start: Any, end: Any, max_chars: int) -> Passage:
    check_text(text, max_chars)
    if context is not None:
        check_text(context, max_chars, "context")
    try:
        start, end = (
            operator.index(0 if start is None else start),
            operator.index(len(text) if end is None else end),
        )
    except TypeError:
        raise InputError("span_start and span_end must be whole numbers") from None
    if not (0 <= start <= len(text) and 0 <= end <= len(text)):
        raise InputError(f"the span [{start}, {end}) lies outside the text, which has {len(text)} characters")
    if start > end:
        raise InputError(f"span_start ({start}) comes after span_end ({end})")
    return Passage(text, context, start, end)
