"""What every `dont` command shares: its options, and exactly one envelope whatever happens."""

import functools
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from ucwm.claims import Envelope, Ledger, LedgerError
from ucwm.claims.envelope import step
from ucwm.cli.dont.printing import print_envelope, print_error
from ucwm.cli.output import print_json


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


def shared_options() -> list[click.Parameter]:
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
    """Its function takes the `Ledger` first, and returns an `Envelope`."""

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.params += shared_options()

    def invoke(self, ctx: click.Context) -> Any:
        assert self.callback
        invocation = ctx.ensure_object(Invocation)
        invocation.verb = self.callback.__name__
        return self.callback(
            invocation.ledger(author=invocation.author, rules=invocation.folders), **ctx.params
        )


class Verbs(click.Group):
    command_class = Verb

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.params += shared_options()

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


class Front(click.Command):
    """Hands every argument to `verbs`, so that even a usage error comes back as an envelope."""

    def __init__(self, verbs: click.Group) -> None:
        super().__init__(verbs.name, help=verbs.help, add_help_option=False)
        self.verbs = verbs

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.args = args or ["--help"]
        return args

    def invoke(self, ctx: click.Context) -> None:
        invocation = Invocation()
        try:
            outcome = self.run(ctx.args, invocation)
        except (click.exceptions.Exit, click.Abort):
            raise
        except Exception as error:
            outcome = LedgerError("internal", f"ucwm failed: {type(error).__name__}: {error}")
        if invocation.as_json:
            print_json(outcome.to_json(round(1000 * (time.perf_counter() - invocation.started))))
        elif isinstance(outcome, LedgerError):
            print_error(outcome)
        else:
            print_envelope(outcome, invocation.verb)
        if isinstance(outcome, LedgerError):
            sys.exit(outcome.exit_status)

    def run(self, args: Sequence[str], invocation: Invocation) -> Envelope | LedgerError:
        """Prints nothing, but for `--help`."""
        settings: dict[str, Any] = {"obj": invocation, "help_option_names": ["-h", "--help"]}
        try:
            with self.verbs.make_context("ucwm dont", list(args), **settings) as context:
                envelope: Envelope = self.verbs.invoke(context)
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
