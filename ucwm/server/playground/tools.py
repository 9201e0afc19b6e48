"""The tools beneath the text: a pattern's matches, and the text redacted."""

from typing import Any

from ucwm.engine import Engine
from ucwm.errors import RuleError
from ucwm.explaining.steps import Step
from ucwm.jobs.runtime import runtime_of
from ucwm.redaction.job import RedactJob
from ucwm.server.playground.bodies import Look
from ucwm.server.playground.wording import shown


def matches(engine: Engine, body: Look) -> dict[str, Any]:
    """A fault in the pattern is part of the answer, since the rest of the page does not depend on it."""
    try:
        found = engine.find(body.pattern, body.text, now=body.now)
    except RuleError as error:
        return {"matches": [], "fault": shown(error.diagnostics[0], {})}
    return {"matches": [each.model_dump() for each in found]}


def redaction(engine: Engine, body: Look) -> dict[str, Any]:
    """The text with numbered placeholders and, for each, its words, its rule and that rule's reason."""
    runtime = runtime_of(engine)
    redacted = RedactJob(numbered=True).run(runtime, text=body.text)
    originals = redacted.originals or {}
    names = {name.upper(): name for name in redacted.kinds}
    kinds = {placeholder: names[placeholder[1:].rpartition("_")[0]] for placeholder in originals}
    proofs = {kind: engine.explain(f"extract/{kind}", body.text).tree for kind in {*kinds.values()}}
    pieces = []
    for placeholder, kind in kinds.items():
        words = originals[placeholder]
        reason = _reason(proofs[kind], words) or runtime.linker.pairs["extract"][kind].translation.summary
        pieces.append({"placeholder": placeholder, "words": words, "kind": kind, "reason": reason})
    return {"text": redacted.text, "pieces": pieces}


def _reason(proof: Step, words: str) -> str | None:
    """There is none for what only a key of JSON, or an escape, gives away."""
    steps = (each for each in proof.walk() if each.kind == "rule" and each.holds and each.span)
    return next((each.english for each in steps if each.span and each.span.text == words), None)
