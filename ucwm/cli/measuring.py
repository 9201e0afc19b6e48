"""What the commands that read labelled text share."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click
from rich.table import Table

from ucwm.cli import options
from ucwm.cli.output import plain
from ucwm.diagnostics import printable
from ucwm.evaluation.figures import ClassifierScore, named
from ucwm.evaluation.split import Split

_BAD_RECORDS_SHOWN = 20
_COUNTS = ("Pos", "Neg", "Hits", "Alone", "Texts", "Items")

files_argument = click.argument(
    "paths", nargs=-1, required=True, metavar="FILE...", type=click.Path(path_type=Path, allow_dash=True)
)
split_option = click.option(
    "--split",
    type=click.Choice(get_args(Split)),
    default="all",
    help="Which texts to use. A hash of the text holds a third out.  [default: all]",
)
names_option = options.names_option(
    "--gate",
    "-g",
    "--classifier",
    "--extractor",
    "gate_ids",
    help="Only this gate, classifier or extractor. Repeatable.",
)
routes_option = click.option(
    "--routes", is_flag=True, help="Take the folders' routes, in place of their other rules."
)
label_option = click.option(
    "--label", default="label", metavar="COLUMN", help="The field that holds the label.  [default: label]"
)
none_option = click.option("--none", metavar="LABEL", help='The label that means "none of these".')
redact_option = click.option(
    "--redact/--no-redact",
    default=True,
    help="Whether to keep out of the folder all that `ucwm redact` would hide.  [default: redact]",
)


def table(*headings: str) -> Table:
    found = Table(box=None, pad_edge=False)
    for heading in headings:
        found.add_column(heading, justify="right" if heading in _COUNTS else "left", overflow="fold")
    return found


def confusions(score: ClassifierScore, most: int) -> list[Table]:
    found = table("Texts", "Labelled", "Taken for")
    for cell in score.confusions[:most]:
        found.add_row(f"{cell.count:,}", plain(named(cell.label)), plain(named(cell.answer)))
    return [found] if score.confusions else []


def fail_if_any(bad_records: Sequence[str], shortfalls: Sequence[str] = ()) -> None:
    problems = list(bad_records[:_BAD_RECORDS_SHOWN])
    if unshown := len(bad_records) - len(problems):
        problems.append(f"and {unshown:,} more bad records, which --json lists")
    for problem in (*problems, *shortfalls):
        click.echo(printable(f"error: {problem}"), err=True)
    if problems or shortfalls:
        sys.exit(1)
