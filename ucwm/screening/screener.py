"""The front door to screening."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from ucwm.datalog.syntax import Const, walk
from ucwm.diagnostics import did_you_mean
from ucwm.errors import InputError, RuleError, UcwmError
from ucwm.gates import linking as gates
from ucwm.gates.passage import check_text
from ucwm.limits import MAX_CHARS
from ucwm.rules.folders import RuleFolder, RuleSource, read_layers
from ucwm.rules.rulebook import RulePair
from ucwm.screening.conversation import Turn
from ucwm.screening.declarations import check_priorities
from ucwm.screening.explanation import MatrixExplainer, ScreeningExplanation, explained
from ucwm.screening.linking import DECISIONS, PACK, LinkedScreening
from ucwm.screening.matrix import Matrix
from ucwm.screening.notes import DEFAULT_FOLDER, read_notes
from ucwm.screening.replies import Replies, ReplyTables
from ucwm.screening.results import ERROR, Audit, Screening
from ucwm.text.tokenizer import Tokenizer


class Screener:
    """Decides what happens to requests. Build one and keep it: it is safe to share between threads, and can be pickled.

    `knowledge` is a folder of notes, which is read and indexed now. `rules` are laid over the shipped rules, as for
    an `Engine`. `disable` names rules to switch off, and `shipped=False` switches off all that were shipped.
    """

    def __init__(
        self,
        knowledge: str | os.PathLike[str] | None = None,
        rules: Iterable[RuleSource] | RuleSource | None = (),
        *,
        disable: Iterable[str] = (),
        shipped: bool = True,
        replies: str | os.PathLike[str] | ReplyTables | None = None,
        language: str = "en",
        tokenizer: Tokenizer | None = None,
        max_chars: int = MAX_CHARS,
    ) -> None:
        if not isinstance(max_chars, int) or max_chars < 1:
            raise InputError(f"max_chars must be a whole number above 0, not {max_chars!r}")
        self._build(
            read_notes(DEFAULT_FOLDER if knowledge is None else knowledge),
            read_layers(() if rules is None else rules),
            (disable,) if isinstance(disable, str) else tuple(disable),
            shipped,
            Replies.load(replies),
            language,
            tokenizer,
            max_chars,
        )

    def _build(
        self,
        notes: Mapping[str, str],
        layers: Sequence[RuleFolder],
        disable: Sequence[str],
        shipped: bool,
        replies: Replies,
        language: str,
        tokenizer: Tokenizer | None,
        max_chars: int,
    ) -> None:
        self._state = (notes, layers, disable, shipped, replies, language, tokenizer, max_chars)
        self._replies, self._max_chars = replies, max_chars
        linked = LinkedScreening(layers, language, tokenizer)
        rules = [
            r for name, r in linked.rules.items() if name not in disable and (shipped or not r.pair.shipped)
        ]
        linked.rulebook.problems += check_priorities(rules)
        linked.rulebook.verify(linked.program)
        for name in disable:
            if name not in linked.rules:
                advice = did_you_mean(str(name), linked.rules, 0)
                raise InputError(f"cannot switch off {name!r}, which is no screening rule; {advice}")
        if not rules:
            raise InputError("every screening rule is switched off; add a route of your own, or keep one")
        replies.check({name: _categories(linked, pair) for name, pair in linked.pairs.items() if replies.own})
        self._fingerprint = linked.rulebook.fingerprint(
            [gates.PACK, PACK], [rule.pair.name for rule in rules], notes, replies.shipped, replies.own
        )
        self._matrix = Matrix(linked, rules, notes, replies, self._fingerprint)

    @property
    def rule_ids(self) -> tuple[str, ...]:
        """The rules in force, in order."""
        return tuple(self._matrix.rules)

    @property
    def fingerprint(self) -> str:
        """A hash of the rules, the keywords, the replies and the notes."""
        return self._fingerprint

    def screen(
        self, text: str, history: Iterable[Turn] | None = None, meta: Mapping[str, Any] | None = None
    ) -> Screening:
        """The decision on one request. It never raises: any failure gives BLOCK, with the category ERROR."""
        try:
            return self._matrix.decide(self._matrix.read(text, history, meta, self._max_chars))[0]
        except Exception as error:
            return self._failed(error)

    def screen_many(self, requests: Iterable[str | Mapping[str, Any]]) -> Iterator[Screening]:
        """`screen` for each text, or mapping with `text` and perhaps `history` and `meta`. Lazy, and in order."""
        if isinstance(requests, str | bytes | Mapping) or not isinstance(requests, Iterable):
            raise InputError("screen_many takes an iterable of requests; for one, call screen")
        fields: Iterator[Any] = (each if isinstance(each, Mapping) else {"text": each} for each in requests)
        return (self.screen(each.get("text"), each.get("history"), each.get("meta")) for each in fields)

    def explain(
        self, text: str, history: Iterable[Turn] | None = None, meta: Mapping[str, Any] | None = None
    ) -> ScreeningExplanation:
        """`screen`, with the deciding rule's proof and the reason why each rule before it did not decide."""
        try:
            decided = self._matrix.decide(self._matrix.read(text, history, meta, self._max_chars))
        except Exception as error:
            return explained(self._failed(error), [])
        return self._explainer.explain(*decided)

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
            fingerprint=self._fingerprint,
            evidence_spans=spans,
        )

    def __getstate__(self) -> tuple[Any, ...]:
        return self._state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._build(*state)

    def __repr__(self) -> str:
        return f"<Screener: {', '.join(self.rule_ids)}>"

    @cached_property
    def _explainer(self) -> MatrixExplainer:
        return MatrixExplainer(self._matrix)

    def _failed(self, error: Exception) -> Screening:
        return Screening(
            decision="BLOCK",
            category=ERROR,
            severity=1.0,
            final=True,
            reason=_failure(error),
            reply=self._replies.of_enforcement("error"),
            fingerprint=self._fingerprint,
        )


def _failure(error: Exception) -> str:
    if isinstance(error, RuleError):
        cause = "; ".join(f"{d.message}{f' at {d.place}' if d.place else ''}" for d in error.diagnostics)
    else:
        cause = str(error) if isinstance(error, UcwmError) else f"{type(error).__name__}: {error}"
    return f"Screening failed with an error: {cause}"


def _categories(linked: LinkedScreening, pair: RulePair) -> set[str] | None:
    """Those of a shipped rule, which are its constants in capitals. A user's rule may compute its own."""
    if not pair.shipped:
        return None
    clauses = linked.program.needed_by([pair.linked()]).clauses
    constants = (
        e.value
        for c in clauses
        for n in (c.rows and [c.rows]) or c.body
        for e in walk(n)
        if isinstance(e, Const)
    )
    return {value for value in constants if isinstance(value, str) and value.isupper()} - {*DECISIONS}
