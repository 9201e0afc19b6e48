"""`ucwm mcp`"""

import signal
from functools import partial
from pathlib import Path

import click

from ucwm.cli import options
from ucwm.errors import UcwmError
from ucwm.installing import install_line
from ucwm.rules.folders import read_layers
from ucwm.workers import FOR_ONE_RULE, Pool


@click.command()
@options.loading_options
@click.option(
    "--ledger",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The project whose claims to keep.  [default: as `ucwm dont` finds it]",
)
@click.option(
    "--author", metavar="KIND:ID", default="llm:mcp", show_default=True, help="Who acts in the ledger."
)
@click.option(
    "--time-limit",
    "seconds",
    default=FOR_ONE_RULE.seconds,
    type=click.FloatRange(0.1, 86_400),
    show_default=True,
    help="Seconds for a call, and for each step of a check.",
)
@click.option("--json", is_flag=True, expose_value=False, help="Changes nothing: the protocol is JSON.")
def mcp(loading: options.Loading, ledger: Path | None, author: str, seconds: float) -> None:
    """Serve tools for an agent, over MCP on standard input and output."""
    try:
        from ucwm.integrations.mcp import Tools, create_server
    except ModuleNotFoundError as error:
        raise UcwmError(f"the MCP server needs {error.name}: {install_line('mcp')}") from None
    from ucwm.claims import arguments
    from ucwm.integrations.desk import Desk

    layers = read_layers(loading.folders, loading.tables)
    setup = partial(Desk, layers, loading.language, ledger, arguments.author(author))
    with Pool(setup, limits=FOR_ONE_RULE._replace(seconds=seconds)) as desk:
        desk.call(Desk.names)  # Rules that do not load end the command here, with their message.
        # An exception would wait for the SDK's thread that reads standard input. Workers end with this process.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        create_server(Tools(desk, layers, loading.language)).run()
