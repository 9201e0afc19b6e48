"""The decoded lines of a file, each with its number and any fault."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TextIO

from ucwm.errors import InputError
from ucwm.limits import MAX_RECORD_CHARS

Parsed = tuple[int | None, dict[str, Any] | InputError]
"""What each format yields: a line number, and the fields found there or what is wrong."""

NAME_THE_ENCODING = "name its encoding, as in --encoding cp1252 for Western text saved on Windows"
HOLDS_NULS = "it holds NULs, as UTF-16 does; name its encoding, as in --encoding utf-16-le or utf-16-be"

_UNDECODED = re.compile("[\udc80-\udcff]")  # What `surrogateescape` makes of a bad byte.
_LETTERS_APART = re.compile("(?:\0[^\0]){4}")


class Line(NamedTuple):
    number: int
    text: str
    fault: str | None


def read_lines(stream: TextIO, limit: int | None = None) -> Iterator[Line]:
    limit = limit or MAX_RECORD_CHARS
    for number, text in enumerate(iter(lambda: stream.readline(limit), ""), 1):
        fault = None
        too_long = len(text) == limit
        text = text.removeprefix("\ufeff")  # On any line, as files get joined end to end.
        # Much UTF-16 is also valid UTF-8, so every later line would decode, into nonsense.
        if number == 1 and text.startswith(("\udcff\udcfe", "\udcfe\udcff")):
            raise InputError("cannot decode it as UTF-8; name its encoding, as in --encoding utf-16")
        if (number == 1 and "\0" in text) or (number == 2 and text.startswith("\0")):
            raise InputError(HOLDS_NULS)
        if too_long:
            while text and not text.endswith(("\n", "\r")):
                text = stream.readline(limit)
            text, fault = "?\n", f"the line is over the limit of {limit:,} characters"
        elif "\0" in text and _LETTERS_APART.search(text):
            fault = HOLDS_NULS
        elif not text.isascii() and (bad := _UNDECODED.search(text)):
            fault = f"cannot decode byte {ord(bad[0]) - 0xDC00:#x}; {NAME_THE_ENCODING}"
        yield Line(number, text or "\n", fault)
