"""Answers as JSON that any client can parse."""

import json
from collections.abc import Mapping

from fastapi import Response


def encode(value: object) -> bytes:
    """In ASCII, which alone can carry half a surrogate pair back to a caller who sent one.

    A rule's rows may hold what JSON lacks. Infinity and NaN become null, and bytes are written out.
    """
    try:
        return json.dumps(value, separators=(",", ":"), allow_nan=False, default=repr).encode()
    except ValueError:
        return encode(json.loads(json.dumps(value, default=repr), parse_constant=lambda _: None))


def json_response(content: bytes, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(content, status, headers, "application/json")
