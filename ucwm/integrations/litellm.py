"""A guardrail for the LiteLLM proxy: it blocks, answers, redacts and picks a model. Needs the `litellm` extra."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator
from typing import Any
from weakref import WeakKeyDictionary

try:
    from litellm.exceptions import GuardrailRaisedException
    from litellm.integrations.custom_guardrail import CustomGuardrail
    from litellm.types.guardrails import GuardrailEventHooks
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"the guardrail needs {error.name}: pip install 'ucwm[litellm]'", name=error.name
    ) from None
from pydantic import BaseModel

from ucwm.engine import Engine
from ucwm.errors import InputError, UcwmError
from ucwm.extract.redaction import IDENTIFIERS, Placeholders
from ucwm.integrations.payloads import arestored, hidden, restored
from ucwm.rules.folders import read_layers
from ucwm.screening import Router, Screening
from ucwm.screening.chats import read_messages

__all__ = ["Guardrail"]

_CHATS = {
    "completion": "messages",
    "acompletion": "messages",
    "anthropic_messages": "messages",
    "aresponses": "input",
}
"""The kinds of call that are routed, and where each has its chat."""
_REDACTED_CALLS = {*_CHATS, "aembedding"}
# What lasts from turn to turn comes first, so that it keeps its placeholders, and a provider's cache of it holds.
_READ_BY_MODEL = (
    *("tools", "functions", "response_format", "text", "system", "instructions"),
    *("messages", "input", "prompt", "prediction", "extra_body"),
)


class _Settings(BaseModel, extra="forbid"):
    """Under a key of their own, since LiteLLM has a meaning for `rules`, and passes over a misspelt name."""

    rules: list[str] | str = []
    tables: dict[str, str] = {}
    language: str = "en"
    enable: list[str] | str = []
    disable: list[str] | str = []
    report_only: list[str] | str = []
    knowledge: str | None = None
    replies: str | None = None
    redact: bool | list[str] = False
    models: dict[str, str] = {}


class Guardrail(CustomGuardrail):
    """`ucwm` holds a `Router`'s arguments, the kinds to `redact`, and `models`, the model for each route's target."""

    def __init__(self, ucwm: dict[str, Any] | None = None, **options: Any) -> None:
        hooks = [GuardrailEventHooks.pre_call, GuardrailEventHooks.post_call]
        try:
            super().__init__(**{**options, "supported_event_hooks": hooks})
            if not self._event_hook_is_event_type(GuardrailEventHooks.pre_call):
                raise InputError("`mode` must have pre_call")
            if stray := sorted(options.keys() & {"redact", "enable", "report_only", "models"}):
                raise InputError(f"`{stray[0]}` goes under the key `ucwm`")
            settings = _Settings.model_validate(ucwm or {})
            layers = read_layers(settings.rules, settings.tables)
            self._router = Router(
                layers, **settings.model_dump(exclude={"rules", "tables", "redact", "models"})
            )
            self._kinds = IDENTIFIERS if settings.redact is True else tuple(settings.redact or ())
            self._engine = Engine(layers, settings.language) if self._kinds else None
            if self._engine:
                self._engine.redact("", self._kinds)  # An unknown kind raises now.
        except (ValueError, TypeError) as error:  # On these, the proxy would start without the guardrail.
            raise UcwmError(f"the guardrail's settings are wrong: {error}") from None
        self._models = settings.models
        # Not in the request, which is logged, nor by the call's id, which a client may choose.
        self._placeholders: WeakKeyDictionary[object, Placeholders] = WeakKeyDictionary()

    async def async_pre_call_hook(
        self, user_api_key_dict: Any, cache: Any, data: dict[str, Any], call_type: Any
    ) -> dict[str, Any]:
        chat = data.get(_CHATS.get(call_type, ""))  # Routes read it as it was written.
        meta = {"model": data.get("model"), "team_id": user_api_key_dict.team_id}
        try:
            if self._engine:
                await self._redact(self._engine, data, call_type)
            result = await asyncio.to_thread(self._route, chat, meta)
        except InputError as error:
            raise GuardrailRaisedException(self.guardrail_name, str(error)) from None
        if result is None:
            return data
        if result.decision == "BLOCK":
            raise GuardrailRaisedException(
                self.guardrail_name,
                result.reply or "",
                should_wrap_with_default_message=False,
                blocked_content=True,
            )
        if result.decision == "ANSWER":
            self.raise_passthrough_exception(result.reply or "", data, {"rule": result.rule})
        data["model"] = self._models.get(result.target or "", data.get("model"))
        return data

    async def async_post_call_success_hook(
        self, data: dict[str, Any], user_api_key_dict: Any, response: Any
    ) -> Any:
        placeholders = self._placeholders_of(data)
        return next(restored([response], placeholders)) if placeholders else response

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: Any, response: Any, request_data: dict[str, Any]
    ) -> AsyncGenerator[Any, None]:
        placeholders = self._placeholders_of(request_data)
        async for chunk in arestored(_events(response), placeholders) if placeholders else response:
            yield _frame(chunk) if isinstance(chunk, _Event) else chunk

    async def async_post_call_success_deployment_hook(self, *args: Any, **options: Any) -> None:
        """Nothing is restored this early, or LiteLLM's cache would give one person's words to the next."""

    def _route(self, chat: Any, meta: dict[str, Any]) -> Screening | None:
        """None if the user says nothing, as when a tool's result is sent alone."""
        if isinstance(chat, str) or any(each.role == "user" for each in read_messages(chat, "chat")):
            return self._router.route(chat, meta={key: value for key, value in meta.items() if value})
        return None

    async def _redact(self, engine: Engine, data: dict[str, Any], call_type: str) -> None:
        fields = [name for name in _READ_BY_MODEL if name in data]
        placeholders = Placeholders()
        safe: list[Any] = [None] * len(fields)
        try:
            if call_type not in _REDACTED_CALLS:
                raise InputError(f"a call of the kind {call_type} cannot be redacted")
            safe = await asyncio.to_thread(
                hidden, [data[name] for name in fields], engine, self._kinds, placeholders
            )
        finally:  # A request that fails is logged too.
            changes = {name: new for name, new in zip(fields, safe, strict=True) if new != data[name]}
            _replace(data, changes)
        if placeholders.originals and (call := data.get("litellm_logging_obj")):
            self._placeholders[call] = placeholders

    def _placeholders_of(self, data: dict[str, Any]) -> Placeholders | None:
        call = data.get("litellm_logging_obj")
        return self._placeholders.get(call) if call else None


def _replace(data: dict[str, Any], changes: dict[str, Any]) -> None:
    """In the request, and in the copies that LiteLLM has taken for its logs."""
    data.update(changes)
    ((data.get("proxy_server_request") or {}).get("body") or {}).update(changes)
    if changes and (call := data.get("litellm_logging_obj")):
        call.update_messages(data.get("messages") or data.get("input") or [])
        # It logs a reply as the client got it, with the words back in.
        call.standard_callback_dynamic_params["turn_off_message_logging"] = True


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
