"""Screening rules and routes, as the authoring tools see them."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ucwm.datalog.writer import plain_script
from ucwm.diagnostics import Diagnostic, Place
from ucwm.errors import InputError
from ucwm.limits import MAX_CHARS
from ucwm.rules.authoring import Pack, Trial, clauses_reached
from ucwm.rules.folders import RuleFolder
from ucwm.rules.rulebook import RulePair
from ucwm.rules.scaffolding import filled
from ucwm.rules.translation import FIRES, SILENT, Example
from ucwm.screening.declarations import DECLARATIONS, check_priorities
from ucwm.screening.explanation import MatrixExplainer
from ucwm.screening.facts import INPUTS, SEARCH_TERM
from ucwm.screening.linking import DECISIONS, PACK, LinkedScreening
from ucwm.screening.matrix import Matrix, Request
from ucwm.screening.notes import DEFAULT_FOLDER, read_notes
from ucwm.screening.replies import Replies
from ucwm.screening.results import Screening

_EXPECTED = re.compile(
    rf"(?:(?P<decision>{'|'.join(DECISIONS)})\b)?\s*(?:as (?P<category>.+?))?\s*(?:at (?P<severity>[01](?:\.\d+)?))?"
    r"\s*(?:to (?P<target>.+?))?\s*(?:with (?P<meta>\{.*\}))?\s*"
)
_FORM = 'write `-> DECISION as CATEGORY at SEVERITY to TARGET with {"key": "value"}`, leaving out any part'


class ScreeningPack(Pack):
    name = PACK
    read_by_pack = DECLARATIONS
    few_rows = (*Pack.few_rows, *(each.name for each in INPUTS if each.name != SEARCH_TERM))

    def __init__(self, layers: Sequence[RuleFolder], language: str) -> None:
        self._linked = linked = LinkedScreening(layers, language)
        self.rulebook, self.program = linked.rulebook, linked.program
        self.rulebook.problems += check_priorities(linked.rules.values())

    @property
    def pairs(self) -> list[RulePair]:
        return list(
            ({name: rule.pair for name, rule in self._linked.rules.items()} | self._linked.pairs).values()
        )

    def drift(self, pair: RulePair) -> Iterator[Diagnostic]:
        translation, rule = pair.translation, self._linked.rules.get(pair.name)
        for name in ("priority", "target") if rule else ():
            value, sentence = getattr(rule, name), translation.sentences.get(name)
            if (
                value is not None
                and sentence
                and not re.search(rf"(?<!\w){re.escape(str(value))}(?!\w)", sentence.text)
            ):
                message = f"the Datalog's {name} is {value}, and this sentence does not say so"
                yield Diagnostic("drift", message, sentence.place, f"write `{value}` in it")
        if pair.english.text.strip() and not any(
            example.section == FIRES for example in translation.examples
        ):
            place, advice = (
                translation.sections.get(FIRES, Place(pair.english)),
                'add `- "some text"` under `## Fires`',
            )
            yield Diagnostic("no-example", "there is no example that fires", place, advice, "warning")

    def trials(self, pair: RulePair) -> Iterator[Trial]:
        # A route is tried in its place in the order, so that one which an earlier rule hides is noticed.
        explainer = MatrixExplainer(matrix := self._alone(pair) if pair.shipped else self._in_order)
        for example in pair.translation.examples:
            try:
                expected = _expected(example)
                result, request = matrix.decide(_read(matrix, example, expected))
            except InputError as error:
                yield Trial(example.place, str(error))
                continue
            reached = clauses_reached(explainer.explainer.prover.run(request.facts))
            trial = Trial(example.place, _compare(pair.name, example, expected, result), reached=reached)
            if trial.failure:
                steps = explainer.explain(result, request).tree.children
                shown = [step for step in steps if step.holds or step.relation == pair.linked()]
                trial.explanation = "\n".join(map(str, shown))
            yield trial

    def probe(self, pair: RulePair) -> None:
        matrix = self._alone(pair)
        for text in ("", *(example.text for example in pair.translation.examples)):
            matrix.decide(matrix.read(text, None, None, MAX_CHARS))

    def script(self, pair: RulePair, text: str | None) -> str:
        matrix, examples = self._alone(pair), pair.translation.examples
        if text is None and examples:
            request = _read(matrix, examples[0], _expected(examples[0]))
        else:
            request = matrix.read(text or "", None, None, MAX_CHARS)
        return "".join(piece for piece, _ in plain_script(self.program, pair.linked(), request.facts))

    @classmethod
    def scaffold(cls, name: str, pack: str) -> dict[str, str]:
        topic = " ".join(re.findall(r"[^\W_]+", re.sub(r"^(route_to|route|to)_(?=.*[^\W_])", "", name)))
        priority = 601 + zlib.crc32(name.encode()) % 99
        return filled(Path(__file__).with_name("scaffold"), pack, name, topic=topic, priority=priority)

    @cached_property
    def _in_order(self) -> Matrix:
        return self._matrix(list(self._linked.rules))

    def _alone(self, pair: RulePair) -> Matrix:
        return self._matrix([pair.name])

    def _matrix(self, names: Sequence[str]) -> Matrix:
        rules = [self._linked.rules[name] for name in names]
        return Matrix(self._linked, rules, read_notes(DEFAULT_FOLDER), Replies.load(None), "")


def _expected(example: Example) -> dict[str, Any]:
    if example.section not in (FIRES, SILENT):
        raise InputError("a screening rule's examples go under `## Fires` or `## Does not fire`")
    if not (found := _EXPECTED.fullmatch(example.expected.replace("`", ""))):
        raise InputError(f"cannot read {example.expected!r}; {_FORM}")
    try:
        parts = {name: value for name, value in found.groupdict().items() if value}
        return {
            name: json.loads(value) if name in ("meta", "severity") else value
            for name, value in parts.items()
        }
    except (ValueError, RecursionError) as error:
        raise InputError(f"what follows `with` is not JSON: {error}") from None


def _read(matrix: Matrix, example: Example, expected: dict[str, Any]) -> Request:
    history = [] if example.context is None else [example.context]
    return matrix.read(example.text, history, expected.get("meta"), MAX_CHARS)


def _compare(name: str, example: Example, expected: dict[str, Any], result: Screening) -> str | None:
    decided = result.rule == name
    if decided != (example.section == FIRES):
        return f"expected {name} {'not ' * decided}to decide, but {result.rule or 'no rule'} did"
    came = result if decided else next(each for each in result.trace.outcomes if each.rule == name)
    for field, value in expected.items():
        if field != "meta" and (actual := getattr(came, field, None)) != value:
            return f"expected the {field} {value}, but it was {actual}"
    return None
