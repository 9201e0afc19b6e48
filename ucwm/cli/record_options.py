"""Options of the commands that read record files."""

from collections.abc import Callable

import click

from ucwm.cli.options import encoding_option, gathered
from ucwm.records.reading import FORMATS, QUOTINGS, Reading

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
    return gathered(command, "reading", Reading, _OPTIONS)


def whole_record_options(command: Callable[..., None]) -> Callable[..., None]:
    """The same, less `--column`."""
    return gathered(command, "reading", Reading, _OPTIONS[1:])
