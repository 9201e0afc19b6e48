"""One pattern, as a rule set: its longest matches in a text."""

from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from ucwm.datalog.syntax import ENTRY, Atom, Clause, Column, Const, Script, Var, numbered
from ucwm.diagnostics import Place, Source
from ucwm.rules.documents import Document
from ucwm.rules.pairs import RulePair
from ucwm.rules.patterns.parser import parse_pattern
from ucwm.rules.patterns.pieces import LONGEST, Pattern, Spanned, walk
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Rows, drained
from ucwm.rules.signature import Signature
from ucwm.rules.text_ruleset import OneFile, TextLinker
from ucwm.text.highlighting import Findings, Highlighted, Mark, on_text, values_note
from ucwm.text.spans import Span, trusted, unspanned

_NAME = "find"


class Match(Highlighted, BaseModel):
    """Some words that fit a pattern. `captures` has a value for each `{}` and a `Span` for each `[]`, or None."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    span: Span
    captures: tuple[Any, ...]

    def _marks(self) -> list[Mark]:
        return [Mark("match", [self.span], values_note(dict(enumerate(self.captures, 1))))]

    def __repr__(self) -> str:
        captures = (repr(unspanned(each)) for each in self.captures)
        return f"<{' '.join(['Match', repr(self.span.text), *captures])}>"

    __str__ = __repr__


def read_pattern(pattern: str) -> Pattern:
    """A pattern that stands in no file. Raises `RuleError`."""
    return parse_pattern(Const(pattern, Place(Source("<pattern>", pattern), 0, len(pattern))))


class Finder(OneFile[list[Match]]):
    signature = Signature(_NAME, "the", ())
    pattern: Pattern

    @classmethod
    def of(cls, linker: TextLinker, text: str) -> Self:
        """Raises `RuleError`, as for a rule's file."""
        pattern = read_pattern(text)
        place = pattern.root.place
        row = [Var(name, place) for name in numbered(2 + pattern.captures)]
        atom = Atom(LONGEST, (Const(text, place), *row), place)
        script = Script(
            place.source, {ENTRY: [Clause(ENTRY, tuple(map(Column, row)), (atom,), place, place)]}
        )
        pair = RulePair(_NAME, _NAME, f"{_NAME}/{_NAME}", script, Source("", ""), False, {atom: pattern})
        finder = cls(linker.with_rule(cls.signature, pair), pair, [ENTRY])
        finder.pattern = pattern
        return finder

    def decode(self, rows: Rows, given: Document, words: Words) -> list[Match]:
        found = ((words.between(start, end), values) for start, end, *values in drained(rows[ENTRY]))
        matches = [
            trusted(
                Match, {"span": span, "captures": tuple(self._capture(v, at, words) for at in self.slots)}
            )
            for span, v in found
            if span
        ]
        return on_text(Findings(matches), given.text)

    def _capture(self, values: list[Any], slot: int, words: Words) -> Any:
        return words.between(*values[slot : slot + 2]) if slot in self._spans else values[slot]

    @cached_property
    def _spans(self) -> set[int]:
        return {piece.slot for piece in walk(self.pattern.root) if isinstance(piece, Spanned)}

    @cached_property
    def slots(self) -> list[int]:
        """Where each capture starts, since a span takes two."""
        return [slot for slot in range(self.pattern.captures) if slot - 1 not in self._spans]
