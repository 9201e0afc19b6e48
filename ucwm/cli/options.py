"""Options and input that several commands share."""

import codecs
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from ucwm.errors import InputError
from ucwm.limits import MAX_CHARS

Command = TypeVar("Command", bound=Callable[..., None])

_MAX_BYTES = 4 * MAX_CHARS + 4  # No encoding needs more, with its byte-order mark.


def _codec(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"{name!r} is not a text encoding") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def _gate_ids(
    context: click.Context, parameter: click.Parameter, values: tuple[str, ...]
) -> list[str] | None:
    return [name.strip() for value in values for name in value.split(",")] or None


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
rules_option = click.option(
    "--rules",
    "folders",
    multiple=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A rule folder to lay over the shipped rules. Repeatable.",
)
language_option = click.option("--language", default="en", help="The keyword tables to use.  [default: en]")
gates_option = click.option(
    "--gate",
    "-g",
    "gate_ids",
    multiple=True,
    metavar="ID",
    callback=_gate_ids,
    help="Run only this gate. Repeatable.",
)
encoding_option = click.option(
    "--encoding", default="utf-8", callback=_codec, help="The input's encoding.  [default: utf-8]"
)
file_option = click.option(
    "--file", "-f", type=click.Path(dir_okay=False, path_type=Path), help="Read the text from this file."
)
context_option = click.option("--context", help="Earlier text, which the text may refer back to.")


def passage_options(command: Command) -> Command:
    """`--context`, `--span-start` and `--span-end`."""
    start = click.option(
        "--span-start", type=int, metavar="N", help="Only the characters from here on count."
    )
    end = click.option("--span-end", type=int, metavar="N", help="Only the characters before here count.")
    return context_option(start(end(command)))


def read_text(text: str | None, file: Path | None, encoding: str) -> str:
    """The text of a command: its argument, a file or standard input."""
    if text is not None and file is not None:
        raise click.UsageError("give TEXT or --file, not both")
    if text is not None:
        return text
    if file is None and sys.stdin.isatty():
        raise click.UsageError("give TEXT, or --file, or pipe text in")
    name = file or "standard input"
    with click.open_file(str(file or "-"), "rb") as stream:
        data: bytes = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_CHARS:,} characters")
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        raise InputError(f"cannot decode {name}: {error}; name its encoding with --encoding") from None
