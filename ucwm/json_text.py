"""Results as JSON that any client can parse.

It is ASCII, which alone can carry half a surrogate pair back to a caller who sent one. A rule's rows may hold what
JSON lacks: infinity and NaN become null, and bytes are written out.
"""

import json
import re
from collections.abc import Iterator

from pydantic import BaseModel

_NOT_FINITE = re.compile("(NaN|-?Infinity)$")


def to_json(value: object) -> str:
    try:
        return json.dumps(value, separators=(",", ":"), allow_nan=False, default=_plain)
    except ValueError:
        return "".join(json_pieces(value, None))


def json_pieces(value: object, indent: int | None) -> Iterator[str]:
    """Piece by piece, since a long text's results take several times their size as one string."""
    encoder = json.JSONEncoder(indent=indent, separators=None if indent else (",", ":"), default=_plain)
    return (
        _NOT_FINITE.sub("null", each) if each[-1:] in "Ny" else each for each in encoder.iterencode(value)
    )


def _plain(value: object) -> object:
    return vars(value) if isinstance(value, BaseModel) else repr(value)
