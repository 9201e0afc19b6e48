"""`ucwm batch`: gates over files."""

from typing import Any

import click

from ucwm.batch.tasks import GateTask
from ucwm.cli import options
from ucwm.cli.corpus import PATH, Corpus, corpus_options
from ucwm.gates.ruleset import Gates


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

    def task() -> GateTask:
        engine = loading.engine()
        return GateTask(engine, engine._names(Gates, gate_ids), facts=facts)

    corpus.run(task, as_json)
