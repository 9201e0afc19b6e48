"""Chats as OpenAI, Anthropic, Gemini and LangChain write them: the request, and where its words stand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from ucwm.errors import InputError
from ucwm.limits import MAX_TURNS
from ucwm.records.places import media_type
from ucwm.records.walking import field_of, text_of_file
from ucwm.screening.results import ChatSpan, Screening
from ucwm.text.forms import encodable
from ucwm.text.spans import Span

Turn: TypeAlias = str | tuple[str, str] | Mapping[str, Any] | object
"""A user's text, `(role, text)`, or a message with a role and content."""

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant"}
_BETWEEN_PARTS = "\n\n"
_TOOL_RESULTS = ("functionResponse", "function_response", "toolResult")
_HOLDERS = ("source", "file", "inlineData", "inline_data", "document", "guardContent")
_FILES = ("data", "base64", "file_data", "bytes")


class Message(NamedTuple):
    role: str
    parts: Sequence[tuple[int | None, str]]
    """Each text, with its index if the content is a list."""

    @property
    def text(self) -> str:
        return _BETWEEN_PARTS.join(text for _, text in self.parts)


class Chat(NamedTuple):
    """The request is the user's last message. Tool calls and results that follow it do not count."""

    earlier: list[Message]
    request: Message

    def located(self, result: Screening) -> Screening:
        """`result`, with each span in the message and part that it came from."""
        outcomes = [
            each.model_copy(update=self._placed(each.evidence_spans)) for each in result.trace.outcomes
        ]
        trace = result.trace.model_copy(update={"outcomes": tuple(outcomes)})
        return result.model_copy(update={**self._placed(result.evidence_spans), "trace": trace})

    def _placed(self, spans: Sequence[Span]) -> dict[str, tuple[Span, ...]]:
        return {"evidence_spans": tuple(self._pieces(spans))}

    def _pieces(self, spans: Sequence[Span]) -> Iterator[ChatSpan]:
        at = first = 0
        for part, text in self.request.parts:
            while first < len(spans) and spans[first].start < at + len(text):
                start, end = max(spans[first].start - at, 0), min(spans[first].end - at, len(text))
                if start < end:
                    yield ChatSpan(
                        start=start, end=end, text=text[start:end], message=len(self.earlier), part=part
                    )
                if spans[first].end > at + len(text):  # It goes on in the next part.
                    break
                first += 1
            at += len(text) + len(_BETWEEN_PARTS)


def is_chat(given: object) -> bool:
    return isinstance(given, list | tuple) or hasattr(given, "to_messages")


def read_chat(given: Any) -> Chat:
    turns = given.to_messages() if hasattr(given, "to_messages") else given
    messages = spoken(turns)
    for index in reversed(range(len(messages))):
        if messages[index].role == "user":
            return Chat(messages[:index], messages[index])
    raise InputError("the chat has no message from the user")


def spoken(turns: Iterable[Turn] | None) -> list[Message]:
    """A chat's messages, in which the user is "user" whatever the library calls them."""
    return [each._replace(role=_ROLES.get(each.role, each.role)) for each in read_messages(turns, "chat")]


def read_messages(turns: Iterable[Turn] | None, what: str) -> list[Message]:
    if turns is None:
        return []
    if isinstance(turns, str | bytes | Mapping) or not isinstance(turns, Iterable):
        raise InputError(f"the {what} must be a list of turns, not {type(turns).__name__}")
    messages = []
    for number, turn in enumerate(turns, 1):
        if number > MAX_TURNS:
            raise InputError(f"the {what} is over the limit of {MAX_TURNS:,} turns")
        if (message := _message(turn)) is None:
            raise InputError(
                f"turn {number} of the {what} is not a text, (role, text), or a message with role and content"
            )
        messages.append(message)
    return messages


def _message(turn: object) -> Message | None:
    content: object
    match turn:
        case str():
            role, content = "user", turn
        case [str() as role, content] | {"role": str() as role, "text": content}:
            pass
        case {"type": str() as kind, "data": Mapping() as data}:  # LangChain's `messages_to_dict`.
            role, content = data.get("role") or _role_of(kind), data.get("content")
        case {"lc": _, "id": [*_, str() as kind], "kwargs": Mapping() as data}:  # Its `dumpd`.
            role, content = data.get("role") or _role_of(kind), data.get("content")
        case {"lc": _}:
            return None
        case _ if (parts := field_of(turn, "parts")) is not None and field_of(
            turn, "content"
        ) is None:  # Gemini.
            role, content = field_of(turn, "role") or "user", [parts] if isinstance(parts, Mapping) else parts
        case _ if isinstance(named := field_of(turn, "role"), str):
            role, content = named, field_of(turn, "content")  # A turn that only calls a tool has none.
        case _ if isinstance(kind := field_of(turn, "type"), str):
            # LangChain's messages, and the items of OpenAI's Responses. A part alone is the user's.
            is_part = kind in ("text", "input_text")
            role, content = ("user", [turn]) if is_part else (_role_of(kind), field_of(turn, "content"))
        case {"id": str(), **others} if not any(
            others.values()
        ):  # It refers to an item that the provider holds.
            role, content = "item_reference", None
        case _:
            return None
    role = encodable(str(role).strip().lower())
    if content is None or isinstance(content, str):
        return Message(role, [(None, content or "")])
    if not isinstance(content, list | tuple):
        return None
    if not all(
        isinstance(each, str | Mapping) or hasattr(each, "type") or hasattr(each, "text") for each in content
    ):
        return None
    texts = [(index, text) for index, each in enumerate(content) if (text := _text(each)) is not None]
    # Anthropic, Gemini and Bedrock send a tool's results in the user's name.
    from_tool = not texts and any(
        field_of(each, "type") == "tool_result" or any(field_of(each, name) for name in _TOOL_RESULTS)
        for each in content
    )
    return Message("tool" if from_tool else role, texts)


def _role_of(kind: str) -> str:
    kind = kind.removesuffix("Chunk").removesuffix("Message").lower()
    return "user" if kind == "message" else _ROLES.get(kind, kind)


def _text(part: object, depth: int = 0) -> str | None:
    """A part's words, or those of the text document that it holds."""
    if isinstance(text := part if isinstance(part, str) else field_of(part, "text"), str):
        return text
    kind = field_of(part, "type")
    if depth > len(_HOLDERS) or kind == "tool_result":
        return None
    if isinstance(file := next(filter(None, (field_of(part, name) for name in _FILES)), None), str):
        is_plain = "text" in (kind, field_of(part, "source_type"))
        return file if is_plain else text_of_file(file, media_type(part) if isinstance(part, Mapping) else "")
    inside = (
        field_of(part, "content")
        if kind == "content"
        else [field_of(part, name) for name in ("text", *_HOLDERS)]
    )
    texts = [_text(each, depth + 1) for each in (inside if isinstance(inside, list) else [inside]) if each]
    return _BETWEEN_PARTS.join(filter(None, texts)) or None
