"""How a classifier's examples are written: `-> label`, or `-> "any label"`."""

import re
from collections.abc import Iterator
from pathlib import Path

from ucwm.authoring.scaffolding import filled
from ucwm.authoring.text_pack import TextPack
from ucwm.classify.explanation import THRESHOLD
from ucwm.classify.results import Classification
from ucwm.classify.ruleset import Classifier
from ucwm.diagnostics import Diagnostic
from ucwm.errors import InputError
from ucwm.explaining.ruleset import TextRules
from ucwm.rules.documents import Document
from ucwm.rules.folders import TABLES
from ucwm.rules.rulebook import RulePair
from ucwm.rules.stated import stated_values
from ucwm.rules.translation import FIRES, QUOTED, SILENT, unquote

SCAFFOLD = Path(__file__).with_name("scaffold")

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class ClassifyPack(TextPack[Classification]):
    name = Classifier.signature.pack
    read_by_pack = ("veto", THRESHOLD)
    sections = wanted = (FIRES, SILENT)

    def alone(self, pair: RulePair) -> Classifier:
        return Classifier(self.linker, [pair.name])

    def drift(self, pair: RulePair) -> Iterator[Diagnostic]:
        stated, sentence = stated_values(pair.script, THRESHOLD), pair.translation.sentences.get(THRESHOLD)
        said = [*map(float, _NUMBER.findall(sentence.text))] if sentence else []
        if sentence and said and not stated.computed and not set(stated.values) <= set(said):
            advice = f"the Datalog has {', '.join(f'{value:g}' for value in stated.values)}"
            yield Diagnostic("drift", "the translation states another threshold", sentence.place, advice)
        yield from super().drift(pair)

    def compare(self, pair: RulePair, section: str, expected: str, result: Classification) -> str | None:
        came = "no label" if result.label is None else repr(result.label)
        if section == SILENT:
            return None if result.label is None else f"expected no label, but {pair.name} gave {came}"
        label = _label(expected)
        if result.label is not None and label in (None, result.label):
            return None
        return f"expected {'a label' if label is None else repr(label)}, but {pair.name} gave {came}"

    def why(self, rules: TextRules[Classification], pair: RulePair, document: Document, expected: str) -> str:
        return str(self.alone(pair).why_not(document, _label(expected)))

    @classmethod
    def scaffold(cls, name: str, pack: str) -> dict[str, str]:
        table = f"{TABLES}/{name.replace('-', '_')}_cues.csv"
        return {
            **filled(SCAFFOLD, pack, name, threshold=1),
            table: (SCAFFOLD / "cues.csv").read_text("utf-8"),
        }


def _label(expected: str) -> str | None:
    expected = expected.strip().strip("`")
    try:
        return unquote(expected) if re.fullmatch(QUOTED, expected) else expected or None
    except ValueError as error:
        raise InputError(f"cannot read the label {expected}: {error}") from None
