"""Redacting all that goes to a model, and restoring what comes back, in whichever library's shape.

Every string counts as text unless it is known not to be, so that a new kind of part is redacted, and not let through.
"""

import contextlib
import json
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from pydantic import BaseModel

from ucwm.engine import Engine, Names
from ucwm.errors import UcwmError
from ucwm.extract.redaction import Placeholders, redacted
from ucwm.jobs.arguments import listed
from ucwm.jobs.runtime import runtime_of
from ucwm.redaction.job import RedactJob

Path: TypeAlias = tuple[Hashable, ...] | None
"""Where a text stands. The pieces of one streamed text share it. None is in a tool's arguments, where all is data."""

_NOT_TEXT = {"role", "type", "id", "url", "data", "base64", "file_data", "signature", "encrypted_content"}
_NOT_TEXT |= {"$schema", "$id", "$ref"}
_NEVER_SENT = {"artifact", "response_metadata"}
_ARGUMENTS = {"arguments", "args", "input", "partial_json"}
"""Of a tool: an object, or else JSON in a string."""


def hidden(payload: Any, engine: Engine, kinds: Names, placeholders: Placeholders) -> Any:
    """A copy of `payload` with every text redacted, all as one batch."""
    texts: dict[str, str] = {}
    _rewritten(payload, _reading_json(lambda text: texts.setdefault(text, text)))
    for text in texts:  # A placeholder that any of them spells out must not be given to an earlier one.
        redacted(text, (), placeholders)
    spans = RedactJob(listed(kinds)).found(runtime_of(engine), [{"text": text} for text in texts])
    for text, found in zip(list(texts), spans, strict=True):
        if isinstance(found, UcwmError):
            raise found
        texts[text] = redacted(text, found, placeholders)
    return _rewritten(payload, _reading_json(texts.__getitem__))


def restored(chunks: Iterable[Any], placeholders: Placeholders) -> Iterator[Any]:
    """Copies of a reply's chunks, with the words back. A whole reply is one chunk."""
    queue = _Queue(placeholders)
    for chunk in chunks:
        yield from queue.put(chunk)
    yield from queue.rest()


async def arestored(chunks: AsyncIterable[Any], placeholders: Placeholders) -> AsyncIterator[Any]:
    queue = _Queue(placeholders)
    async for chunk in chunks:
        for ready in queue.put(chunk):
            yield ready
    for ready in queue.rest():
        yield ready


def restored_data(value: Any, placeholders: Placeholders) -> Any:
    """For what is no message, such as a parser's result."""
    return _rewritten(value, lambda text, path: placeholders.restore(text), None)


class _Queue:
    """A chunk waits only while it ends in what may become a placeholder, so that none need be made up at the end."""

    def __init__(self, placeholders: Placeholders) -> None:
        self._plain = placeholders
        self._escaped = Placeholders({k: json.dumps(v)[1:-1] for k, v in placeholders.originals.items()})
        self._waiting: deque[tuple[Any, list[str]]] = deque()
        self._held: dict[Path, tuple[str, list[str], int]] = {}
        """For each text, its end, and the waiting chunk's texts and place in them that it was taken from."""

    def put(self, chunk: Any) -> Iterator[Any]:
        texts: list[str] = []

        def take(text: str, path: Path) -> str:
            if path is None:
                texts.append(self._plain.restore(text))
                return text
            before = self._held.pop(path)[0] if path in self._held else ""
            ready, held = (self._escaped if _is_json(path) else self._plain)._release(before + text)
            if held:
                self._held[path] = held, texts, len(texts)
            texts.append(ready)
            return text

        _rewritten(chunk, take, (_index(chunk, 0),))
        self._waiting.append((chunk, texts))
        return self._ready()

    def rest(self) -> Iterator[Any]:
        for held, texts, place in self._held.values():
            texts[place] += held
        self._held.clear()
        return self._ready()

    def _ready(self) -> Iterator[Any]:
        while self._waiting and not any(texts is self._waiting[0][1] for _, texts, _ in self._held.values()):
            yield _filled(*self._waiting.popleft())


def _filled(chunk: Any, texts: list[str]) -> Any:
    remaining = iter(texts)
    return _rewritten(chunk, lambda text, path: next(remaining))


def _reading_json(change: Callable[[str], str]) -> Callable[[str, Path], str]:
    """An escape would hide the start of a word, and a placeholder in a number's place would break the JSON."""

    def reading(text: str, path: Path) -> str:
        parsed = None
        if _is_json(path):
            with contextlib.suppress(ValueError):
                parsed = json.loads(text)
        if parsed is None:
            return change(text)
        changed = _rewritten(parsed, reading, None)
        return text if changed == parsed else json.dumps(changed, ensure_ascii=False)

    return reading


def _rewritten(value: Any, change: Callable[[str, Path], str], path: Path = ()) -> Any:
    if isinstance(value, str) or (path is None and type(value) is int):
        text = value if isinstance(value, str) else str(value)
        return value if (changed := change(text, path)) == text else changed
    if isinstance(value, list | tuple):
        items = [
            _rewritten(each, change, None if path is None else (*path, _index(each, place)))
            for place, each in enumerate(value)
        ]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, Mapping) and path is None:
        return {_rewritten(key, change, None): _rewritten(each, change, None) for key, each in value.items()}
    if not isinstance(value, Mapping | BaseModel):
        return value
    fields = dict(value) if isinstance(value, Mapping) else {**vars(value), **(value.model_extra or {})}
    changes = {
        key: new
        for key, old in fields.items()
        if path is None or _may_hold_text(key, fields)
        if (new := _rewritten(old, change, _within(path, key, fields))) is not old and new != old
    }
    if not changes:
        return value
    if isinstance(value, BaseModel):
        return value.model_copy(update=changes)
    return (type(value) if isinstance(value, dict) else dict)(fields | changes)


def _may_hold_text(key: str, fields: Mapping[str, Any]) -> bool:
    if not isinstance(fields[key], str):
        return key not in _NEVER_SENT
    if key == "data" and fields.get("type") == "text":  # A document, as Anthropic has it.
        return True
    return key not in _NOT_TEXT and not str(key).endswith(("_id", "_url"))


def _within(path: Path, key: str, fields: Mapping[str, Any]) -> Path:
    if path is None or (key in _ARGUMENTS and isinstance(fields[key], Mapping)):
        return None
    kind = fields.get("type")
    streams_arguments = key == "delta" and isinstance(kind, str) and kind.endswith("arguments.delta")
    return *path, "arguments" if streams_arguments else key


def _is_json(path: Path) -> bool:
    return bool(path and path[-1] in _ARGUMENTS)


def _index(item: Any, place: int) -> Hashable:
    """Streams number their choices, blocks and tool calls, and send each when they please."""
    for name in ("index", "output_index"):
        index = item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)
        if isinstance(index, int | str):
            return index
    return place
