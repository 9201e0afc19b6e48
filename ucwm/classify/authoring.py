"""How a classifier's examples are written: `-> label`, `-> "any label"`, or for several, `-> one, "the other"`."""

import re
from collections.abc import Iterator
from pathlib import Path

from ucwm.authoring.scaffolding import Sketch, filled
from ucwm.authoring.text_pack import TextPack
from ucwm.classify.explanation import SEVERAL, THRESHOLD, gives_several
from ucwm.classify.results import Classification
from ucwm.classify.ruleset import Classifier
from ucwm.diagnostics import Diagnostic
from ucwm.errors import InputError
from ucwm.explaining.ruleset import TextRules
from ucwm.rules.documents import Document
from ucwm.rules.folders import TABLES
from ucwm.rules.pairs import RulePair
from ucwm.rules.stated import stated_values
from ucwm.rules.translation import FIRES, QUOTED, SILENT, unquote

SCAFFOLD = Path(__file__).with_name("scaffold")

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class ClassifyPack(TextPack[Classification]):
    name = Classifier.signature.pack
    read_by_pack = ("veto", THRESHOLD, SEVERAL)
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
        came = ", ".join(map(repr, result.labels)) or "no label"
        if section == SILENT:
            return None if result.label is None else f"expected no label, but {pair.name} gave {came}"
        labels = _labels(pair, expected)
        if result.labels and (not labels or {*labels} == {*result.labels}):
            return None
        return f"expected {', '.join(map(repr, labels)) or 'a label'}, but {pair.name} gave {came}"

    def why(self, rules: TextRules[Classification], pair: RulePair, document: Document, expected: str) -> str:
        classifier = self.alone(pair)
        wanted = _labels(pair, expected)
        given = classifier.run(document).labels if wanted else ()
        missed = (each for each in wanted if each not in given)
        return str(classifier.why_not(document, next(missed, None)))

    @classmethod
    def scaffold(cls, name: str, pack: str, sketch: Sketch | None = None) -> dict[str, str]:
        table = f"{TABLES}/{name.replace('-', '_')}_cues.csv"
        return {
            **filled(SCAFFOLD, pack, name, threshold=1),
            table: (SCAFFOLD / "cues.csv").read_text("utf-8"),
        }


def _labels(pair: RulePair, expected: str) -> list[str]:
    parts = re.findall(rf"(?:{QUOTED}|[^,])+", expected) if gives_several(pair) else [expected]
    return [*filter(None, map(_label, parts))]


def _label(expected: str) -> str | None:
    expected = expected.strip().strip("`")
    try:
        return unquote(expected) if re.fullmatch(QUOTED, expected) else expected or None
    except ValueError as error:
        raise InputError(f"cannot read the label {expected}: {error}") from None
