"""Options of the commands that read record files."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import click

from ucwm.cli.options import encoding_option
from ucwm.records.reading import FORMATS, QUOTINGS, Reading

column_option = click.option(
    "--column", default="text", metavar="NAME", help="The field that holds the text.  [default: text]"
)
format_option = click.option("--format", "file_format", type=click.Choice(FORMATS, case_sensitive=False))

_OPTIONS = [
    click.option(
        "--column",
        default="text",
        metavar="NAME",
        help="The field that holds the text, or a path such as user.text.  [default: text]",
    ),
    click.option(
        "--format",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="The input's format.  [default: by extension, else text]",
    ),
    encoding_option,
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook, by name or number."),
    click.option(
        "--quoting",
        type=click.Choice(QUOTINGS, case_sensitive=False),
        help='How CSV or TSV writes a quote within quotes: "", \\", or no cell is quoted.',
    ),
    click.option(
        "--header-line", type=click.IntRange(1), metavar="N", help="The line that names a table's columns."
    ),
]


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add a flag for each field of `Reading`, and hand them to the command as `reading`."""

    @functools.wraps(command)
    def gathered(*arguments: Any, **options: Any) -> None:
        reading = Reading(**{field.name: options.pop(field.name) for field in dataclasses.fields(Reading)})
        command(*arguments, reading=reading, **options)

    decorated: Callable[..., None] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
