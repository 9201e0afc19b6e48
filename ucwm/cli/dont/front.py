"""Running a command of the ledger from the command line, with exactly one envelope whatever happens."""

import sys
import time

import click

from ucwm.claims import LedgerError
from ucwm.claims.commands import verbs
from ucwm.claims.invocation import Invocation, run
from ucwm.cli.dont.printing import print_envelope, print_error
from ucwm.cli.output import print_json


class Front(click.Command):
    """Hands every argument to `verbs`, so that even a usage error comes back as an envelope."""

    def __init__(self) -> None:
        super().__init__(verbs.name, help=verbs.help, add_help_option=False)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.args = args or ["--help"]
        return args

    def invoke(self, ctx: click.Context) -> None:
        invocation = Invocation()
        try:
            outcome = run(verbs, ctx.args, invocation)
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
