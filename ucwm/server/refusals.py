"""Every failure as `{"detail": "the cause"}`."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from ucwm.errors import InputError, UcwmError, WorkerError
from ucwm.server.bodies import TEXT_FORMS
from ucwm.server.encoding import encode, json_response

TRY_AGAIN = {"Retry-After": "1"}

_SHOWN_CAUSES = 5
_MAX_LENGTH = 2000  # A cause may quote the request.


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return json_response(encode({"detail": detail[:_MAX_LENGTH]}), status, headers)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return refusal(422, "; ".join(map(_cause, error.errors()[:_SHOWN_CAUSES])))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        cause = f": {error.__cause__}" if error.__cause__ else ""  # Such as bytes that are not UTF-8.
        return refusal(error.status_code, f"{error.detail}{cause}", error.headers)

    @app.exception_handler(UcwmError)
    async def failed(request: Request, error: UcwmError) -> Response:
        # For the log, since the message may quote the text.
        request.state.rule = error.rule
        if isinstance(error, WorkerError):
            return refusal(503, str(error))
        return refusal(422 if isinstance(error, InputError) else 500, str(error))


def _cause(error: Mapping[str, Any]) -> str:
    where = ".".join(str(part) for part in error["loc"][1:] if part not in TEXT_FORMS)
    if error["type"] == "json_invalid":
        return f"the body is not JSON: {error['ctx']['error']} at character {where}"
    if not where and error["type"] in ("missing", "model_attributes_type", "model_type"):
        return "the body must be a JSON object"
    return f"{where or 'the body'}: {error['msg']}"
