"""The inside of a `Screener` or a `Router`, on which their job runs."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, cast

from ucwm.diagnostics import did_you_mean
from ucwm.engine import SIGNATURES
from ucwm.errors import InputError, RuleError, UcwmError
from ucwm.rules.documents import check_max_chars, check_text
from ucwm.rules.folders import RuleFolder
from ucwm.rules.pairs import RulePair
from ucwm.rules.streams import run_batch
from ucwm.rules.tables import call_facts
from ucwm.rules.text_ruleset import TextLinker
from ucwm.screening import gaps
from ucwm.screening.chats import Chat, is_chat, read_chat, read_messages
from ucwm.screening.conversation import read_meta
from ucwm.screening.declarations import check_priorities
from ucwm.screening.explanation import ScreeningExplanation, explained
from ucwm.screening.facts import META
from ucwm.screening.matrix import DECISIONS, Matrix, Policy, Request
from ucwm.screening.results import ERROR, SELF_HARM, Audit, Screening
from ucwm.text.tokenizer import Tokenizer

WITH_SCREENING = (*SIGNATURES, Matrix.signature)


class ScreeningRuntime:
    """It pickles as its files and notes, and is linked again on the other side."""

    def __init__(
        self,
        layers: Sequence[RuleFolder],
        policy: Policy,
        enable: Collection[str] | None,
        disable: Collection[str],
        language: str | None,
        tokenizer: Tokenizer | None,
        max_chars: int,
        optimise: bool,
    ) -> None:
        """`enable` names the shipped rules that are on, or is None for all."""
        self._state = (layers, policy, enable, disable, language, tokenizer, max_chars, optimise)
        self._max_chars = check_max_chars(max_chars)
        self.linker = linker = TextLinker(layers, WITH_SCREENING, language, tokenizer, optimise)
        dormant = linker.dormant[Matrix.signature.pack]
        pairs = linker.pairs[Matrix.signature.pack] | dormant
        chosen = (n for n, pair in pairs.items() if not pair.shipped or enable is None or n in enable)
        wanted = [name for name in chosen if name not in disable]
        names = [name for name in wanted if name not in dormant]
        linker.rulebook.problems += check_priorities(pairs[name] for name in names)
        linker.verify()
        _require("switch off", disable, [*pairs, SELF_HARM], "no screening rule")
        _require("switch on", enable or (), pairs, "no screening rule")
        empty = [name for name in wanted if name in dormant and gaps.is_for_safety(linker, pairs[name])]
        if enable is None and SELF_HARM not in disable and not gaps.knows_self_harm(linker):
            empty.append(SELF_HARM)
        self.refusal = gaps.refusal(linker, empty) if empty else None
        """Why it must not screen, if a safety rule has no words in its language."""
        for name in dormant.keys() & {*(enable or ()), *policy.report_only}:
            raise InputError(self.refusal or str(linker.unknown(name, Matrix.signature)))
        _require("only report", policy.report_only, names, "not a rule in force")
        if not names and policy.fallback == "BLOCK":
            raise InputError("every screening rule is switched off; add a route of your own, or keep one")
        policy.replies.check(
            {name: _categories(linker, pair) for name, pair in pairs.items() if policy.replies.own}
        )
        self.matrix = Matrix(linker, names, policy._replace(guards={SELF_HARM} - {*disable}))
        self._replies = self.matrix.policy.replies

    def __reduce__(self) -> tuple[Any, ...]:
        return ScreeningRuntime, self._state

    @property
    def fingerprint(self) -> str:
        return self.matrix.fingerprint

    def require_words(self) -> None:
        if self.refusal:
            raise InputError(self.refusal)

    def request(self, text: Any, history: Any, meta: Any, facts: Any) -> tuple[Request, Chat | None]:
        self.require_words()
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
        tables = call_facts(facts, self.linker.rulebook.facts) | {META: read_meta(meta)}
        return Request(check_text(text, self._max_chars), tables=tables, turns=turns), chat

    def decide(self, text: Any, history: Any, meta: Any, facts: Any) -> Screening:
        request, chat = self.request(text, history, meta, facts)
        result = self.matrix.run(request)
        return chat.located(result) if chat else result

    def decide_many(self, items: Sequence[tuple[Any, ...]]) -> list[Screening | UcwmError]:
        """Each item is the arguments of `decide`."""
        chats: dict[int, Chat | None] = {}

        def request(index: int) -> Request:
            found, chats[index] = self.request(*items[index])
            return found

        try:
            results = run_batch(self.matrix, request, range(len(items)))
        except Exception as error:  # Whatever it is, it must not let a request through, nor block the others.
            return (
                [e for item in items for e in self.decide_many([item])] if items[1:] else [self.failed(error)]
            )
        return [
            chat.located(result) if isinstance(result, Screening) and (chat := chats[index]) else result
            for index, result in enumerate(results)
        ]

    def explain(self, text: Any, history: Any, meta: Any, facts: Any) -> ScreeningExplanation:
        try:
            request, chat = self.request(text, history, meta, facts)
            why = cast(ScreeningExplanation, self.matrix.explain(request))
        except Exception as error:
            return explained(self.failed(error), [])
        return why.model_copy(update={"result": chat.located(why.result)}) if chat else why

    def audit(self, reply: str, source: str | None) -> Audit:
        try:
            self.require_words()
            cited = None if source is None else check_text(source, self._max_chars, "source")
            categories, reason, spans = self.matrix.auditor.check(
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

    def failed(self, error: Exception) -> Screening:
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
    return {value for value in gaps.constants_of(linker, pair) if value.isupper()} - {*DECISIONS}
