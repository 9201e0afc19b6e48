"""`ucwm explain`"""

from pathlib import Path
from typing import Any

import click

from ucwm.batch.saved import saved_text
from ucwm.cli import options
from ucwm.cli.output import print_explanation


@click.command()
@click.argument("gate", metavar="NAME")
@click.argument("text", required=False)
@options.file_option
@click.option(
    "--from", "saved", type=click.Path(path_type=Path), help="Take the text from what `ucwm batch` wrote."
)
@click.option("--row", type=click.IntRange(1), metavar="N", help="With --from, the record's `row`.")
@click.option("--source", metavar="NAME", help="With --from, its `file`, if the run read several.")
@options.encoding_option
@options.passage_options
@options.now_options
@options.facts_option
@options.explanation_options
@options.loading_options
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
    now: Any,
    day_first: bool | None,
    facts: dict[str, Any],
    full: bool,
    changes: bool,
    loading: options.Loading,
    as_json: bool,
) -> None:
    """Show why the gate, extractor or classifier NAME gives its answer on TEXT."""
    if saved is None and row is None and source is None:
        text = options.read_text(text, file, encoding)
        engine = loading.engine()
    elif saved is None or row is None or {text, file, context, span_start, span_end} != {None}:
        raise click.UsageError("--from and --row go together, in place of a text, its context and its span")
    else:
        engine = loading.engine()
        text = saved_text(saved, row, source, engine, encoding)
    explanation = engine.explain(
        gate,
        text,
        context=context,
        span_start=span_start,
        span_end=span_end,
        facts=facts,
        now=now,
        day_first=day_first,
    )
    print_explanation(explanation, as_json, full, changes)
