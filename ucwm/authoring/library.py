"""Library rules, as the authoring tools see them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from ucwm.authoring.scaffolding import Found, Sketch, plain_sketch, quoted, sketched
from ucwm.authoring.text_pack import TextPack
from ucwm.diagnostics import did_you_mean
from ucwm.errors import InputError
from ucwm.explaining.ruleset import TextRules
from ucwm.rules.documents import Document
from ucwm.rules.pairs import ENGINE, LIBRARY, RulePair
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Rows
from ucwm.rules.text_ruleset import OneFile, TextLinker
from ucwm.rules.translation import EXAMPLES, quoted_strings
from ucwm.text.facts import FactReader
from ucwm.text.spans import Span

Covered: TypeAlias = dict[str, list[tuple[Span | None, Sequence[Any]]]]
"""The rows of each rule, in text order, each with the words that it covers."""


class _File(OneFile[Covered], TextRules[Covered]):
    def __init__(self, linker: TextLinker, pair: RulePair, reader: FactReader) -> None:
        super().__init__(linker, pair, pair.script.rules)
        self._reader = reader

    @cached_property
    def reader(self) -> FactReader:
        return self._reader

    def decode(self, rows: Rows, given: Document, words: Words) -> Covered:
        covered: Covered = {}
        for name, found in rows.items():
            columns = self.explainer.positions[self.pair.linked(name)]
            spans = [(words.covered(tuple(row), columns), row) for row in found]
            spans.sort(key=lambda each: (each[0].start, each[0].end) if each[0] else (0, 0))
            covered[name] = spans
        return covered


class LibraryPack(TextPack[Covered]):
    """It answers for the engine's own rules too. Those have no examples: they run in every one of their pack."""

    name = LIBRARY
    sections = (EXAMPLES,)
    frame = "{}"

    @property
    def pairs(self) -> list[RulePair]:
        return [pair for pair in self.rulebook.pairs if pair.pack in (LIBRARY, ENGINE)]

    def alone(self, pair: RulePair) -> _File:
        return _File(self.linker, pair, self._reader)

    def compare(self, pair: RulePair, section: str, expected: str, result: Covered) -> str | None:
        name, listed = _read(pair, expected)
        found = [span.text for span in dict(result[name]) if span]
        if found == listed:
            return None
        return f"expected `{name}` to cover {listed or 'nothing'}, but it covers {found or 'nothing'}"

    def why(self, rules: TextRules[Covered], pair: RulePair, document: Document, expected: str) -> str:
        name, listed = _read(pair, expected)
        account = rules.account(rules.read([document]))
        proofs = (account.why(pair.linked(name), row) for row in account.derivations.rows(pair.linked(name)))
        unexpected = next((proof for proof in proofs if proof.span and proof.span.text not in listed), None)
        return "\n".join(map(str, [unexpected] if unexpected else account.why_not(pair.linked(name))))

    def script(self, pair: RulePair, text: str | None) -> str:
        if pair.pack == ENGINE:
            raise InputError(f"`{pair.name}` is linked with each rule of its pack: show one of those")
        return super().script(pair, text)

    def shown(self, rules: TextRules[Covered], pair: RulePair) -> str:
        return pair.linked((pair.exports or list(pair.script.rules))[0])

    @classmethod
    def scaffold(cls, name: str, pack: str, sketch: Sketch | None = None) -> dict[str, str]:
        def expected(found: Found) -> str:
            listed = ", ".join(quoted(words) for words in dict.fromkeys(words for words, _ in found))
            return f"{name.replace('-', '_')}: {listed or 'nothing'}"

        return sketched(
            Path(__file__).with_name("scaffold"), pack, name, sketch or plain_sketch(name), expected
        )

    @cached_property
    def _reader(self) -> FactReader:
        rules = [name for pair in self.pairs for name in pair.linked_rules(self.program)]
        return self.linker.rulebook.reader({"length", *self.program.needed_by(rules).selectors()})


def _read(pair: RulePair, expected: str) -> tuple[str, list[str]]:
    name, _, listed = (part.strip(" `") for part in expected.partition(":"))
    if name not in pair.script.rules:
        advice = did_you_mean(name, pair.script.rules) or 'write `-> rule: "the words", "that it covers"`'
        raise InputError(f"this example names no rule of the file; {advice}")
    return name, quoted_strings(listed)
