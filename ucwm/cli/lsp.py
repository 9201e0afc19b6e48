"""`ucwm lsp`"""

from pathlib import Path

import click

from ucwm.cli import stdio
from ucwm.errors import UcwmError
from ucwm.installing import install_line
from ucwm.workers import FOR_ONE_RULE


@click.command()
@click.option(
    "--rules",
    "folders",
    multiple=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A rule folder, or @tasks, that lies beneath those being edited. Repeatable.",
)
@stdio.time_limit_option(help="Seconds for each rule.")
@click.option("--stdio", is_flag=True, expose_value=False, help="Changes nothing: some editors pass it.")
@stdio.json_option
def lsp(folders: tuple[Path, ...], seconds: float) -> None:
    """Serve an editor, over the Language Server Protocol on standard input and output."""
    try:
        from ucwm.lsp.server import serve
    except ModuleNotFoundError as error:
        raise UcwmError(f"the language server needs {error.name}: {install_line('lsp')}") from None
    stdio.end_at_once_on_signals()
    beneath = tuple(each.absolute() if each.is_dir() else each for each in folders)
    serve(beneath, FOR_ONE_RULE._replace(seconds=seconds))
