"""The output audit: whether a reply may be released."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from ucwm.datalog.program import Program
from ucwm.rules.documents import Document
from ucwm.rules.pairs import ENGINE
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Rows
from ucwm.rules.text_ruleset import OneFile, TextLinker
from ucwm.screening.facts import CITATION
from ucwm.text.facts import FactReader
from ucwm.text.forms import encodable
from ucwm.text.spans import Span


class Failures(NamedTuple):
    categories: tuple[str, ...]
    reason: str
    spans: tuple[Span, ...]


class Auditor(OneFile[Failures]):
    def __init__(self, linker: TextLinker, notes: Mapping[str, str]) -> None:
        super().__init__(linker, linker.rulebook.pack(ENGINE)["audit"], ["failure"])
        self._notes = notes

    @cached_property
    def program(self) -> Program:
        return self.linker.program.link([self.linker.rulebook.unit(self.pair)])

    def check(self, reply: str, source: str | None) -> Failures:
        """`source` is the note that `reply` claims to be quoted from."""
        cited = [] if source is None else [(encodable(source), self._stands_in(reply, source))]
        return self.run(Document(reply, tables={CITATION: cited}))

    def last_sentence(self, text: str) -> int:
        """The offset at which it starts, or 0 if there is only one."""
        facts = self._sentences.read(text)
        starts = sorted(start for start, _ in facts.rows("sentence"))
        return facts.offsets()[2 * starts[-1]] if starts[1:] else 0

    @cached_property
    def _sentences(self) -> FactReader:
        return self.linker.rulebook.reader(["sentence"])

    def decode(self, rows: Rows, given: Document, words: Words) -> Failures:
        categories = tuple(dict.fromkeys(category for category, *_ in rows["failure"]))
        # A category is explained by the rule of the same name; the others are kinds of executable material.
        said = self.pair.translation.sentences
        sentences = dict.fromkeys(said.get(c.lower(), said["unsafe_material"]).text for c in categories)
        return Failures(
            categories, " ".join(sentences), words.spans(sorted([*row[1:]] for row in rows["failure"]))
        )

    def _stands_in(self, quote: str, source: str) -> bool:
        if (note := self._notes.get(source)) is None:
            return False
        return quote in note or " ".join(quote.split()) in " ".join(note.split())
