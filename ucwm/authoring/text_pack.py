"""Trying the examples of any pack that reads text."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, Generic

from ucwm.authoring.coverage import clauses_reached
from ucwm.authoring.mutants import Mutant
from ucwm.authoring.pack import Pack, Trial
from ucwm.datalog.syntax import Clause
from ucwm.datalog.writer import plain_script
from ucwm.diagnostics import Diagnostic, Place
from ucwm.errors import InputError, UcwmError
from ucwm.explaining.ruleset import TextRules
from ucwm.rules.documents import Document, check_setting
from ucwm.rules.in_force import idle_clauses
from ucwm.rules.pairs import RulePair
from ucwm.rules.ruleset import Result
from ucwm.rules.tables import call_facts
from ucwm.rules.text_ruleset import TextLinker
from ucwm.rules.translation import Example
from ucwm.text.languages import language_of

_PROBES = ("", "Ana paid Bo $12.50 for 3 figs on Monday, but she didn't say why. Is that right?")
_WITH = re.compile(r'((?:"(?:[^"\\]|\\.)*"|[^"])*?)\s*\bwith\s*(\{.*\})\s*')
_SETTINGS = ("now", "day_first", "language", "facts")


class TextPack(Pack, Generic[Result]):
    """A pack says how an example is written and compared. Running it is the same for all."""

    sections: ClassVar[tuple[str, ...]]
    """The headings under which its examples go."""

    def __init__(self, linker: TextLinker) -> None:
        self.linker = linker
        self.rulebook, self.program = linker.rulebook, linker.program

    @abstractmethod
    def alone(self, pair: RulePair) -> TextRules[Result]: ...

    @abstractmethod
    def compare(self, pair: RulePair, section: str, expected: str, result: Result) -> str | None:
        """What was expected, and what came instead. Raises `InputError` if `expected` cannot be read."""

    def idle_clauses(self, pair: RulePair) -> list[Clause]:
        return idle_clauses(self.program, map(pair.linked, pair.script.rules), self.linker.rulebook.keywords)

    def in_place(self, pair: RulePair) -> TextRules[Result]:
        """The rule set in which its examples are tried."""
        return self.alone(pair)

    def document(self, example: Example, extras: dict[str, Any]) -> Document:
        """`extras` is the JSON after `with`."""
        for name in extras.keys() - _SETTINGS:
            raise InputError(f"`with` takes {', '.join(_SETTINGS)}, and not {name!r}")
        setting = check_setting(extras.get("now"), extras.get("day_first"))
        if "language" in extras:
            spoken = language_of(str(extras["language"]))
            if spoken.code != (own := self.linker.rulebook.language_code):
                raise InputError(f"an example can name a region of {own!r}, and no other language")
            setting = setting._replace(region=spoken.region)
        return Document(
            example.text,
            example.context,
            setting=setting,
            tables=call_facts(extras.get("facts"), self.linker.rulebook.facts),
        )

    def why(self, rules: TextRules[Result], pair: RulePair, document: Document, expected: str) -> str:
        """The explanation of a failed example."""
        return str(rules.explain(document))

    @property
    def pairs(self) -> list[RulePair]:
        return list(self.linker.pairs[self.name].values())

    @property
    def dormant(self) -> list[RulePair]:
        return list(self.linker.dormant.get(self.name, {}).values())

    def drift(self, pair: RulePair) -> Iterator[Diagnostic]:
        for section in self.wanted if pair.english.text.strip() else ():
            if not any(example.section == section for example in pair.translation.examples):
                place = pair.translation.sections.get(section, Place(pair.english))
                advice = f'add `- "some text"` under `## {section.capitalize()}`'
                yield Diagnostic(
                    "no-example", f"there is no example that {section}", place, advice, "warning"
                )

    def trials(self, pair: RulePair) -> Iterator[Trial]:
        rules, cases = self.in_place(pair), []
        for example in pair.translation.examples:
            try:
                cases.append((example, *self.case(example)))
            except InputError as error:
                yield Trial(example.place, str(error))
        documents = [document for *_, document in cases]
        plain, batched = rules.only(*rules.pairs, optimise=False), rules.run_many(documents * 2)
        for (example, expected, document), in_batch in zip(cases, batched[len(cases) :], strict=True):
            result = rules.run(document)
            trial = Trial(
                example.place, reached=clauses_reached(rules.account(rules.read([document])).derivations)
            )
            trial.hold_to(plain.run_many([document])[0], alone=result, batched=in_batch)
            try:
                if failure := not trial.failure and self.compare(pair, example.section, expected, result):
                    trial.failure, trial.explanation = failure, self.why(rules, pair, document, expected)
            except InputError as error:
                trial.failure = str(error)
            yield trial

    def survives(self, pair: RulePair, mutant: Mutant) -> bool:
        whole = self.in_place(pair)
        _ = whole.reader  # It is shared, and so must be made for the rules as written.
        rules = whole.with_rules(mutant.rules)
        cases = [(example.section, *self.case(example)) for example in pair.translation.examples]
        results = rules.run_many([document for *_, document in cases])
        return not any(
            isinstance(result, UcwmError) or self.compare(pair, section, expected, result)
            for (section, expected, _), result in zip(cases, results, strict=True)
        )

    def probe(self, pair: RulePair) -> None:
        rules = self.alone(pair)
        for text in (*_PROBES, *(example.text for example in pair.translation.examples)):
            rules.run(document := self.document(Example("", text, None, "", Place(pair.english)), {}))
            _ = rules.account(rules.read([document])).derivations  # Also what `?` does not need.

    def script(self, pair: RulePair, text: str | None) -> str:
        rules, examples = self.alone(pair), pair.translation.examples
        if text is None and examples:
            document = self.case(examples[0])[1]
        else:
            document = self.document(Example("", text or "", None, "", Place(pair.english)), {})
        reading = rules.read([document])
        pieces = plain_script(rules.program, self.shown(rules, pair), reading.facts, reading.database)
        return "".join(piece for piece, _ in pieces)

    def shown(self, rules: TextRules[Result], pair: RulePair) -> str:
        """The rule whose rows `script` gives."""
        return rules.query.outputs[0]

    def case(self, example: Example) -> tuple[str, Document]:
        """What the example expects, and what it is tried on."""
        if example.section not in self.sections:
            headings = " or ".join(f"`## {section.capitalize()}`" for section in self.sections)
            raise InputError(f"this rule's examples go under {headings}")
        found = _WITH.fullmatch(example.expected.replace("`{", "{").replace("}`", "}"))
        try:
            extras = json.loads(found[2]) if found else {}
        except (ValueError, RecursionError) as error:
            raise InputError(f"what follows `with` is not JSON: {error}") from None
        return found[1] if found else example.expected, self.document(example, extras)
