"""`ucwm extract` and `ucwm redact`"""

import json
from pathlib import Path
from typing import Any

import click
from rich import box
from rich.table import Table

from ucwm.batch.tasks import Task
from ucwm.cli import options
from ucwm.cli.corpus import Corpus, batch_option, corpus_options
from ucwm.cli.output import plain, print_json, print_text, show
from ucwm.explaining.steps import quote
from ucwm.extract.job import ExtractJob
from ucwm.extract.redaction import IDENTIFIERS, Placeholders
from ucwm.extract.ruleset import Extraction
from ucwm.redaction.job import RedactJob
from ucwm.text.spans import Span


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
    else:
        show(_table(found) if found else plain("Nothing found."))


@click.command()
@click.argument("text", required=False)
@options.file_option
@options.names_option(
    "--kind", "-k", "kinds", help=f"An extractor or a gate. Repeatable.  [default: {', '.join(IDENTIFIERS)}]"
)
@click.option(
    "--numbered", is_flag=True, help="Write [EMAIL_1] and so on. --json then lists what each stands for."
)
@options.facts_option
@batch_option
@corpus_options
@options.loading_options
@options.json_option
def redact(
    text: str | None,
    file: Path | None,
    kinds: list[str] | None,
    numbered: bool,
    facts: dict[str, Any],
    corpus: Corpus,
    loading: options.Loading,
    as_json: bool,
) -> None:
    """Replace what rules find in TEXT with placeholders. With --batch, a record's other fields stay as they are."""
    if corpus.is_given(text, file):
        return corpus.run(lambda: Task(RedactJob(kinds, numbered), loading.engine(), facts=facts), as_json)
    placeholders = Placeholders() if numbered else None
    text = options.read_text(text, file, corpus.reading.encoding)
    redacted = loading.engine().redact(text, kinds, placeholders=placeholders, facts=facts)
    if as_json:
        print_json({"text": redacted} | ({"originals": placeholders.originals} if placeholders else {}))
    else:
        print_text(redacted)


def _table(found: list[Extraction]) -> Table:
    table = Table(
        "kind", "words", "fields", "confidence", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
    )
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
