"""`ucwm extract`"""

import json
from pathlib import Path
from typing import Any

import click
from rich.table import Table

from ucwm.batch.tasks import Task
from ucwm.cli import options
from ucwm.cli.corpus import Corpus, batch_option, corpus_options
from ucwm.cli.output import plain, print_json, ruled_table, show
from ucwm.explaining.steps import quote
from ucwm.extract.job import ExtractJob
from ucwm.extract.ruleset import Extraction
from ucwm.text.spans import Span

_ROWS_A_TABLE = 10_000
"""A table is laid out whole, at some kilobytes a row."""


@click.command()
@click.argument("text", required=False)
@options.file_option
@options.names_option("--kind", "-k", "kinds", help="Run only this extractor. Repeatable.")
@options.now_options
@options.facts_option
@batch_option
@click.option(
    "--nested", is_flag=True, help="With --batch, write a row for each text, not for each record found."
)
@corpus_options
@options.loading_options
@options.json_option
def extract(
    text: str | None,
    file: Path | None,
    kinds: list[str] | None,
    now: Any,
    day_first: bool | None,
    facts: dict[str, Any],
    nested: bool,
    corpus: Corpus,
    loading: options.Loading,
    as_json: bool,
) -> None:
    """Find values and records in TEXT, a file or standard input."""
    if corpus.is_given(text, file):
        job, shared = ExtractJob(kinds, nested), {"facts": facts, "now": now, "day_first": day_first}
        return corpus.run(lambda: Task(job, loading.engine(), **shared), as_json)
    text = options.read_text(text, file, corpus.reading.encoding)
    found = loading.engine().extract(text, kinds, now=now, day_first=day_first, facts=facts)
    if as_json:
        print_json(found)
    elif not found:
        show(plain("Nothing found."))
    else:
        for start in range(0, len(found), _ROWS_A_TABLE):
            show(_table(found[start : start + _ROWS_A_TABLE]))


def _table(found: list[Extraction]) -> Table:
    table = ruled_table("kind", "words", "fields", "confidence")
    for each in found:
        fields = (f"{name}={_shown(value)}" for name, value in each.fields.items())
        table.add_row(
            plain(each.kind),
            plain(quote(each.span.text), "yellow"),
            plain(" ".join(fields)),
            f"{each.confidence:.2f}",
        )
    return table


def _shown(value: object) -> str:
    return (
        quote(value.text) if isinstance(value, Span) else json.dumps(value, ensure_ascii=False, default=repr)
    )
