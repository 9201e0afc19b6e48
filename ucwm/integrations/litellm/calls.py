"""A call as LiteLLM hands it to a guardrail: the client's fields, mixed with the proxy's own."""

import copy
import hmac
import re
import secrets
from collections.abc import Mapping
from typing import Any

from litellm.types.utils import all_litellm_params

from ucwm.errors import InputError
from ucwm.records.places import Reply
from ucwm.records.walking import rewritten

ROUTED = {
    **dict.fromkeys(("completion", "acompletion", "anthropic_messages"), "messages"),
    **dict.fromkeys(("text_completion", "atext_completion"), "prompt"),
    "aresponses": "input",
}
"""The kinds of call whose model a route may change, and which a rule may answer, and where each has its chat."""
_REDACTED = {*ROUTED, "aembedding", "embedding", "acompact_responses"}

_PASSED_THROUGH = ("pass_through_endpoint", "allm_passthrough_route")
_SCREENED = {*_PASSED_THROUGH, "acreate_interaction", "agenerate_content", "agenerate_content_stream"}
_CHATS = ("messages", "contents", "input", "prompt")

# What lasts from turn to turn comes first, so that it keeps its placeholders, and a provider's cache of it holds.
_FIRST = ("tools", "functions", "response_format", "text", "system", "instructions", *_CHATS)
_SETTINGS = {
    *all_litellm_params,
    *(
        "base_url",
        "organization",
        "user_config",
        "router_settings_override",
        "success_callback",
        "failure_callback",
    ),
} - {
    *("prompt_variables", "litellm_system_prompt", "final_prompt_value", "roles", "headers"),
    *("user_continue_message", "assistant_continue_message"),
}
"""LiteLLM's own, less those that it sends on."""
_SETTINGS_START = ("_litellm", "_router", "aws_", "azure_", "vertex_", "watsonx_", "oci_")
_FALLBACKS = ("fallbacks", "context_window_fallbacks", "content_policy_fallbacks")
_METADATA_SETTING = re.compile(r"headers|tags|guardrails|user_api_key\w*")
_IDENTITIES = ("user", "safety_identifier", "prompt_cache_key")
_SALT = secrets.token_bytes(32)


def chats(data: Mapping[str, Any], call_type: str) -> list[Any]:
    """What the routes read: each a chat or a text."""
    if call_type in ROUTED:
        chat = data.get(name := ROUTED[call_type])
        _refuse_token_ids(chat)
        return chat if name == "prompt" and isinstance(chat, list) else [chat]
    if call_type not in _SCREENED:
        return []
    body = next((data[name] for name in ("data", "json") if isinstance(data.get(name), dict)), data)
    for chat in filter(None, map(body.get, _CHATS)):
        _refuse_token_ids(chat)
        if isinstance(chat, list) and all(isinstance(each, dict) and _is_turn(each) for each in chat):
            return [chat]
    texts: list[str] = []  # A provider's own form, in which any text may be the request.

    def note(text: str, place: object) -> str:
        texts.append(text)
        return text

    rewritten([value for name, value in body.items() if not _is_setting(name)], note, _Values())
    return ["\n\n".join(texts)] if texts else []


def sent(data: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that may reach a provider."""
    fields = {name: data[name] for name in (*_FIRST, *data) if name in data and not _is_setting(name)}
    fields |= {name: data[name] for name in _fallbacks_with_fields(data)}
    metadata = data.get("metadata") or {}
    if "litellm_metadata" in data or not isinstance(metadata, dict):
        return fields | {"metadata": copy.copy(metadata)}
    # Here the proxy has added its own to the client's, of which it keeps a copy.
    own = _inside(metadata, "requester_metadata") if "requester_metadata" in metadata else metadata
    return fields | {"metadata": {name: own[name] for name in own if not _METADATA_SETTING.fullmatch(name)}}


def blanked(fields: Mapping[str, Any]) -> dict[str, Any]:
    """What may be logged of fields that were not redacted."""
    return {name: each if isinstance(each, bool) else None for name, each in fields.items()}


def check_readable(data: Mapping[str, Any], call_type: str) -> None:
    if call_type not in _REDACTED:
        raise InputError(f"a call of the kind {call_type} cannot be redacted")
    for body in (data, data.get("extra_body")):
        if isinstance(body, Mapping):
            _refuse_token_ids(body.get("input"))
            _refuse_token_ids(body.get("prompt"))
    for name in _fallbacks_with_fields(data):
        raise InputError(f"`{name}` cannot be redacted if it has fields of its own; name only models")
    if any(map(_is_run_by_the_proxy, data.get("tools") or ())):
        raise InputError(
            "the results of MCP tools that the proxy runs by itself cannot be redacted; "
            'set "require_approval" to "always"'
        )


def replace(data: dict[str, Any], fields: Mapping[str, Any], safe: Mapping[str, Any]) -> None:
    """Puts `safe` in the place of `fields`: in the request, and in the copies that LiteLLM has taken for its logs."""
    if not (changes := _changes(fields, safe)):
        return
    for name in changes.keys() & _IDENTITIES:
        # One placeholder for everybody would make them one user, with one cache.
        changes[name] = name, hmac.new(_SALT, ascii(fields[name]).encode(), "sha256").hexdigest()[:32]
    if "metadata" in changes and isinstance(own := fields["metadata"], dict):
        inside = _changes(own, changes.pop("metadata")[1] or dict.fromkeys(own))
        holders = [_inside(data, "metadata"), _inside(data, "litellm_metadata")]
        for holder in (*holders, *(_inside(each, "requester_metadata") for each in holders)):
            _apply(holder, {name: each for name, each in inside.items() if holder.get(name) == own[name]})
    _apply(data, changes)
    _apply(_inside(_inside(data, "proxy_server_request"), "body"), changes)
    if call := data.get("litellm_logging_obj"):
        _apply(call.model_call_details, changes)
        _apply(_inside(call.model_call_details, "litellm_params"), changes)
        call.update_messages(next(filter(None, map(data.get, _CHATS)), []))
        # It logs a reply as the client got it, with the words back in.
        call.standard_callback_dynamic_params["turn_off_message_logging"] = True


def _inside(holder: Mapping[str, Any], name: str) -> dict[str, Any]:
    return found if isinstance(found := holder.get(name), dict) else {}


def _changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, tuple[str, Any]]:
    """For each field that differs, its new name and value."""
    return {
        name: (safe_name, safe)
        for (name, value), (safe_name, safe) in zip(old.items(), new.items(), strict=True)
        if safe_name != name or safe is not value
    }


def _apply(holder: dict[str, Any], changes: Mapping[str, tuple[str, Any]]) -> None:
    for name in changes.keys() & holder.keys():
        del holder[name]
        holder.update([changes[name]])


class _Values(Reply):
    def keys(self) -> None:
        return None


def _is_setting(name: str) -> bool:
    return name in _SETTINGS or name in (*_FALLBACKS, "model") or name.startswith(_SETTINGS_START)


def _fallbacks_with_fields(data: Mapping[str, Any]) -> list[str]:
    """Such as other messages, which LiteLLM would put in the request after the guardrail has seen it."""
    return [
        name
        for name in _FALLBACKS
        if isinstance(data.get(name), list)
        and any(isinstance(each, dict) and "model" in each and len(each) > 1 for each in data[name])
    ]


def _is_turn(fields: Mapping[str, Any]) -> bool:
    return (
        "role" in fields
        or "parts" in fields
        or str(fields.get("type")).endswith(("_call", "_output", "reasoning"))
    )


def _refuse_token_ids(given: object) -> None:
    if isinstance(given, list) and any(isinstance(each, int | list) for each in given):
        raise InputError(
            "token ids cannot be read; send text, as LangChain's OpenAIEmbeddings does with "
            "check_embedding_ctx_length=False"
        )


def _is_run_by_the_proxy(tool: object) -> bool:
    from litellm.responses.mcp.litellm_proxy_mcp_handler import LiteLLM_Proxy_MCP_Handler as Gateway

    is_automatic = isinstance(tool, dict) and tool.get("require_approval") == "never"
    return is_automatic and bool(Gateway._should_use_litellm_mcp_gateway([tool]))  # type: ignore[list-item]
