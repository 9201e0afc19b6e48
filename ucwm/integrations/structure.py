"""What is structure in a request to a model, as OpenAI, Anthropic, Gemini, Bedrock and LangChain write one.

Only what is listed here is left alone. Any other field, and any kind of part that is not known, is users' data.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ucwm.records.places import Data, File, Place, media_type


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_PARTS = _names("messages contents parts content input output system prompt")
"""Text, or a list in which anything may stand. An object there may be a tool's own data."""
_OBJECTS = _names("""
    tools functions function tool_calls invalid_tool_calls tool_call_chunks function_call tool_choice allowed_tools
    custom format text response_format json_schema output_config output_format context_management edits prediction
    source image_url video_url audio_url input_audio audio file image document video thinking_blocks summary reasoning
    annotations citations mcp_servers filters web_search_options additional_kwargs provider_specific_fields extras
    extra_content google extra_body caller cache_control thinking container conversation systemInstruction
    system_instruction inlineData inline_data fileData file_data functionCall functionResponse function_response
    functionDeclarations function_declarations generationConfig generation_config toolUse toolResult toolSpec
    reasoningContent reasoningText reasoning_content
""")
_SCHEMAS = _names("""
    parameters input_schema output_schema inputSchema schema parametersJsonSchema responseSchema response_schema
    responseJsonSchema
""")
_PROSE = _PARTS | _names("""
    text instructions description refusal thinking reasoning reasoning_content stop stop_sequences title data
    args arguments json response prompt_cache_key
""")
"""Their names say nothing of what they hold, and so are no cue."""
_TOKENS = _names("""
    role type model status detail format media_type mime_type mimeType source_type syntax effort tool_choice
    function_call call_id tool_call_id tool_use_id toolUseId file_id container_id item_id connector_id skill_id
    approval_request_id previous_response_id conversation container vector_store_ids server_label server_name tool_name
    allowed_tools exclude_tools include modalities voice service_tier reasoning_effort timezone
""")
"""Chosen by the provider or the program. Each is one word."""
_OPAQUE = _names("""
    signature thoughtSignature thought_signature thought_signatures encrypted_content encrypted_index redactedContent
    allowed_domains blocked_domains excluded_domains logit_bias
""")
_FOR_A_TOOL_SERVER = _names("url server_url headers authorization authorization_token")
_LINKS = _names("image_url video_url audio_url file_url file_uri fileUri")
_FILES = _names("data base64 file_data bytes result")
_MEDIA = _names("""
    image audio video file media base64 url image_url video_url audio_url input_audio source inlineData inline_data
    file_data input_file image_generation_call web_search_result web_search_result_location web_fetch_result text-plain
""")
"""The kinds of part, and the fields, whose `url` and `data` are for the provider to fetch and decode."""
_PART = re.compile(
    r"text|text-plain|refusal|message|document|media|file|image|audio|video|(image|video|audio)_url|(in|out)put_\w+"
    r"|thinking|redacted_thinking|reasoning(_content)?|compaction|item_reference|container_upload|computer_screenshot"
    r"|\w+_call(_output|_chunk)?|(\w+_)?tool_(use|result|reference)|(web_)?(search|fetch)_result|mcp_\w+"
)
_UNTYPED_PARTS = _names("""
    parts inlineData inline_data fileData file_data functionCall function_call functionResponse function_response
    thoughtSignature thought_signature toolUse toolResult reasoningContent image document video
""")
_NAMED = _PARTS | _names("""
    tools functions function tool_calls invalid_tool_calls tool_call_chunks function_call tool_choice allowed_tools
    custom format json_schema output_format mcp_servers functionCall functionResponse function_response
    functionDeclarations function_declarations toolUse toolSpec
""")
"""Where a `name` is that of a tool or a schema."""
_TOKEN = re.compile(r"[\w.:/+=|-]*")
_SETTING = re.compile(r"\w*(tokens|index|seed|_at|penalty)|temperature|top_[pk]|n")
_LINK = re.compile(r"(?!data:)[a-z][\w+.-]*:/\S+|files/\S+")

_SUBSCHEMAS = _names("""
    items prefixItems additionalProperties unevaluatedProperties propertyNames contains anyOf oneOf allOf not if then
    else json
""")
_NAMED_SCHEMAS = _names("properties patternProperties dependentSchemas $defs definitions")
_SCHEMA_WORDS = _names("""
    type format pattern required dependentRequired propertyOrdering discriminator $schema $id $ref $anchor
""")
_LIMIT = re.compile(r"(min|max|exclusive)(imum|[A-Z]\w+)|multipleOf")


@dataclass(frozen=True)
class Request(Place):
    """Of a request, a message, a part or a tool, which stands `under` a field."""

    under: str = ""

    reads_numbers = False

    def keys(self) -> Place | None:
        return Choice()

    def item(self, index: int, items: Sequence[Any]) -> Place | None:
        each = items[index]
        if isinstance(each, Mapping):
            return self if self.under not in _PARTS or _is_part(each) else Data()
        return None if callable(each) else Data() if isinstance(each, str | int | float | list) else self

    def field(self, key: str, fields: Mapping[Any, Any]) -> Place | None:
        value, kind = fields.get(key), str(fields.get("type"))
        if self._is_structure(key, value, kind, fields):
            return None
        if isinstance(value, str | bytes):
            return self._string(key, kind, fields)
        if key in _SCHEMAS:
            return Schema()
        if key == "metadata":
            return Metadata()
        if key in ("headers", "extra_headers"):
            return Headers()
        if key in _PARTS and isinstance(value, Mapping):
            is_tools_own = key == "input" or not _is_part(value)
            return Data() if is_tools_own else type(self)(key)
        if isinstance(value, int | float):
            return None if _SETTING.fullmatch(key) else Data().field(key, fields)
        if key in _PARTS or key in _OBJECTS:
            return type(self)(key)
        return Data() if key in _PROSE else Data().field(key, fields)

    def _is_structure(self, key: str, value: Any, kind: str, fields: Mapping[Any, Any]) -> bool:
        if callable(value) or self._is_signed(key, fields):
            return True
        if key in _OPAQUE:
            return not isinstance(value, str) or bool(_TOKEN.fullmatch(value))
        if key in _FOR_A_TOOL_SERVER and (kind == "mcp" or self.under == "mcp_servers"):
            return True
        if key in _TOKENS:
            words = value if isinstance(value, list) else [value]
            return all(isinstance(each, str) and _TOKEN.fullmatch(each) for each in words)
        if not isinstance(value, str):
            return False
        if key in _LINKS or (key == "url" and not _MEDIA.isdisjoint([kind, self.under])):
            return bool(_LINK.fullmatch(value))
        if key == "id" or (
            key == "name" and self.under in _NAMED and kind not in _MEDIA and not _has_speaker(fields)
        ):
            return bool(_TOKEN.fullmatch(value)) and any(map(str.isalpha, value))
        return key == "data" and kind == "redacted_thinking"

    def _is_signed(self, key: str, fields: Mapping[Any, Any]) -> bool:
        """The provider wrote it, and rejects it if a letter has changed."""
        extras = fields.get("extras")
        is_signed = fields.get("signature") or (isinstance(extras, Mapping) and extras.get("signature"))
        return bool(is_signed) and is_thinking(key, self.under, fields)

    def _string(self, key: str, kind: str, fields: Mapping[Any, Any]) -> Place | None:
        if (
            key in _FILES
            and not _MEDIA.isdisjoint([kind, self.under])
            and fields.get("source_type") != "text"
        ):
            return None if isinstance(fields[key], bytes) else File(media_type=media_type(fields))
        if key == "name" and _has_speaker(fields):
            return Speaker("name")
        return Data() if key in _PROSE else Data().field(key, fields)


@dataclass(frozen=True)
class Schema(Place):
    """Of a JSON Schema. What it says in words is text; its names, patterns and limits are structure."""

    of: str = ""
    is_listing: bool = False
    """Whether its keys name other schemas."""

    reads_numbers = False

    def keys(self) -> Place | None:
        return None

    def field(self, key: str, fields: Mapping[Any, Any]) -> Place | None:
        if self.is_listing:
            return Schema(key)
        if key in _SUBSCHEMAS or key in _NAMED_SCHEMAS:
            return Schema(self.of, is_listing=key in _NAMED_SCHEMAS)
        if key in _SCHEMA_WORDS or _LIMIT.fullmatch(key):
            return None
        if key in ("enum", "const", "title") or (key == "default" and "enum" in fields):
            return Choice()
        if key == "description":
            return Data()
        return Data().field(self.of if key in ("default", "examples", "example") else key, {})


@dataclass(frozen=True)
class Choice(Place):
    """One of a program's fixed values. A single word there, such as "Jordan" or "Mark", is no person."""

    echoes = False

    def spares(self, kind: str, words: str) -> bool:
        return kind == "person" and " " not in words


@dataclass(frozen=True)
class Speaker(Data):
    """The `name` of a message, in which providers allow no brackets."""

    def spelt(self, text: str) -> str:
        return text.replace("[", "").replace("]", "")


@dataclass(frozen=True)
class Metadata(Data):
    """The id of a session here groups its calls in a trace, and is no credential."""

    def field(self, key: str, fields: Mapping[Any, Any]) -> Place | None:
        return Data() if key == "session_id" else super().field(key, fields)


@dataclass(frozen=True)
class Headers(Place):
    """Credentials and addresses in them are meant for the provider."""

    def keys(self) -> Place | None:
        return None

    def spares(self, kind: str, words: str) -> bool:
        return kind in ("secret", "url")


def is_thinking(key: str, under: object, fields: Mapping[Any, Any]) -> bool:
    """Whether a field holds reasoning of a kind that providers sign."""
    return isinstance(fields.get(key), str) and (
        key == "thinking"
        or (key == "reasoning" and fields.get("type") == "reasoning")
        or (key == "text" and under in ("reasoningText", "reasoning_content"))
    )


def _is_part(fields: Mapping[Any, Any]) -> bool:
    if isinstance(kind := fields.get("type"), str) and "role" not in fields:
        return bool(_PART.fullmatch(kind))
    if "role" in fields:  # A user's record may have one too.
        return not fields.keys().isdisjoint(["content", "parts", "tool_calls", "function_call", "audio"])
    return not _UNTYPED_PARTS.isdisjoint(fields) or fields.keys() <= {"id", "type", "text"}


def _has_speaker(fields: Mapping[Any, Any]) -> bool:
    """In any other message or part, a name is a tool's."""
    role = fields.get("role") or fields.get("type")
    return isinstance(role, str) and role.lower().startswith(
        ("user", "human", "assistant", "ai", "system", "dev")
    )
