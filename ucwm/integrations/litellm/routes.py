"""What the proxy does with no guardrail's hook: counting tokens, logging some failures, and some whole routes.

LiteLLM has no setting for these, so they are wrapped. The first is redacted, the second blanked, and the rest shut.
"""

import asyncio
import functools
import re
import sys
from typing import Any
from weakref import WeakKeyDictionary

from ucwm.errors import InputError, UcwmError
from ucwm.installing import install_line
from ucwm.integrations.litellm import calls
from ucwm.integrations.structure import Request
from ucwm.redaction.placeholders import Placeholders
from ucwm.redaction.redactor import Asked, Redactor

_GUARDED = re.compile(
    r"(/v1|/openai/v1|/engines/.+|/openai/deployments/.+|/cursor|/claude_code_gateway/v1)?"
    r"/(chat/completions|completions|embeddings|messages(/count_tokens)?|responses(/compact|/input_tokens)?)/?"
    r"|/utils/(token_counter|transform_request)|(/v1beta)?/models/.+:countTokens"
)
_HOOKLESS = re.compile(
    r"(/v1)?/(assistants|threads|queue|rag|vllm|azure|azure_ai|nvidia_nim)(/.*)?|/bedrock/.*count[_-]tokens.*"
    r"|/mcp(/.*)?|(/toolset)?/[^/]+/mcp/?|/mcp-rest/tools/call/?"  # These pass a tool's arguments on to its server.
)
_NO_MODEL = re.compile(r"(/v1)?/(mcp|mcp-rest|token|introspect|agents|claude-code|vector_store)(/.*)?")
"""LiteLLM counts these among its routes to models, but they only list and register things."""
_BODILESS = ("GET", "HEAD", "OPTIONS", "DELETE")
_REFUSAL = {
    "message": "calls to this route cannot be redacted",
    "type": "invalid_request_error",
    "code": "400",
}

_redactors: WeakKeyDictionary[Any, Redactor] = WeakKeyDictionary()
"""Of the guardrails in force."""


def guard_routes(guardrail: Any, redactor: Redactor) -> None:
    """Does nothing outside the proxy. Raises if this LiteLLM is built in a way that leaves a route open."""
    if not (proxy := sys.modules.get("litellm.proxy.proxy_server")):
        return
    try:
        router, count = proxy.app.router, proxy.count_request_tokens
        logs, log_failure = proxy.proxy_logging_obj, proxy.proxy_logging_obj.post_call_failure_hook
        if not isinstance(router.middleware_stack, _Gate):
            router.middleware_stack = _Gate(router.middleware_stack)
            vars(proxy)["count_request_tokens"] = functools.partial(_count, count)
            logs.post_call_failure_hook = functools.partial(_log_failure, log_failure)
    except (AttributeError, ImportError) as error:
        raise UcwmError(
            f"in this version of LiteLLM, the routes that count tokens or have no hook can be neither redacted "
            f"nor shut ({error}); install a version that ucwm supports: {install_line('litellm')}"
        ) from None
    _redactors[guardrail] = redactor


async def _count(count: Any, request: Any, call_endpoint: bool = False, **options: Any) -> Any:
    """Every route that counts tokens ends here, once the caller is authenticated."""
    from fastapi import HTTPException

    settings = {name: options.pop(name) for name in options.keys() & {"request_litellm_params"}}
    try:
        for redactor in list(_redactors.values()) if call_endpoint else ():
            asked = Asked([request, options], Placeholders(), place=Request())
            request, options = await asyncio.to_thread(redactor.redact, asked)
    except InputError as error:
        raise HTTPException(400, str(error)) from None
    return await count(request, call_endpoint, **options, **settings)


async def _log_failure(log: Any, request_data: dict[str, Any], *args: Any, **options: Any) -> Any:
    """/completions logs its own copy of a request, as it came, and so does whatever fails before the guardrail."""
    if _redactors and isinstance(request_data, dict) and "litellm_logging_obj" not in request_data:
        fields = calls.sent(request_data)
        calls.replace(request_data, fields, calls.blanked(fields))
    return await log(request_data, *args, **options)


class _Gate:
    """ASGI, in front of the proxy's router. A route to a model is shut unless it is known to be guarded."""

    def __init__(self, app: Any) -> None:
        from litellm.proxy.auth.auth_utils import get_request_route
        from litellm.proxy.auth.route_checks import RouteChecks

        self._app, self._route_of, self._is_to_a_model = app, get_request_route, RouteChecks.is_llm_api_route

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        from starlette.responses import JSONResponse
        from starlette.websockets import WebSocketClose

        app = self._app
        if _redactors and scope["type"] == "websocket":
            app = WebSocketClose(1008, "a WebSocket cannot be redacted")
        elif _redactors and scope["type"] == "http" and self._is_shut(scope):
            app = JSONResponse({"error": _REFUSAL}, 400)
        await app(scope, receive, send)

    def _is_shut(self, scope: Any) -> bool:
        from starlette.requests import HTTPConnection

        route = self._route_of(HTTPConnection(scope))  # type: ignore[arg-type]
        if _HOOKLESS.fullmatch(route):  # No hook could say whether the guardrail applies to this caller.
            return True
        if scope["method"] in _BODILESS or _GUARDED.fullmatch(route) or _NO_MODEL.fullmatch(route):
            return False
        return any(each.default_on for each in _redactors) and self._is_to_a_model(route)
