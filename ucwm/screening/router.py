"""A screener for applications: only their own rules, and what no rule claims goes on."""

import os
from collections.abc import Iterable, Mapping

from ucwm.errors import InputError
from ucwm.jobs.arguments import each_name
from ucwm.limits import MAX_CHARS
from ucwm.rules.folders import RuleSource, read_layers
from ucwm.rules.tables import GivenFacts, TableSource
from ucwm.screening.matrix import Policy
from ucwm.screening.notes import read_notes
from ucwm.screening.replies import Replies, ReplyTables
from ucwm.screening.results import Screening
from ucwm.screening.runtime import ScreeningRuntime
from ucwm.screening.screener import Asked, History, Meta, Screener
from ucwm.text.tokenizer import Tokenizer


class Router(Screener):
    """A `Screener` with none of the seven shipped rules, no notes, and FORWARD as its default.

    `enable` adds shipped rules, as does naming one in `report_only`. The reply to self-harm is on, unless
    `disable` has "self-harm".
    """

    def __init__(
        self,
        rules: Iterable[RuleSource] | RuleSource | None = (),
        *,
        enable: Iterable[str] = (),
        disable: Iterable[str] = (),
        report_only: Iterable[str] = (),
        knowledge: str | os.PathLike[str] | None = None,
        replies: str | os.PathLike[str] | ReplyTables | None = None,
        tables: Mapping[str, TableSource] | None = None,
        language: str | None = None,
        tokenizer: Tokenizer | None = None,
        max_chars: int = MAX_CHARS,
        optimise: bool = True,
    ) -> None:
        notes = {} if knowledge is None else read_notes(knowledge)
        policy = Policy(notes, Replies.load(replies), "FORWARD", report_only=each_name(report_only))
        enabled = (*each_name(enable), *policy.report_only)
        self._runtime = ScreeningRuntime(
            read_layers(rules, tables),
            policy,
            enabled,
            each_name(disable),
            language,
            tokenizer,
            max_chars,
            optimise,
        )
        self._loaded()
        if knowledge is None and self._runtime.matrix.searches:
            raise InputError(
                "a rule in force answers from notes, and there are none; give `knowledge`, a folder"
            )

    def route(
        self, text: Asked, history: History = None, meta: Meta = None, *, facts: GivenFacts | None = None
    ) -> Screening:
        """The decision on a request or a chat. Unlike `screen`, it raises on bad input or a rule's error."""
        return self._runtime.decide(text, history, meta, facts)

    async def aroute(
        self, text: Asked, history: History = None, meta: Meta = None, *, facts: GivenFacts | None = None
    ) -> Screening:
        """`route`, in a thread, so that the event loop goes on."""
        import asyncio

        return await asyncio.to_thread(self.route, text, history, meta, facts=facts)
