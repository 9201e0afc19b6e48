"""What `ucwm mcp` and `ucwm lsp` share, as servers on standard input and output."""

import signal
from functools import partial

import click

from ucwm.cli import options
from ucwm.workers import FOR_ONE_RULE

time_limit_option = partial(options.served_time_limit_option, default=FOR_ONE_RULE.seconds)
json_option = click.option(
    "--json", is_flag=True, expose_value=False, help="Changes nothing: the protocol is JSON."
)


def end_at_once_on_signals() -> None:
    """An exception would wait for the thread that reads standard input. Workers end with this process."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
