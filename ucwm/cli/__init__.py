"""The `ucwm` command. Each command's module is imported only when it runs."""

import atexit
import gc
import importlib
import io
import signal
import sys
from typing import Any

import click

from ucwm._version import __version__
from ucwm.cli.interrupts import ending_on_signals
from ucwm.diagnostics import printable
from ucwm.errors import RuleError, UcwmError, UnknownGateError

_COMMANDS = {
    "gates": "gates:gates",
    "find": "find:find",
    "batch": "batch:batch",
    "extract": "extract:extract",
    "redact": "redact:redact",
    "classify": "classify:classify",
    "learn": "learn:learn",
    "query": "query:query",
    "eval": "eval:evaluate",
    "explain": "explain:explain",
    "facts": "facts:facts",
    "rules": "rules:rules",
    "dont": "dont:dont",
    "screen": "screen:screen",
    "route": "screen:route",
    "serve": "serve:serve",
    "mcp": "mcp:mcp",
    "lsp": "lsp:lsp",
}


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows, click would expand $NAME, ~ and globs in every argument, and a text must stay as typed.
        return super().main(*args, **{"windows_expand_args": False, **options})

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f"ucwm.cli.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(400_000)  # Rules and facts are many small objects, with few cycles to look for.
        atexit.register(gc.freeze)  # Nor need they be walked and freed one by one as the process ends.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # A pipe on Windows, or the C locale, has no ✓.
        has_rules = any(each.startswith("--rules") for each in ctx.args)
        try:
            with ending_on_signals():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone.
        except RuleError as error:
            click.echo(str(error), err=True)
        except (UcwmError, OSError) as error:
            click.echo(printable(f"error: {error}"), err=True)
            if isinstance(error, UnknownGateError) and str(error).startswith("unknown") and not has_rules:
                click.echo("help: a rule of your own needs its folder, as --rules DIR", err=True)
        sys.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="ucwm")
def main() -> None:
    """Datalog rules for text, with a proof for every yes and a reason for every no."""
