"""The front door to screening."""

import os
from collections.abc import AsyncIterable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ucwm.jobs.arguments import each_name
from ucwm.limits import MAX_CHARS
from ucwm.rules.folders import RuleSource, read_layers
from ucwm.rules.tables import GivenFacts, TableSource
from ucwm.screening.chats import Turn
from ucwm.screening.explanation import ScreeningExplanation
from ucwm.screening.job import ScreenJob
from ucwm.screening.matrix import Policy
from ucwm.screening.notes import DEFAULT_FOLDER, read_notes
from ucwm.screening.replies import Replies, ReplyTables
from ucwm.screening.results import Audit, Screening
from ucwm.screening.runtime import ScreeningRuntime
from ucwm.screening.streaming import AuditedStream
from ucwm.text.tokenizer import Tokenizer

Asked: TypeAlias = str | Sequence[Turn]
"""A request's text, or a chat."""
History: TypeAlias = Iterable[Turn] | None
Meta: TypeAlias = Mapping[str, Any] | None


class Screener:
    """Decides what happens to requests. Build one and keep it: it is safe to share between threads, and can be pickled.

    `knowledge` is a folder of notes, which is read and indexed now. `rules` are laid over the shipped rules, as for
    an `Engine`. `disable` names rules to switch off, and `shipped=False` switches off all that were shipped.
    Those in `report_only` show in a result, and never decide it.
    """

    def __init__(
        self,
        knowledge: str | os.PathLike[str] | None = None,
        rules: Iterable[RuleSource] | RuleSource | None = (),
        *,
        disable: Iterable[str] = (),
        shipped: bool = True,
        report_only: Iterable[str] = (),
        replies: str | os.PathLike[str] | ReplyTables | None = None,
        tables: Mapping[str, TableSource] | None = None,
        language: str | None = None,
        tokenizer: Tokenizer | None = None,
        max_chars: int = MAX_CHARS,
        optimise: bool = True,
    ) -> None:
        notes = read_notes(DEFAULT_FOLDER if knowledge is None else knowledge)
        policy = Policy(notes, Replies.load(replies), report_only=each_name(report_only))
        layers = read_layers(rules, tables)
        self._runtime = ScreeningRuntime(
            layers,
            policy,
            None if shipped else (),
            each_name(disable),
            language,
            tokenizer,
            max_chars,
            optimise,
        )
        self._loaded()

    def _loaded(self) -> None:
        self._runtime.require_words()

    @property
    def rule_ids(self) -> tuple[str, ...]:
        """The rules in force, in order."""
        return tuple(self._runtime.matrix.pairs)

    @property
    def fingerprint(self) -> str:
        """A hash of the rules, the keywords, the replies and the notes."""
        return self._runtime.matrix.fingerprint

    def screen(
        self, text: Asked, history: History = None, meta: Meta = None, *, facts: GivenFacts | None = None
    ) -> Screening:
        """The decision on a request or a chat. It never raises: any failure gives BLOCK, with the category ERROR."""
        try:
            return self._runtime.decide(text, history, meta, facts)
        except Exception as error:
            return self._runtime.failed(error)

    async def ascreen(
        self, text: Asked, history: History = None, meta: Meta = None, *, facts: GivenFacts | None = None
    ) -> Screening:
        """`screen`, in a thread, so that the event loop goes on."""
        import asyncio

        return await asyncio.to_thread(self.screen, text, history, meta, facts=facts)

    def screen_many(
        self, requests: Iterable[Asked | Mapping[str, Any]], *, workers: int = 1
    ) -> Iterator[Screening]:
        """`screen` for each text, chat, or mapping with `text` and perhaps `history`, `meta` and `facts`.

        Lazy, and in order. An iterator may be waiting for its next request, so without workers it is not read ahead.
        """
        if workers == 1 and isinstance(requests, Iterator):
            return (result for each in requests for result in self.screen_many([each]))
        results = ScreenJob().stream(self._runtime, requests, workers, "return", "screen_many")
        return (self._runtime.failed(each) if isinstance(each, Exception) else each for each in results)

    def explain(
        self, text: Asked, history: History = None, meta: Meta = None, *, facts: GivenFacts | None = None
    ) -> ScreeningExplanation:
        """`screen`, with the deciding rule's proof and the reason why each rule before it did not decide."""
        return self._runtime.explain(text, history, meta, facts)

    def audit(self, reply: str, source: str | None = None) -> Audit:
        """Check a reply before it is released. With `source`, it must be a quotation from that note. Never raises."""
        return self._runtime.audit(reply, source)

    def audit_stream(self, chunks: Iterable[str] | AsyncIterable[str]) -> AuditedStream:
        """`audit`, for a reply that comes in pieces. It releases each sentence once the next has begun."""
        return AuditedStream(chunks, self.audit, self._runtime.matrix.auditor.last_sentence)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {', '.join(self.rule_ids) or 'no rules'}>"


class StandbyScreener(Screener):
    """For a program that has other work too. Where a `Screener` would refuse to load, this refuses each request."""

    def _loaded(self) -> None:
        pass
