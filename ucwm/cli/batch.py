"""`ucwm batch`: gates over files."""

from typing import Any

import click

from ucwm.batch.tasks import Task
from ucwm.cli import options
from ucwm.cli.corpus import PATH, Corpus, corpus_options
from ucwm.gates.job import GateJob


@click.command()
@click.argument("paths", nargs=-1, metavar="FILE...", type=PATH)
@corpus_options
@options.gates_option
@options.facts_option
@options.loading_options
@options.json_option
def batch(
    corpus: Corpus, gate_ids: list[str] | None, facts: dict[str, Any], loading: options.Loading, as_json: bool
) -> None:
    """Run the gates on every record of files, folders or standard input.

    Prints one JSON line a record, in order, with the record's other fields. A bad record is
    reported and left out; the rest still run, and the exit status is 1. With -o, --json prints a summary.
    """
    corpus.run(lambda: Task(GateJob(gate_ids), loading.engine(), facts=facts), as_json)
