"""Options and input that several commands share."""

import codecs
import dataclasses
import functools
import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from ucwm.diagnostics import printable
from ucwm.engine import Engine
from ucwm.errors import InputError
from ucwm.limits import MAX_CHARS
from ucwm.rules.documents import check_setting

Command = TypeVar("Command", bound=Callable[..., None])

_MAX_BYTES = 4 * MAX_CHARS + 4  # No encoding needs more, with its byte-order mark.


def _codec(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"{name!r} is not a text encoding") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def _names(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return [name.strip() for value in values for name in value.split(",")] or None


def _tables(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Path]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write NAME=FILE")
    return {name: Path(file) for name, _, file in (pair.partition("=") for pair in pairs)}


def _facts(context: click.Context, parameter: click.Parameter, value: str | None) -> dict[str, Any]:
    try:
        return {**json.loads(value or "{}")}
    except (ValueError, TypeError, RecursionError):
        raise click.BadParameter('write a JSON object, such as {"customer": [["gold", 7]]}') from None


def _now(context: click.Context, parameter: click.Parameter, value: str | None) -> object:
    try:
        return check_setting(value, None).now
    except InputError as error:
        raise click.BadParameter(str(error)) from None


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
rules_option = click.option(
    "--rules",
    "folders",
    multiple=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A rule folder, or @tasks, to lay over the shipped rules. Repeatable.",
)
language_option = click.option(
    "--language", help="The language, perhaps with a region: de, en-GB.  [default: the folder's, or else en]"
)
names_option = functools.partial(click.option, multiple=True, metavar="NAME", callback=_names)
gates_option = names_option("--gate", "-g", "gate_ids", help="Run only this gate. Repeatable.")
facts_option = click.option(
    "--facts",
    metavar="JSON",
    callback=_facts,
    help='Facts that a rule folder declares: {"NAME": [ROW, ...]}.',
)
encoding_option = click.option(
    "--encoding", default="utf-8", callback=_codec, help="The input's encoding.  [default: utf-8]"
)
file_option = click.option(
    "--file", "-f", type=click.Path(dir_okay=False, path_type=Path), help="Read the text from this file."
)
context_option = click.option("--context", help="Earlier text, which the text may refer back to.")
time_limit_option = functools.partial(
    click.option,
    "--time-limit",
    "seconds",
    type=click.FloatRange(0, 86_400, min_open=True),
    show_default=True,
)
served_time_limit_option = functools.partial(time_limit_option, type=click.FloatRange(0.1, 86_400))
memory_limit_option = functools.partial(
    click.option, "--memory-limit", "megabytes", type=click.IntRange(256, 2**30), show_default=True
)


def gathered(
    command: Callable[..., None], name: str, kind: Any, options: Sequence[Any]
) -> Callable[..., None]:
    """`command` with `options`, whose values it gets as one argument: the dataclass `kind`."""

    @functools.wraps(command)
    def gathering(*arguments: Any, **given: Any) -> None:
        value = kind(
            **{each.name: given.pop(each.name) for each in dataclasses.fields(kind) if each.name in given}
        )
        command(*arguments, **{name: value}, **given)

    return functools.reduce(lambda decorated, option: option(decorated), reversed(options), gathering)


@dataclasses.dataclass(frozen=True)
class Loading:
    """Which rules to load."""

    folders: tuple[Path, ...]
    tables: dict[str, Path]
    language: str | None

    def engine(self) -> Engine:
        return Engine(self.folders, self.language, tables=self.tables)


def loading_options(command: Callable[..., None]) -> Callable[..., None]:
    tables = click.option(
        "--table",
        "tables",
        multiple=True,
        metavar="NAME=FILE",
        callback=_tables,
        help="A table for rules to read.",
    )
    return gathered(command, "loading", Loading, [rules_option, tables, language_option])


def explanation_options(command: Command) -> Command:
    full = click.option("--full", is_flag=True, help="Unfold the library's steps in the explanation.")
    changes = click.option("--changes", is_flag=True, help="Add the smallest edits that change the answer.")
    return full(changes(command))


def now_options(command: Command) -> Command:
    now = click.option(
        "--now",
        metavar="TIME",
        callback=_now,
        help="What relative dates are relative to, such as 2031-05-03T09:30.",
    )
    order = click.option(
        "--day-first/--month-first", default=None, help="How to read a date such as 03/05/2031."
    )
    return now(order(command))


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
        if "." in text and os.path.isfile(text):
            click.echo(
                printable(f"note: {text} is taken as the text; to read that file, give --file"), err=True
            )
        return text
    if file is None and sys.stdin.isatty():
        raise click.UsageError("give TEXT, or --file, or pipe text in")
    name = file or "standard input"
    with click.open_file(str(file or "-"), "rb") as stream:
        data: bytes = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_CHARS:,} characters")
    try:
        decoded = data.decode(encoding)
    except UnicodeError as error:
        from ucwm.records.lines import NAME_THE_ENCODING

        raise InputError(f"cannot decode {name}: {error}; {NAME_THE_ENCODING}") from None
    if "\0" in decoded[:200]:
        from ucwm.records.lines import HOLDS_NULS

        raise InputError(f"{name}: {HOLDS_NULS}")
    return decoded
