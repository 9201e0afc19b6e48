"""Options of the commands that read record files."""

import click

from ucwm.records import FORMATS

column_option = click.option(
    "--column", default="text", metavar="NAME", help="The field that holds the text.  [default: text]"
)
format_option = click.option(
    "--format",
    "file_format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="The input's format.  [default: by extension, else text]",
)
