"""Restoring a model's reply, whole or in chunks, in whichever library's shape."""

from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ucwm.integrations.structure import is_thinking
from ucwm.records.places import Place, Reply
from ucwm.records.walking import field_of, rewritten
from ucwm.redaction.placeholders import Placeholders, Stream, put_back

_ARGUMENTS = {"arguments", "args", "partial_json"}
_STREAMED = {*_ARGUMENTS, "content", "text", "delta", "refusal", "reasoning_content", "transcript", "input"}


@dataclass(frozen=True)
class _Chunk(Reply):
    """In a chunk of a reply. The pieces of one streamed text have the same `path`."""

    path: tuple[Hashable, ...] = ()

    looks_inside = False

    def keys(self) -> Place | None:
        return None

    def item(self, index: int, items: Sequence[Any]) -> Place | None:
        return _Chunk((*self.path, _index(items[index], index)))

    def field(self, key: str, fields: Mapping[Any, Any]) -> Place | None:
        value, kind = fields.get(key), str(fields.get("type"))
        # Its signature, which may be yet to come, covers placeholders.
        if is_thinking(key, self.path[-1], fields):
            return None
        if isinstance(value, Mapping) and (key in _ARGUMENTS or key == "input"):
            return Reply()
        if isinstance(value, str) and (key not in _STREAMED or kind.endswith(".done")):
            return Reply()
        return _Chunk(
            (*self.path, "arguments" if key == "delta" and kind.endswith("arguments.delta") else key)
        )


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


class _Queue:
    """A chunk waits only while it ends in what may become a placeholder, so that none need be made up at the end."""

    def __init__(self, placeholders: Placeholders) -> None:
        self._placeholders = placeholders
        self._streams: dict[_Chunk, Stream] = {}
        self._waiting: deque[tuple[Any, list[str]]] = deque()
        self._held: dict[_Chunk, tuple[list[str], int]] = {}
        """For each text whose end is held back, the waiting chunk's texts and the place in them that it came from."""

    def put(self, chunk: Any) -> Iterator[Any]:
        texts: list[str] = []

        def take(text: str, place: Place) -> str:
            if not isinstance(place, _Chunk):
                texts.append(put_back(self._placeholders, text))
                return text
            if place not in self._streams:
                self._streams[place] = Stream(self._placeholders, is_json=place.path[-1] in _ARGUMENTS)
            texts.append(self._streams[place].release(text))
            self._held.pop(place, None)
            if self._streams[place].held:
                self._held[place] = texts, len(texts) - 1
            return text

        rewritten(chunk, take, _Chunk((_index(chunk, 0),)))
        self._waiting.append((chunk, texts))
        return self._ready()

    def rest(self) -> Iterator[Any]:
        for place, (texts, at) in self._held.items():
            texts[at] += self._streams[place].held
        self._held.clear()
        return self._ready()

    def _ready(self) -> Iterator[Any]:
        while self._waiting and not any(texts is self._waiting[0][1] for texts, _ in self._held.values()):
            yield _filled(*self._waiting.popleft())


def _filled(chunk: Any, texts: list[str]) -> Any:
    remaining = iter(texts)
    return rewritten(chunk, lambda text, place: next(remaining), _Chunk((0,)))


def _index(item: Any, place: int) -> Hashable:
    """Streams number their choices, blocks and tool calls, and send each when they please."""
    for name in ("index", "output_index"):
        index = field_of(item, name)
        if isinstance(index, int | str):
            return index
    return place
