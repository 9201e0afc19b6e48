"""Answers as JSON. A worker encodes its own, so the two steps are apart."""

from collections.abc import Mapping

from fastapi import Response

from ucwm.json_text import to_json


def encode(value: object) -> bytes:
    return to_json(value).encode()


def json_response(content: bytes, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(content, status, headers, "application/json")
