"""Small helpers that many tests share."""

import json
from pathlib import Path

from click.testing import CliRunner

import ucwm
from ucwm.cli import main


def run(*arguments, **options):
    """The `ucwm` command, in this process."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def outcome(engine, gate_id, text, **options):
    """`(confidence, [evidence, ...])` if the gate fires, and None if it does not."""
    signal = engine.evaluate(text, [gate_id], **options)[gate_id]
    return (signal.confidence, [span.text for span in signal.evidence_spans]) if signal.activated else None


def rule(datalog, name="mine", keywords="", pack="gates"):
    """A rule with the least translation that loads."""
    return ucwm.Rule(datalog, f"# {name}\n", keywords, pack)


def json_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]
