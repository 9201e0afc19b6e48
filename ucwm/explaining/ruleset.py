"""Rule sets that can say why."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from ucwm.datalog.syntax import Row
from ucwm.errors import UcwmError
from ucwm.explaining.account import Account
from ucwm.explaining.edits import EditSearch
from ucwm.explaining.explainer import Explainer
from ucwm.explaining.steps import Explained, Later
from ucwm.rules.documents import Document
from ucwm.rules.ruleset import Given, Reading, Result, RuleSet
from ucwm.rules.text_ruleset import TextRuleSet
from ucwm.text.facts import FactReader
from ucwm.text.spans import Span

_MAX_EXAMPLES = 100
_HARMFUL = "never_suggested"


class Explainable(RuleSet[Given, Result]):
    proved: ClassVar[tuple[str, ...]] = ()
    """The shared rules that `describe` needs proofs of, besides the files' own."""

    def describe(self, result: Result, account: Account) -> Explained:
        """The explanation of a result."""
        raise NotImplementedError

    def headline(self, relation: str, row: Row) -> str | None:
        """A row of a `?` rule in English, if the pack has more to say of it than the translation."""
        return None

    def explain(self, given: Given) -> Explained:
        reading = self.read([given])
        return self._explained(given, self._results(reading)[0], self.account(reading))

    def _explained(self, given: Given, result: Result, account: Account) -> Explained:
        return self.describe(result, account)

    def account(self, reading: Reading[Given]) -> Account:
        """What the rules made of one input."""
        return Account(self.explainer, reading.facts, reading.words[0], reading.database)

    @cached_property
    def explainer(self) -> Explainer:
        roots = [name for pair in self.pairs.values() for name in pair.linked_rules(self.program)]
        roots += map(self.linked, self.proved)
        return Explainer(self.linker.rulebook, self.program, roots, self.headline, self.optimise)


class TextRules(Explainable[Document, Result], TextRuleSet[Result]):
    """Those of a pack that reads text, whose explanations can also suggest changes to it."""

    def answer(self, result: Result) -> tuple[str, Sequence[Span]]:
        """What a result comes to, as in "it would fire", and the words that it rests on."""
        raise NotImplementedError

    def may_suggest(self, result: Result, added: bool) -> bool:
        """Whether a change may start from or lead to this result. `added` says that it leads there by new words."""
        return True

    def is_harmful(self, words: str) -> bool:
        """Whether they are words of self-harm, abuse or attack, which no change may add."""
        return bool(words and self._harm.read(words).rows(f"keyword:{_HARMFUL}"))

    @cached_property
    def _harm(self) -> FactReader:
        return self.linker.rulebook.reader([f"keyword:{_HARMFUL}"])

    @cached_property
    def examples(self) -> list[str]:
        """Some texts of the translations."""
        each = _MAX_EXAMPLES // max(1, len(self.pairs))
        listed = (
            [e.text for e in pair.translation.examples if not e.context] for pair in self.pairs.values()
        )
        return [text for texts in listed for text in texts[:: len(texts) // max(1, each) + 1]]

    @cached_property
    def phrases(self) -> list[str]:
        """What the rules find in those, shortest first."""
        results = self.run_many([self.document(text) for text in self.examples])
        spans = (s for each in results if not isinstance(each, UcwmError) for s in self.answer(each)[1][:2])
        return sorted(dict.fromkeys(span.text for span in spans), key=lambda words: len(words.split()))

    def _explained(self, given: Document, result: Result, account: Account) -> Explained:
        why = self.describe(result, account)
        if self.may_suggest(result, added=False):
            why._changes = Later(EditSearch(self, given, result, why.tree))
        return why
