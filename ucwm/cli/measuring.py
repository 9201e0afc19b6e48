"""What `ucwm eval` and `ucwm rules diff` share."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click

from ucwm.diagnostics import printable
from ucwm.evaluation.split import Split

_BAD_RECORDS_SHOWN = 20

files_argument = click.argument(
    "paths", nargs=-1, required=True, metavar="FILE...", type=click.Path(path_type=Path, allow_dash=True)
)
split_option = click.option(
    "--split",
    type=click.Choice(get_args(Split)),
    default="all",
    help="Which texts to use. A hash of the text holds a third out.  [default: all]",
)


def fail_if_any(bad_records: Sequence[str], shortfalls: Sequence[str] = ()) -> None:
    problems = list(bad_records[:_BAD_RECORDS_SHOWN])
    if unshown := len(bad_records) - len(problems):
        problems.append(f"and {unshown:,} more bad records, which --json lists")
    for problem in (*problems, *shortfalls):
        click.echo(printable(f"error: {problem}"), err=True)
    if problems or shortfalls:
        sys.exit(1)
