"""What every command shares: its options, and an envelope or an error for whatever is typed."""

import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from ucwm.claims.envelope import Envelope, LedgerError, step
from ucwm.claims.ledger import Ledger


@dataclass(slots=True)
class Invocation:
    """The shared options, which may stand before or after the verb."""

    ledger: Callable[..., Ledger] = Ledger
    as_json: bool = False
    author: str | None = None
    folders: list[Path] = field(default_factory=list)
    verb: str = ""
    started: float = field(default_factory=time.perf_counter)


def _note(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    invocation = context.ensure_object(Invocation)
    if parameter.name == "folders":
        invocation.folders += value
    elif value not in (None, False):
        setattr(invocation, str(parameter.name), value)


def _shared_options() -> list[click.Parameter]:
    option = functools.partial(click.Option, callback=_note, expose_value=False)
    return [
        option(["--json", "-j", "as_json"], is_flag=True, is_eager=True, help="Print one JSON envelope."),
        option(
            ["--author", "-a"], metavar="KIND:ID", help="Who acts.  [default: UCWM_AUTHOR, or human:LOGIN]"
        ),
        option(
            ["--rules", "folders"],
            multiple=True,
            metavar="DIR",
            type=click.Path(path_type=Path),
            help="A rule folder to add to the project's rules. Repeatable.",
        ),
    ]


class Verb(click.Command):
    """Passes its arguments to a method of `Ledger`, and prints nothing."""

    def __init__(
        self, name: str, method: Callable[..., Envelope], help: str, *params: click.Parameter
    ) -> None:
        super().__init__(name, help=help, params=[*params, *_shared_options()])
        self._method = method

    def invoke(self, ctx: click.Context) -> Any:
        invocation = ctx.ensure_object(Invocation)
        invocation.verb = self._method.__name__
        return self._method(
            invocation.ledger(author=invocation.author, rules=invocation.folders), **ctx.params
        )


class Verbs(click.Group):
    def __init__(self, name: str, help: str, *commands: click.Command) -> None:
        super().__init__(name, commands, help=help, params=_shared_options())

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def run(verbs: click.Group, args: Sequence[str], invocation: Invocation) -> Envelope | LedgerError:
    """Prints nothing, but for `--help`."""
    settings: dict[str, Any] = {"obj": invocation, "help_option_names": ["-h", "--help"]}
    try:
        with verbs.make_context("ucwm dont", list(args), **settings) as context:
            envelope: Envelope = verbs.invoke(context)
    except LedgerError as error:
        return error
    except click.UsageError as error:
        # Parsing may have stopped before it came to the flag.
        options = args[: args.index("--")] if "--" in args else args
        invocation.as_json |= "--json" in options or "-j" in options
        path = error.ctx.command_path.removeprefix("ucwm dont") if error.ctx else ""
        help = step(f"{path} --help".strip(), "See the arguments.")
        return LedgerError("usage", error.format_message(), help)
    return envelope
