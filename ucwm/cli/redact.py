"""`ucwm redact`"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from ucwm.batch.tasks import Task
from ucwm.cli import options
from ucwm.cli.corpus import Corpus, batch_option, corpus_options
from ucwm.cli.output import print_json, print_text
from ucwm.cli.record_options import whole_record_options
from ucwm.redaction.job import RedactJob
from ucwm.redaction.placeholders import Placeholders


@click.command()
@click.argument("text", required=False)
@options.file_option
@options.names_option(
    "--kind",
    "-k",
    "kinds",
    help="An extractor or a gate. Repeatable.  [default: every kind that is sensitive]",
)
@options.names_option("--keep", "keep", help="A kind to leave as it is, such as person. Repeatable.")
@click.option(
    "--numbered", is_flag=True, help="Write [EMAIL_1] and so on. --json then lists what each stands for."
)
@options.facts_option
@batch_option
@click.option(
    "--column",
    "only",
    multiple=True,
    metavar="NAME",
    help="Redact only this field, or a path such as user.text. Repeatable.  [default: every field]",
)
@partial(corpus_options, reading=whole_record_options)
@options.loading_options
@options.json_option
def redact(
    text: str | None,
    file: Path | None,
    kinds: list[str] | None,
    keep: list[str] | None,
    numbered: bool,
    facts: dict[str, Any],
    only: tuple[str, ...],
    corpus: Corpus,
    loading: options.Loading,
    as_json: bool,
) -> None:
    """Replace what rules find in TEXT with placeholders. With --batch, a file comes back in its own shape."""
    if corpus.is_given(text, file):
        job = RedactJob(kinds, numbered, keep)
        return corpus.run(lambda: Task(job, loading.engine(), facts=facts), as_json, redacts=only)
    if only:
        raise click.UsageError("--column needs --batch FILE")
    placeholders = Placeholders() if numbered else None
    text = options.read_text(text, file, corpus.reading.encoding)
    redacted = loading.engine().redact(text, kinds, keep=keep, placeholders=placeholders, facts=facts)
    if as_json:
        print_json({"text": redacted} | ({"originals": placeholders.originals} if placeholders else {}))
    else:
        print_text(redacted)
