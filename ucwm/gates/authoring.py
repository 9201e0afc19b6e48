"""How a gate's examples are written: `-> 0.9 "its evidence", "and more"`. Either part may be left out."""

import re
from collections.abc import Iterator
from pathlib import Path

from ucwm.authoring.drift import check_tiers
from ucwm.authoring.scaffolding import Sketch, plain_sketch, sketched
from ucwm.authoring.text_pack import TextPack
from ucwm.diagnostics import Diagnostic
from ucwm.gates.ruleset import Gates
from ucwm.gates.signals import Signals
from ucwm.rules.pairs import RulePair
from ucwm.rules.translation import FIRES, QUOTED, SILENT, quoted_strings


class GatePack(TextPack[Signals]):
    name = Gates.signature.pack
    read_by_pack = ("veto", "absent")
    sections = wanted = (FIRES, SILENT)
    has_tiers = True
    frame = "{}"

    def alone(self, pair: RulePair) -> Gates:
        return Gates(self.linker, [pair.name])

    def drift(self, pair: RulePair) -> Iterator[Diagnostic]:
        yield from check_tiers(pair) if pair.english.text.strip() else ()
        yield from super().drift(pair)

    def compare(self, pair: RulePair, section: str, expected: str, result: Signals) -> str | None:
        signal = result[pair.name]
        came = f"it {'fired' if signal.activated else 'did not'}, with confidence {signal.confidence:g}"
        if signal.activated != (section == FIRES):
            return f"expected {signal.gate_id} {'not ' * signal.activated}to fire, but {came}"
        evidence, found = quoted_strings(expected), [span.text for span in signal.evidence_spans]
        if evidence and evidence != found:
            return f"expected the evidence {evidence}, but it was {found}"
        expected = re.sub(rf"[\s,]*({QUOTED})", "", expected).strip()
        try:
            agrees = not expected or float(expected.replace(",", ".")) == signal.confidence
        except ValueError:
            return f"expected a confidence after the arrow, not {expected!r}"
        return None if agrees else f"expected confidence {expected}, but it was {signal.confidence:g}"

    @classmethod
    def scaffold(cls, name: str, pack: str, sketch: Sketch | None = None) -> dict[str, str]:
        return sketched(
            Path(__file__).with_name("scaffold"), pack, name, sketch or plain_sketch(name), lambda found: ""
        )
