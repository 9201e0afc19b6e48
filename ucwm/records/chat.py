"""A field that holds a conversation, as chat APIs and training sets write it."""

from typing import Any

from ucwm.errors import InputError

_ROLES = {"human": "user", "gpt": "assistant"}


def as_messages(value: object) -> list[dict[str, Any]] | None:
    """Messages of `role` and `content`, or None if `value` is no conversation."""
    if not isinstance(value, list) or not value or not all(isinstance(item, dict) for item in value):
        return None
    messages = [
        {"role": item["from"], "content": item.get("value")}
        if "role" not in item and "from" in item
        else item
        for item in value
    ]
    if not all(isinstance(message.get("role"), str) for message in messages):
        return None
    return [{**each, "role": _ROLES.get(each["role"].lower(), each["role"].lower())} for each in messages]


def last_user_text(messages: list[dict[str, Any]]) -> str:
    """What the user last wrote. Pictures and the results of tools are passed over."""
    for message in reversed(messages):
        content = message.get("content") if message["role"] == "user" else None
        parts = content if isinstance(content, list) else [content]
        texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
        if written := [text for text in texts if isinstance(text, str)]:
            return "\n".join(written)
    raise InputError("no message holds text from the user")
