"""The guardrail: its settings, and the hooks that LiteLLM calls."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator
from typing import Any
from weakref import WeakKeyDictionary

from litellm.exceptions import GuardrailRaisedException
from litellm.integrations.custom_guardrail import CustomGuardrail
from litellm.types.guardrails import GuardrailEventHooks
from pydantic import BaseModel

from ucwm.engine import Engine
from ucwm.errors import EvaluationError, InputError, UcwmError
from ucwm.integrations.litellm import calls
from ucwm.integrations.litellm.conversations import Conversations
from ucwm.integrations.litellm.routes import guard_routes
from ucwm.integrations.replies import arestored, restored
from ucwm.integrations.structure import Request
from ucwm.jobs.runtime import runtime_of
from ucwm.redaction.placeholders import Placeholders
from ucwm.redaction.redactor import Asked, Redactor, without_values
from ucwm.rules.folders import read_layers
from ucwm.screening import Router, Screening
from ucwm.screening.chats import spoken

_DISCARDING = ("run_in_parallel", "scan_raw_request")
"""With these, LiteLLM throws away what a guardrail changes."""


class _Settings(BaseModel, extra="forbid"):
    """Under a key of their own, since LiteLLM has a meaning for `rules`, and passes over a misspelt name."""

    rules: list[str] | str = []
    tables: dict[str, str] = {}
    language: str | None = None
    enable: list[str] | str = []
    disable: list[str] | str = []
    report_only: list[str] | str = []
    knowledge: str | None = None
    replies: str | None = None
    redact: bool | list[str] = False
    keep: list[str] | str = []
    models: dict[str, str] = {}


class Guardrail(CustomGuardrail):
    """`ucwm` holds a `Router`'s arguments, the kinds to `redact` or `keep`, and the `models` of routes' targets."""

    def __init__(self, ucwm: dict[str, Any] | None = None, **options: Any) -> None:
        hooks = [GuardrailEventHooks.pre_call, GuardrailEventHooks.post_call]
        try:
            super().__init__(**{**options, "supported_event_hooks": hooks})
            if not self._event_hook_is_event_type(GuardrailEventHooks.pre_call):
                raise InputError("`mode` must have pre_call")
            if stray := sorted(options.keys() & {"redact", "keep", "enable", "report_only", "models"}):
                raise InputError(f"`{stray[0]}` goes under the key `ucwm`")
            settings = _Settings.model_validate(ucwm or {})
            layers = read_layers(settings.rules, settings.tables)
            self._router = Router(
                layers, **settings.model_dump(exclude={"rules", "tables", "redact", "keep", "models"})
            )
            self._redactor = None
            if settings.redact is not False:
                if discarding := next(filter(options.get, _DISCARDING), None):
                    raise InputError(f"with `{discarding}`, LiteLLM would send the request as it came")
                kinds = None if settings.redact is True else settings.redact
                self._redactor = Redactor(runtime_of(Engine(layers, settings.language)), kinds, settings.keep)
                guard_routes(self, self._redactor)
            elif settings.keep:
                raise InputError("`keep` needs `redact`")
        except (ValueError, TypeError) as error:  # On these, the proxy would start without the guardrail.
            raise UcwmError(f"the guardrail's settings are wrong: {error}") from None
        self._models = settings.models
        # Not in the request, which is logged, nor by the call's id, which a client may choose.
        self._placeholders: WeakKeyDictionary[object, Placeholders] = WeakKeyDictionary()
        self._conversations = Conversations()

    async def async_pre_call_hook(
        self, user_api_key_dict: Any, cache: Any, data: dict[str, Any], call_type: Any
    ) -> dict[str, Any]:
        written = dict(data)  # Routes read the chat as it came.
        meta = {"model": data.get("model"), "team_id": user_api_key_dict.team_id}
        try:
            if self._redactor:
                await self._redact(self._redactor, data, call_type, user_api_key_dict.api_key)
            result = await asyncio.to_thread(self._route, calls.chats(written, call_type), meta)
        except InputError as error:
            raise GuardrailRaisedException(self.guardrail_name, str(error)) from None
        except EvaluationError as error:
            raise (without_values(error) if self._redactor else error) from None
        if result is None:
            return data
        is_routed = call_type in calls.ROUTED
        if result.decision == "ANSWER" and is_routed:
            self.raise_passthrough_exception(result.reply or "", data, {"rule": result.rule})
        if result.decision != "FORWARD":
            raise GuardrailRaisedException(
                self.guardrail_name,
                result.reply or "",
                should_wrap_with_default_message=False,
                blocked_content=True,
            )
        if is_routed:
            data["model"] = self._models.get(result.target or "", data.get("model"))
        return data

    async def async_post_call_success_hook(
        self, data: dict[str, Any], user_api_key_dict: Any, response: Any
    ) -> Any:
        if not (placeholders := self._placeholders_of(data)):
            return response
        self._conversations.note(user_api_key_dict.api_key, response, placeholders)
        return next(restored([response], placeholders)) if placeholders.originals else response

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: Any, response: Any, request_data: dict[str, Any]
    ) -> AsyncGenerator[Any, None]:
        placeholders = self._placeholders_of(request_data)
        chunks = (
            arestored(_events(response), placeholders)
            if placeholders and placeholders.originals
            else response
        )
        async for chunk in chunks:
            if placeholders:
                self._conversations.note(user_api_key_dict.api_key, chunk, placeholders)
            yield _frame(chunk) if isinstance(chunk, _Event) else chunk

    async def async_post_call_success_deployment_hook(self, *args: Any, **options: Any) -> None:
        """Nothing is restored this early, or LiteLLM's cache would give one person's words to the next."""

    def _route(self, chats: list[Any], meta: dict[str, Any]) -> Screening | None:
        """The gravest result. None if the user says nothing, as when a tool's result is sent alone."""
        results = [
            self._router.route(chat, meta={key: value for key, value in meta.items() if value})
            for chat in chats
            if isinstance(chat, str) or any(each.role == "user" for each in spoken(chat))
        ]
        return min(
            results, key=lambda each: ("BLOCK", "ANSWER", "FORWARD").index(each.decision), default=None
        )

    async def _redact(self, redactor: Redactor, data: dict[str, Any], call_type: str, owner: object) -> None:
        fields = calls.sent(data)
        safe = calls.blanked(fields)
        try:
            calls.check_readable(data, call_type)
            placeholders = self._conversations.going_on(owner, data)
            asked = Asked(fields, placeholders, place=Request(), earlier=placeholders.originals)
            safe = await asyncio.to_thread(redactor.redact, asked)
        finally:  # A request that fails is logged too.
            calls.replace(data, fields, safe)
        if call := data.get("litellm_logging_obj"):
            self._placeholders[call] = placeholders
        # A reply's id must stand for one conversation.
        if call_type == "aresponses" and placeholders.originals:
            data["cache"] = {"no-cache": True, "no-store": True}

    def _placeholders_of(self, data: dict[str, Any]) -> Placeholders | None:
        call = data.get("litellm_logging_obj")
        return self._placeholders.get(call) if call else None


class _Event(dict[str, Any]):
    """One of Anthropic's, which reach a guardrail as bytes."""


async def _events(chunks: AsyncIterable[Any]) -> AsyncIterator[Any]:
    rest = b""
    async for chunk in chunks:
        if not isinstance(chunk, bytes):
            yield chunk
            continue
        *frames, rest = (rest + chunk).replace(b"\r\n", b"\n").split(b"\n\n")
        for frame in frames:
            body = frame.partition(b"data:")[2].strip()
            yield _Event(json.loads(body)) if body.startswith(b"{") else frame + b"\n\n"
    if rest:
        yield rest


def _frame(event: _Event) -> bytes:
    return f"event: {event.get('type')}\ndata: {json.dumps(event)}\n\n".encode()
