"""`ucwm explain`"""

from pathlib import Path

import click

from ucwm.batch.saved import saved_text
from ucwm.cli import options
from ucwm.cli.output import print_json, show
from ucwm.gates.engine import Engine


@click.command()
@click.argument("gate")
@click.argument("text", required=False)
@options.file_option
@click.option(
    "--from", "saved", type=click.Path(path_type=Path), help="Take the text from what `ucwm batch` wrote."
)
@click.option("--row", type=click.IntRange(1), metavar="N", help="With --from, the record's `row`.")
@click.option("--source", metavar="NAME", help="With --from, its `file`, if the run read several.")
@options.encoding_option
@options.passage_options
@options.rules_option
@options.language_option
@options.json_option
def explain(
    gate: str,
    text: str | None,
    file: Path | None,
    saved: Path | None,
    row: int | None,
    source: str | None,
    encoding: str,
    context: str | None,
    span_start: int | None,
    span_end: int | None,
    folders: tuple[Path, ...],
    language: str,
    as_json: bool,
) -> None:
    """Show why GATE fires on TEXT, or why it does not."""
    if saved is None and row is None and source is None:
        text = options.read_text(text, file, encoding)
        engine = Engine(folders, language)
    elif saved is None or row is None or {text, file, context, span_start, span_end} != {None}:
        raise click.UsageError("--from and --row go together, in place of a text, its context and its span")
    else:
        engine = Engine(folders, language)
        text = saved_text(saved, row, source, engine.fingerprint, encoding)
    explanation = engine.explain(gate, text, context=context, span_start=span_start, span_end=span_end)
    if as_json:
        print_json(explanation.model_dump())
    else:
        show(explanation)
