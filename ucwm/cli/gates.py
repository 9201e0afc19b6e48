"""`ucwm gates`"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
from rich.table import Table
from rich.text import Text

from ucwm.cli import options
from ucwm.cli.output import plain, print_json, ruled_table, show
from ucwm.diagnostics import printable
from ucwm.explaining.steps import quote
from ucwm.gates.signals import GateSignal, Signals

_SHOWN_SPANS = 6
_SHOWN_CHARACTERS = 4000


@click.command()
@click.argument("text", required=False)
@options.file_option
@options.encoding_option
@options.gates_option
@options.passage_options
@options.facts_option
@options.loading_options
@options.json_option
def gates(
    text: str | None,
    file: Path | None,
    encoding: str,
    gate_ids: list[str] | None,
    context: str | None,
    span_start: int | None,
    span_end: int | None,
    facts: dict[str, Any],
    loading: options.Loading,
    as_json: bool,
) -> None:
    """Run the gates on TEXT, a file or standard input."""
    text = options.read_text(text, file, encoding)
    engine = loading.engine()
    signals = engine.evaluate(
        text, gate_ids, context=context, span_start=span_start, span_end=span_end, facts=facts
    )
    if as_json:
        print_json(dict(signals))
    else:
        show(_highlighted(text, signals.values()), "", _table(signals))


def _highlighted(text: str, signals: Iterable[GateSignal]) -> Text:
    shown = Text(printable(text[:_SHOWN_CHARACTERS].replace("\r\n", " \n")))
    for span in (span for signal in signals for span in signal.evidence_spans if span.start < len(shown)):
        shown.stylize("bold yellow underline", span.start, span.end)
    shown.rstrip()
    if len(text) > _SHOWN_CHARACTERS:
        shown.append(f"… and {len(text) - _SHOWN_CHARACTERS:,} more characters", "dim")
    return shown


def _table(signals: Signals) -> Table:
    table = ruled_table("gate", "fires", "confidence", "evidence")
    table.columns[0].no_wrap = True
    for signal in sorted(signals.values(), key=lambda s: -s.confidence if s.activated else 1):
        words = list(dict.fromkeys(quote(span.text) for span in signal.evidence_spans))
        more = f" and {len(words) - _SHOWN_SPANS:,} more" if len(words) > _SHOWN_SPANS else ""
        table.add_row(
            signal.gate_id,
            Text("yes", "green") if signal.activated else "no",
            f"{signal.confidence:.2f}",
            plain(" ".join(words[:_SHOWN_SPANS]) + more, "yellow"),
            style="" if signal.activated else "dim",
        )
    return table
