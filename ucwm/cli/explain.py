"""`ucwm explain`"""

from pathlib import Path

import click

from ucwm.cli import options
from ucwm.cli.output import print_json, show
from ucwm.gates.engine import Engine


@click.command()
@click.argument("gate")
@click.argument("text", required=False)
@options.file_option
@options.encoding_option
@options.passage_options
@options.rules_option
@options.language_option
@options.json_option
def explain(
    gate: str,
    text: str | None,
    file: Path | None,
    encoding: str,
    context: str | None,
    span_start: int | None,
    span_end: int | None,
    folders: tuple[Path, ...],
    language: str,
    as_json: bool,
) -> None:
    """Show why GATE fires on TEXT, or why it does not."""
    text = options.read_text(text, file, encoding)
    engine = Engine(folders, language)
    explanation = engine.explain(gate, text, context=context, span_start=span_start, span_end=span_end)
    if as_json:
        print_json(explanation.model_dump())
    else:
        show(explanation)
