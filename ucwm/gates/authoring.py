"""Gates and library rules, as the authoring tools see them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ucwm.datalog.program import qualified
from ucwm.datalog.syntax import ENTRY
from ucwm.datalog.writer import plain_script
from ucwm.diagnostics import Diagnostic, Place, did_you_mean
from ucwm.gates.confidences import stated_confidences
from ucwm.gates.evaluator import Evaluator
from ucwm.gates.explanation import GateExplainer
from ucwm.gates.linking import ABSENT, PACK, VETO, LinkedGates
from ucwm.gates.signals import GateSignal
from ucwm.rules.authoring import Pack, Trial, clauses_reached
from ucwm.rules.explaining import Explainer
from ucwm.rules.folders import RuleFolder
from ucwm.rules.positions import Words
from ucwm.rules.rulebook import ENGINE, LIBRARY, RulePair
from ucwm.rules.scaffolding import filled
from ucwm.rules.text_rules import TextRulebook
from ucwm.rules.translation import FIRES, SILENT, Example, quoted_strings
from ucwm.text.facts import FactReader

_PROBE = "Ana paid Bo $12.50 for 3 figs on Monday, but she didn't say why. Is that right?"


class GatePack(Pack):
    name = PACK
    read_by_pack = (VETO, ABSENT)

    def __init__(self, layers: Sequence[RuleFolder], language: str) -> None:
        self.rulebook = rulebook = TextRulebook(layers, [PACK], language)
        self._gates = LinkedGates(rulebook)
        self.program = self._gates.program

    @property
    def pairs(self) -> list[RulePair]:
        shared = [pair for pair in self.rulebook.pairs if pair.pack in (LIBRARY, ENGINE)]
        return [*self._gates.pairs.values(), *shared]

    def drift(self, pair: RulePair) -> Iterator[Diagnostic]:
        translation = pair.translation
        if pair.pack != PACK or not pair.english.text.strip():
            return
        stated = [stated_confidences(pair.script, rule) for rule in (ENTRY, ABSENT)]
        for constant in stated[0].constants:
            if isinstance(constant.value, int | float) and not translation.tier(constant.value):
                advice = f"add the row `| {constant} | When. |` under `## Confidence` in {pair.english.path}"
                yield Diagnostic(
                    "drift", f"the translation has no confidence {constant}", constant.place, advice
                )
        for value, sentence in translation.tiers:
            if not any(each.computed or value in each.values for each in stated):
                advice = f"the Datalog gives {', '.join(map(str, stated[0].values)) or 'none'}"
                yield Diagnostic(
                    "drift", f"the Datalog never gives the confidence {value}", sentence.place, advice
                )
        for section in (FIRES, SILENT):
            if not any(example.section == section for example in translation.examples):
                place = translation.sections.get(section, Place(pair.english))
                advice = f'add `- "some text"` under `## {section.capitalize()}`'
                yield Diagnostic(
                    "no-example", f"there is no example that {section}", place, advice, "warning"
                )

    def trials(self, pair: RulePair) -> Iterator[Trial]:
        return self._library_trials(pair) if pair.pack == LIBRARY else self._gate_trials(pair)

    def probe(self, pair: RulePair) -> None:
        super().probe(pair)
        facts = self._reader.read(_PROBE)
        Explainer(self.rulebook, self.program, pair.linked_rules(self.program)).prover.run(facts)
        if pair.pack == PACK:
            Evaluator(self._gates, [pair.name]).evaluate(facts, [_PROBE])

    def script(self, pair: RulePair, text: str | None) -> str:
        texts = [example.text for example in pair.translation.examples]
        facts = self._reader.read(text if text is not None else texts[0] if texts else "")
        if pair.pack == LIBRARY:
            program, result = self.program, pair.linked((pair.exports or list(pair.script.rules))[0])
        else:
            program, namespace = self._gates.alone([pair.name] if pair.pack == PACK else [])
            result = qualified(namespace, "verdict")
        return "".join(piece for piece, _ in plain_script(program, result, facts))

    @classmethod
    def scaffold(cls, name: str, pack: str) -> dict[str, str]:
        topic = " ".join(re.findall(r"[^\W_]+", re.sub(r"^(is|has|requires)_(?=.*[^\W_])", "", name)))
        unrelated = (
            "Tea is warm." if {"tea", "is", "be", "warm"}.isdisjoint(topic.lower().split()) else "Snow fell."
        )
        values = {"rule": name.replace("-", "_"), "topic": topic, "unrelated": unrelated}
        return filled(Path(__file__).with_name("scaffold"), pack, name, **values)

    @cached_property
    def _reader(self) -> FactReader:
        return self._gates.reader(self.pairs)

    def _gate_trials(self, pair: RulePair) -> Iterator[Trial]:
        evaluator, explainer = Evaluator(self._gates, [pair.name]), GateExplainer(self._gates, pair.name)
        for example in pair.translation.examples:
            facts = self._reader.read(example.text, example.context)
            signal = evaluator.evaluate(facts, [example.text])[0][pair.name]
            reached = clauses_reached(explainer.explainer.prover.run(facts))
            trial = Trial(example.place, _compare(example, signal), reached=reached)
            if trial.failure:
                trial.explanation = str(
                    explainer.explain(signal, facts, Words(example.text, facts.offsets()))
                )
            yield trial

    def _library_trials(self, pair: RulePair) -> Iterator[Trial]:
        explainer = Explainer(self.rulebook, self.program, pair.linked_rules(self.program))
        for example in pair.translation.examples:
            name, _, listed = (part.strip(" `") for part in example.expected.partition(":"))
            if name not in pair.script.rules:
                advice = (
                    did_you_mean(name, pair.script.rules) or 'write `-> rule: "the words", "that it covers"`'
                )
                yield Trial(example.place, f"this example names no rule of the file; {advice}")
                continue
            facts = self._reader.read(example.text, example.context)
            words, relation = Words(example.text, facts.offsets()), pair.linked(name)
            account = explainer.of(facts, words)
            covered = {
                words.covered(row, explainer.positions[relation]): row
                for row in account.derivations.rows(relation)
            }
            spans = sorted((span for span in covered if span), key=lambda span: (span.start, span.end))
            expected, found = quoted_strings(listed), [span.text for span in spans]
            trial = Trial(example.place, reached=clauses_reached(account.derivations))
            if found != expected:
                trial.failure = (
                    f"expected `{name}` to cover {expected or 'nothing'}, but it covers {found or 'nothing'}"
                )
                steps = [account.why(relation, covered[span]) for span in spans if span.text not in expected]
                trial.explanation = "\n".join(map(str, steps[:1] or account.why_not(relation)))
            yield trial


def _compare(example: Example, signal: GateSignal) -> str | None:
    if example.section not in (FIRES, SILENT):
        return "a gate's examples go under `## Fires` or `## Does not fire`"
    came = f"it {'fired' if signal.activated else 'did not'}, with confidence {signal.confidence:g}"
    if signal.activated != (example.section == FIRES):
        return f"expected {signal.gate_id} {'not ' * signal.activated}to fire, but {came}"
    try:
        agrees = not example.expected or float(example.expected.replace(",", ".")) == signal.confidence
    except ValueError:
        return f"expected a confidence after the arrow, not {example.expected!r}"
    return None if agrees else f"expected confidence {example.expected}, but it was {signal.confidence:g}"
