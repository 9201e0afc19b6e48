"""`ucwm mcp`"""

from functools import partial
from pathlib import Path

import click

from ucwm.cli import options, stdio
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
@stdio.time_limit_option(help="Seconds for a call, and for each step of a check.")
@stdio.json_option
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
        stdio.end_at_once_on_signals()
        create_server(Tools(desk, layers, loading.language)).run()
