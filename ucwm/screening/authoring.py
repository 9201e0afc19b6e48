"""How the examples of screening rules and routes are written."""

import re
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from ucwm.authoring.scaffolding import Sketch, plain_sketch, sketched
from ucwm.authoring.text_pack import TextPack
from ucwm.diagnostics import Diagnostic
from ucwm.errors import InputError
from ucwm.explaining.ruleset import TextRules
from ucwm.rules.documents import Document
from ucwm.rules.pairs import RulePair
from ucwm.rules.tables import call_facts
from ucwm.rules.text_ruleset import TextLinker
from ucwm.rules.translation import FIRES, SILENT, Example
from ucwm.screening.conversation import read_meta
from ucwm.screening.declarations import DECLARATIONS, check_priorities, stated
from ucwm.screening.facts import INPUTS, META, SEARCH_TERM
from ucwm.screening.matrix import DECISIONS, Matrix, Policy, Request
from ucwm.screening.notes import DEFAULT_FOLDER, read_notes
from ucwm.screening.replies import Replies
from ucwm.screening.results import Screening

_EXPECTED = re.compile(
    rf"(?:(?P<decision>{'|'.join(DECISIONS)})\b)?\s*(?:as (?P<category>.+?))?\s*(?:at (?P<severity>[01](?:\.\d+)?))?"
    r"\s*(?:to (?P<target>.+?))?\s*"
)
_FORM = 'write `-> DECISION as CATEGORY at SEVERITY to TARGET with {"key": "value"}`, leaving out any part'

_FOR_ANY_VALUE = {"priority": "Its place among the routes.", "target": "Where it forwards to."}
"""A new route's sentences, which stay true. Any other must state the value."""
_FRAME = "Here is a note about {} for the right desk."
"""Long enough not to be taken for a vague order."""


def new_priority(name: str) -> int:
    """For a new route: just before the last shipped rule, and unlikely to be another route's."""
    return 601 + zlib.crc32(name.encode()) % 99


class ScreeningPack(TextPack[Screening]):
    name = Matrix.signature.pack
    read_by_pack = DECLARATIONS
    few_rows = (*TextPack.few_rows, *(each.name for each in INPUTS if each.name != SEARCH_TERM))
    sections, wanted = (FIRES, SILENT), (FIRES,)
    frame = _FRAME

    def __init__(self, linker: TextLinker) -> None:
        super().__init__(linker)
        self.rulebook.problems += check_priorities(self.pairs)

    @property
    def pairs(self) -> list[RulePair]:
        return sorted(super().pairs, key=lambda pair: stated(pair, "priority") or 0)

    def drift(self, pair: RulePair) -> Iterator[Diagnostic]:
        for name in _FOR_ANY_VALUE:
            value, sentence = stated(pair, name), pair.translation.sentences.get(name)
            if (
                value is not None
                and sentence
                and sentence.text != _FOR_ANY_VALUE[name]
                and not re.search(rf"(?<!\w){re.escape(str(value))}(?!\w)", sentence.text)
            ):
                message = f"the Datalog's {name} is {value}, and this sentence does not say so"
                yield Diagnostic("drift", message, sentence.place, f"write `{value}` in it")
        yield from super().drift(pair)

    def alone(self, pair: RulePair) -> Matrix:
        return self._all.only(pair.name)

    def in_place(self, pair: RulePair) -> Matrix:
        # A route is tried in its place in the order, so that one which an earlier rule hides is noticed.
        return self.alone(pair) if pair.shipped else self._all

    def document(self, example: Example, extras: dict[str, Any]) -> Request:
        """What follows `with` is the metadata, but for `facts` in a folder that declares some."""
        declared = self.linker.rulebook.facts
        tables = call_facts(extras.pop("facts", None), declared) if declared else {}
        turns = [] if example.context is None else [(1, "user", example.context)]
        return Request(example.text, tables=tables | {META: read_meta(extras)}, turns=turns)

    def compare(self, pair: RulePair, section: str, expected: str, result: Screening) -> str | None:
        if not (found := _EXPECTED.fullmatch(expected.replace("`", ""))):
            raise InputError(f"cannot read {expected!r}; {_FORM}")
        decided = result.rule == pair.name
        if decided != (section == FIRES):
            return f"expected {pair.name} {'not ' * decided}to decide, but {result.rule or 'no rule'} did"
        came = result if decided else next(each for each in result.trace.outcomes if each.rule == pair.name)
        for field, value in found.groupdict().items():
            if value and (actual := getattr(came, field, None)) != (
                float(value) if field == "severity" else value
            ):
                return f"expected the {field} {value}, but it was {actual}"
        return None

    def why(self, rules: TextRules[Screening], pair: RulePair, document: Document, expected: str) -> str:
        steps = rules.explain(document).tree.children
        return "\n".join(str(step) for step in steps if step.holds or step.relation == pair.linked())

    def shown(self, rules: TextRules[Screening], pair: RulePair) -> str:
        return pair.linked()

    @classmethod
    def scaffold(cls, name: str, pack: str, sketch: Sketch | None = None) -> dict[str, str]:
        sketch = sketch or plain_sketch(name, _FRAME)
        expected = f"FORWARD to {name}"
        return sketched(
            Path(__file__).with_name("scaffold"),
            pack,
            name,
            sketch,
            lambda found: expected * bool(found),
            priority=new_priority(name),
        )

    @cached_property
    def _all(self) -> Matrix:
        policy = Policy(read_notes(DEFAULT_FOLDER), Replies.load(None), always_reads_twice=True)
        return Matrix(self.linker, [pair.name for pair in self.pairs], policy)
