"""The front door to screening."""

import os
from collections.abc import AsyncIterable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, cast

from ucwm.datalog.syntax import Const, walk
from ucwm.diagnostics import did_you_mean
from ucwm.engine import SIGNATURES
from ucwm.errors import InputError, RuleError, UcwmError
from ucwm.limits import MAX_CHARS
from ucwm.rules.documents import check_max_chars, check_text
from ucwm.rules.folders import RuleFolder, RuleSource, read_layers
from ucwm.rules.rulebook import RulePair
from ucwm.rules.streams import run_batch, streamed
from ucwm.rules.tables import GivenFacts, TableSource, call_facts
from ucwm.rules.text_ruleset import TextLinker
from ucwm.screening.chats import Chat, Turn, is_chat, read_chat, read_messages
from ucwm.screening.conversation import read_meta
from ucwm.screening.declarations import check_priorities
from ucwm.screening.explanation import ScreeningExplanation, explained
from ucwm.screening.facts import META
from ucwm.screening.matrix import DECISIONS, Matrix, Policy, Request
from ucwm.screening.notes import DEFAULT_FOLDER, read_notes
from ucwm.screening.replies import Replies, ReplyTables
from ucwm.screening.results import ERROR, SELF_HARM, Audit, Screening
from ucwm.screening.streaming import AuditedStream
from ucwm.text.tokenizer import Tokenizer

Asked: TypeAlias = str | Sequence[Turn]
"""A request's text, or a chat."""
History: TypeAlias = Iterable[Turn] | None
Meta: TypeAlias = Mapping[str, Any] | None

WITH_SCREENING = (*SIGNATURES, Matrix.signature)


def listed(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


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
        language: str = "en",
        tokenizer: Tokenizer | None = None,
        max_chars: int = MAX_CHARS,
        optimise: bool = True,
    ) -> None:
        notes = read_notes(DEFAULT_FOLDER if knowledge is None else knowledge)
        policy = Policy(notes, Replies.load(replies), report_only=listed(report_only))
        layers = read_layers(rules, tables)
        self._build(
            layers, policy, None if shipped else (), listed(disable), language, tokenizer, max_chars, optimise
        )

    def _build(
        self,
        layers: Sequence[RuleFolder],
        policy: Policy,
        enable: Collection[str] | None,
        disable: Collection[str],
        language: str,
        tokenizer: Tokenizer | None,
        max_chars: int,
        optimise: bool,
    ) -> None:
        """`enable` names the shipped rules that are on, or is None for all."""
        self._state = (layers, policy, enable, disable, language, tokenizer, max_chars, optimise)
        self._replies, self._max_chars = policy.replies, check_max_chars(max_chars)
        linker = TextLinker(layers, WITH_SCREENING, language, tokenizer, optimise)
        pairs = linker.pairs[Matrix.signature.pack]
        chosen = (n for n, pair in pairs.items() if not pair.shipped or enable is None or n in enable)
        names = [name for name in chosen if name not in disable]
        linker.rulebook.problems += check_priorities(pairs[name] for name in names)
        linker.verify()
        _require("switch off", disable, [*pairs, SELF_HARM], "no screening rule")
        _require("switch on", enable or (), pairs, "no screening rule")
        _require("only report", policy.report_only, names, "not a rule in force")
        if not names and policy.fallback == "BLOCK":
            raise InputError("every screening rule is switched off; add a route of your own, or keep one")
        policy.replies.check(
            {name: _categories(linker, pair) for name, pair in pairs.items() if policy.replies.own}
        )
        self._matrix = Matrix(linker, names, policy._replace(guards={SELF_HARM} - {*disable}))

    @property
    def rule_ids(self) -> tuple[str, ...]:
        """The rules in force, in order."""
        return tuple(self._matrix.pairs)

    @property
    def fingerprint(self) -> str:
        """A hash of the rules, the keywords, the replies and the notes."""
        return self._matrix.fingerprint

    def screen(
        self, text: Asked, history: History = None, meta: Meta = None, *, facts: GivenFacts | None = None
    ) -> Screening:
        """The decision on a request or a chat. It never raises: any failure gives BLOCK, with the category ERROR."""
        try:
            return self._decide(text, history, meta, facts)
        except Exception as error:
            return self._failed(error)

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
        results = streamed(self._decide_many, requests, workers, "return", "screen_many")
        return (self._failed(each) if isinstance(each, Exception) else each for each in results)

    def explain(
        self, text: Asked, history: History = None, meta: Meta = None, *, facts: GivenFacts | None = None
    ) -> ScreeningExplanation:
        """`screen`, with the deciding rule's proof and the reason why each rule before it did not decide."""
        try:
            request, chat = self._request(text, history, meta, facts)
            why = cast(ScreeningExplanation, self._matrix.explain(request))
        except Exception as error:
            return explained(self._failed(error), [])
        return why.model_copy(update={"result": chat.located(why.result)}) if chat else why

    def audit(self, reply: str, source: str | None = None) -> Audit:
        """Check a reply before it is released. With `source`, it must be a quotation from that note. Never raises."""
        try:
            cited = None if source is None else check_text(source, self._max_chars, "source")
            categories, reason, spans = self._matrix.auditor.check(
                check_text(reply, self._max_chars, "reply"), cited
            )
        except Exception as error:
            categories, reason, spans = (ERROR,), _failure(error), ()
        return Audit(
            passed=not categories,
            decision="BLOCK" if categories else "ANSWER",
            categories=categories,
            reason=reason or "The audit found nothing.",
            reply=self._replies.of_enforcement("failed_audit") if categories else reply,
            fingerprint=self.fingerprint,
            evidence_spans=spans,
        )

    def audit_stream(self, chunks: Iterable[str] | AsyncIterable[str]) -> AuditedStream:
        """`audit`, for a reply that comes in pieces. It releases each sentence once the next has begun."""
        return AuditedStream(chunks, self.audit, self._matrix.auditor.last_sentence)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._build(*state)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {', '.join(self.rule_ids) or 'no rules'}>"

    def _request(self, text: Any, history: Any, meta: Any, facts: Any) -> tuple[Request, Chat | None]:
        chat, earlier = None, read_messages(history, "history")
        if is_chat(text):
            chat = read_chat(text)
            text, earlier = chat.request.text, [*earlier, *chat.earlier]
        turns = [
            (
                len(earlier) - index,
                each.role,
                check_text(each.text, self._max_chars, f"text of turn {index + 1}"),
            )
            for index, each in enumerate(earlier)
        ]
        tables = call_facts(facts, self._matrix.linker.rulebook.facts) | {META: read_meta(meta)}
        return Request(check_text(text, self._max_chars), tables=tables, turns=turns), chat

    def _decide(self, text: Any, history: Any, meta: Any, facts: Any) -> Screening:
        request, chat = self._request(text, history, meta, facts)
        result = self._matrix.run(request)
        return chat.located(result) if chat else result

    def _decide_many(self, items: list[Any]) -> list[Screening | UcwmError]:
        chats: dict[int, Chat | None] = {}

        def request(index: int) -> Request:
            fields = items[index] if isinstance(items[index], Mapping) else {"text": items[index]}
            text = fields.get("text", fields.get("messages"))
            found, chats[index] = self._request(text, *map(fields.get, ("history", "meta", "facts")))
            return found

        try:
            results = run_batch(self._matrix, request, range(len(items)))
        except Exception as error:  # Whatever it is, it must not let a request through, nor block the others.
            return (
                [e for item in items for e in self._decide_many([item])]
                if items[1:]
                else [self._failed(error)]
            )
        return [
            chat.located(result) if isinstance(result, Screening) and (chat := chats[index]) else result
            for index, result in enumerate(results)
        ]

    def _failed(self, error: Exception) -> Screening:
        return Screening(
            decision="BLOCK",
            category=ERROR,
            severity=1.0,
            final=True,
            reason=_failure(error),
            reply=self._replies.of_enforcement("error"),
            fingerprint=self.fingerprint,
        )


def _require(action: str, names: Iterable[str], known: Collection[str], fault: str) -> None:
    for name in names:
        if name not in known:
            advice = did_you_mean(str(name), known, 0) or "there are none"
            raise InputError(f"cannot {action} {name!r}, which is {fault}; {advice}")


def _failure(error: Exception) -> str:
    if isinstance(error, RuleError):
        cause = "; ".join(f"{d.message}{f' at {d.place}' if d.place else ''}" for d in error.diagnostics)
    else:
        cause = str(error) if isinstance(error, UcwmError) else f"{type(error).__name__}: {error}"
    return f"Screening failed with an error: {cause}"


def _categories(linker: TextLinker, pair: RulePair) -> set[str] | None:
    """Those of a shipped rule, which are its constants in capitals. A user's rule may compute its own."""
    if not pair.shipped:
        return None
    clauses = linker.program.needed_by([pair.linked()]).clauses
    constants = (
        e.value
        for c in clauses
        for n in (c.rows and [c.rows]) or c.body
        for e in walk(n)
        if isinstance(e, Const)
    )
    return {value for value in constants if isinstance(value, str) and value.isupper()} - {*DECISIONS}
