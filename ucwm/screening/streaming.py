"""Auditing a reply while it arrives. The audit's rules look within a sentence, so only the last one is held back."""

import re
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from typing import cast

from ucwm.errors import InputError
from ucwm.screening.results import Audit

_MAY_END_A_SENTENCE = re.compile(r"[.!?…。؟।\n]")
_SHORT = 400


class AuditedStream:
    """The pieces of a reply that may be released, with `for` or `async for`.

    If the audit fails, the rest is withheld, and the last piece is what to say in its place.
    """

    def __init__(
        self,
        chunks: Iterable[str] | AsyncIterable[str],
        audit: Callable[[str], Audit],
        last_sentence: Callable[[str], int],
    ) -> None:
        self._chunks, self._audit, self._last_sentence = chunks, audit, last_sentence
        self._released: list[str] = []
        self._held = ""
        self._looked_at = 0
        """How much of what is held is known to be one sentence."""
        self.audit: Audit | None = None
        """That of the whole reply, or of as much as was read. None until the stream ends."""

    def __iter__(self) -> Iterator[str]:
        for chunk in cast(Iterable[str], self._chunks):
            if self._takes(chunk):
                yield from self._release()
            if self.audit is not None:
                return
        yield from self._finish()

    async def __aiter__(self) -> AsyncIterator[str]:
        from asyncio import to_thread

        async for chunk in cast(AsyncIterable[str], self._chunks):
            for piece in await to_thread(self._release) if self._takes(chunk) else ():
                yield piece
            if self.audit is not None:
                return
        for piece in await to_thread(self._finish):
            yield piece

    def _takes(self, chunk: str) -> bool:
        """Whether a sentence may now be whole. A long one is looked at ever less often, to keep this linear."""
        if not isinstance(chunk, str):
            raise InputError(f"a stream's pieces must be strings, not {type(chunk).__name__}")
        self._held += chunk
        is_due = self._looked_at < _SHORT or len(self._held) > 1.25 * self._looked_at
        return is_due and bool(_MAY_END_A_SENTENCE.search(self._held, self._looked_at))

    def _release(self) -> list[str]:
        # The word under way may yet turn out to go on the sentence before it.
        whole = len(self._held) - len(re.split(r"\s", self._held)[-1])
        start = self._last_sentence(self._held[:whole])
        ready, self._held = self._held[:start], self._held[start:]
        self._looked_at = len(self._held[: whole - start].rstrip().rstrip(".!?…。؟।\"'”’)"))
        if ready and not (failed := self._audit("".join([*self._released[-1:], ready]))):
            self.audit = self._audit("".join([*self._released, ready])) if self._released[1:] else failed
            return [failed.reply]
        self._released += [ready] * bool(ready)
        return [ready] * bool(ready)

    def _finish(self) -> list[str]:
        self.audit = self._audit("".join([*self._released, self._held]))
        return [self._held] * bool(self._held) if self.audit else [self.audit.reply]
