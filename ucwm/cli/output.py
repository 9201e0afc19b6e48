"""Printing for people and for programs. Users' text is never read as markup."""

import sys
from itertools import islice

import click
from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ucwm.diagnostics import printable
from ucwm.explaining.shortening import folded
from ucwm.explaining.steps import Explained
from ucwm.json_text import json_pieces
from ucwm.text.forms import encodable


def print_json(value: object) -> None:
    pieces = json_pieces(value, indent=2)
    while some := "".join(islice(pieces, 10_000)):
        click.echo(some, nl=False)
    click.echo()


def show(*renderables: RenderableType, stderr: bool = False) -> None:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 2000  # A pipe has no width, and wrapping gets in grep's way.
    for renderable in renderables:
        console.print(renderable)


def plain(text: str, style: str = "") -> Text:
    """`text` on one line, safe for a terminal."""
    return Text(printable(" ".join(text.split())), style)


def ruled_table(*headings: str) -> Table:
    """With a line under its headings."""
    return Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}..."


def print_text(text: str) -> None:
    """A user's own text: whole into a pipe or a file, and harmless on a terminal."""
    shown = printable(text.replace("\r\n", "\n")) if sys.stdout.isatty() else encodable(text)
    click.echo(shown, nl=not text.endswith("\n"), color=True)


def print_explanation(why: Explained, as_json: bool, full: bool, changes: bool) -> None:
    found = why.changes if changes else ()
    if as_json:
        print_json(why.model_dump() | ({"changes": [each.model_dump() for each in found]} if changes else {}))
        return
    said = [plain(each.english) for each in found] or [plain("No small edit changes the answer.")] * changes
    show(plain(why.brief, "bold"), *said, "", why.tree if full else folded(why.tree))
