"""Replacing what rules found with placeholders, and putting it back."""

import re
import threading
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator, Mapping

from ucwm.errors import InputError
from ucwm.text.spans import Span

IDENTIFIERS = ("email", "url", "ip", "phone", "card", "iban", "ssn")

_PLACEHOLDER = re.compile(r"\[[\w-]{1,120}_\d{1,12}\]")


class Placeholders:
    """Numbers what is redacted, as in `[EMAIL_1]`, and remembers it. Keep one for each conversation.

    The same words always get the same placeholder. `originals` is that of an earlier one, to go on from it.
    """

    def __init__(self, originals: Mapping[str, str] | None = None) -> None:
        self._originals = dict(originals or {})
        for placeholder, words in self._originals.items():
            if not (
                isinstance(placeholder, str)
                and _PLACEHOLDER.fullmatch(placeholder)
                and isinstance(words, str)
            ):
                raise InputError(
                    f"{placeholder!r:.60} must be a placeholder such as [EMAIL_1], and stand for text"
                )
        self._known = {words: placeholder for placeholder, words in self._originals.items()}
        self._counts: dict[str, int] = {}
        self._typed: set[str] = set()
        """What looked like a placeholder in a text itself, and so must never become one."""
        self._lock = threading.Lock()

    @property
    def originals(self) -> dict[str, str]:
        """What each placeholder stands for. It is as private as the text was."""
        return dict(self._originals)

    def restore(self, text: str) -> str:
        """`text`, with the words back in place of each placeholder that was given out."""
        return _PLACEHOLDER.sub(lambda found: self._originals.get(found[0], found[0]), text)

    def restore_stream(self, chunks: Iterable[str]) -> Iterator[str]:
        """`restore`, piece by piece. It holds back only what may yet become a placeholder."""
        held = ""
        for chunk in chunks:
            ready, held = self._release(held + chunk)
            yield from filter(None, [ready])
        yield from filter(None, [held])

    async def arestore_stream(self, chunks: AsyncIterable[str]) -> AsyncIterator[str]:
        held = ""
        async for chunk in chunks:
            ready, held = self._release(held + chunk)
            if ready:
                yield ready
        if held:
            yield held

    def __reduce__(self) -> tuple[type["Placeholders"], tuple[dict[str, str]]]:
        return type(self), (self.originals,)

    def __repr__(self) -> str:
        return f"<Placeholders: {len(self._originals)}>"

    def _release(self, text: str) -> tuple[str, str]:
        """What can go out, restored, and what must wait."""
        start = text.rfind("[")
        tail = text[start:] if start >= 0 else ""
        if tail and tail not in self._originals and any(each.startswith(tail) for each in self.originals):
            return self.restore(text[:start]), tail
        return self.restore(text), ""

    def _placeholder(self, kind: str, words: str) -> str:
        with self._lock:
            while words not in self._known:
                self._counts[kind] = self._counts.get(kind, 0) + 1
                fresh = f"[{kind}_{self._counts[kind]}]"
                if fresh not in self._originals and fresh not in self._typed:
                    self._known[words], self._originals[fresh] = fresh, words
            return self._known[words]


def redacted(text: str, found: Iterable[tuple[str, Span]], placeholders: Placeholders | None = None) -> str:
    """Spans that overlap go as one, under the name of the longest."""
    merged: list[tuple[int, int, int, str]] = []
    for kind, span in sorted(found, key=lambda each: each[1].start):
        start, end, longest = span.start, span.end, span.end - span.start
        if merged and start < merged[-1][1]:
            start, reached, size, name = merged.pop()
            end = max(end, reached)
            longest, kind = (size, name) if size >= longest else (longest, kind)
        merged.append((start, end, longest, kind))
    if placeholders is not None:
        placeholders._typed.update(_PLACEHOLDER.findall(text))
    parts: list[str] = []
    at = 0
    for start, end, _, kind in merged:
        label = kind.upper()
        parts += (
            text[at:start],
            placeholders._placeholder(label, text[start:end]) if placeholders else f"[{label}]",
        )
        at = end
    return "".join([*parts, text[at:]])
