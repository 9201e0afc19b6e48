"""`ucwm classify`"""

from pathlib import Path
from typing import Any

import click
from rich.text import Text

from ucwm.batch.tasks import Task
from ucwm.classify.job import ClassifyJob
from ucwm.cli import options
from ucwm.cli.corpus import Corpus, batch_option, corpus_options
from ucwm.cli.output import plain, print_json, show

_SCORES_SHOWN = 3


@click.command()
@click.argument("name")
@click.argument("text", required=False)
@options.file_option
@options.facts_option
@batch_option
@corpus_options
@options.loading_options
@options.json_option
def classify(
    name: str,
    text: str | None,
    file: Path | None,
    facts: dict[str, Any],
    corpus: Corpus,
    loading: options.Loading,
    as_json: bool,
) -> None:
    """Give the labels that the classifier NAME has for TEXT, a file or standard input, and the highest scores."""
    if corpus.is_given(text, file):
        return corpus.run(lambda: Task(ClassifyJob(name), loading.engine(), facts=facts), as_json)
    result = loading.engine().classify(
        options.read_text(text, file, corpus.reading.encoding), name, facts=facts
    )
    if as_json:
        print_json(result.model_dump())
        return None
    show(plain(", ".join(result.labels), "bold green") if result.labels else plain("(none)", "bold red"))
    for label, score in list(result.scores.items())[: max(_SCORES_SHOWN, len(result.labels) + 1)]:
        show(Text(f"{score:6g}  ", "dim") + plain(label, "dim"))
