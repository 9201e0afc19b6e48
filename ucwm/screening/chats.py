"""Chats as OpenAI, Anthropic and LangChain write them: which message is the request, and where its words stand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from ucwm.errors import InputError
from ucwm.limits import MAX_TURNS
from ucwm.screening.results import ChatSpan, Screening
from ucwm.text.forms import encodable
from ucwm.text.spans import Span

Turn: TypeAlias = str | tuple[str, str] | Mapping[str, Any] | object
"""A user's text, `(role, text)`, or a message with a role and content."""

_ROLES = {"human": "user", "ai": "assistant"}
_BETWEEN_PARTS = "\n\n"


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
    messages = [each._replace(role=_ROLES.get(each.role, each.role)) for each in read_messages(turns, "chat")]
    for index in reversed(range(len(messages))):
        if messages[index].role == "user":
            return Chat(messages[:index], messages[index])
    raise InputError("the chat has no message from the user")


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
            role, content = _ROLES.get(kind, kind), data.get("content")
        case _ if isinstance(named := _field(turn, "role"), str):
            role, content = named, _field(turn, "content")  # A turn that only calls a tool has none.
        case _ if isinstance(kind := _field(turn, "type"), str):
            # LangChain's messages, and the tool items of OpenAI's Responses.
            kind = kind.removesuffix("MessageChunk").lower()
            role, content = _ROLES.get(kind, kind), _field(turn, "content")
        case _:
            return None
    role = encodable(role.strip().lower())
    if content is None or isinstance(content, str):
        return Message(role, [(None, content or "")])
    if not isinstance(content, list | tuple):
        return None
    texts = [
        (index, each if isinstance(each, str) else _field(each, "text")) for index, each in enumerate(content)
    ]
    parts = [(index, text) for index, text in texts if isinstance(text, str)]
    if not all(isinstance(each, str | Mapping) or hasattr(each, "type") for each in content):
        return None
    # Anthropic sends a tool's results in the user's name.
    from_tool = not parts and any(_field(each, "type") == "tool_result" for each in content)
    return Message("tool" if from_tool else role, parts)


def _field(holder: object, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
