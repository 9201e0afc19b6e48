"""`ucwm serve`"""

import contextlib
import ipaddress
import json
import socket
from pathlib import Path

import click

from ucwm.cli import options
from ucwm.errors import InputError, UcwmError
from ucwm.rules.folders import read_layers


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", default=8000, type=click.IntRange(0, 65535), show_default=True, help="0 takes any free port."
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A host name by which clients reach the server, besides localhost. Repeatable.",
)
@click.option(
    "--drafts/--no-drafts",
    default=None,
    help="Let the playground run rules that visitors write.  [default: only for this machine]",
)
@click.option(
    "--knowledge", metavar="DIR", type=click.Path(path_type=Path), help="A folder of notes to answer from."
)
@options.rules_option
@options.language_option
@options.json_option
def serve(
    host: str,
    port: int,
    names: tuple[str, ...],
    drafts: bool | None,
    knowledge: Path | None,
    folders: tuple[Path, ...],
    language: str,
    as_json: bool,
) -> None:
    """Serve the HTTP API, and the playground at /."""
    try:
        import uvicorn

        from ucwm.server.app import create_app
        from ucwm.server.service import Service
    except ModuleNotFoundError as error:
        raise UcwmError(f"the server needs {error.name}: pip install 'ucwm[server]'") from None

    service = Service.load(read_layers(folders), knowledge, language)
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        drafts = _is_private(address, names) if drafts is None else drafts
        app = create_app(service, drafts=drafts, host_names=[host, *names])
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        if as_json:
            click.echo(json.dumps({"url": url, "drafts": drafts}))  # One line, for a program that waits.
        else:
            click.echo(f"Serving on {url}, with drafts {'on' if drafts else 'off'}. Ctrl+C stops.", err=True)
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])


def _is_private(address: str, names: tuple[str, ...]) -> bool:
    """Whether only this machine can call. A further host name suggests a proxy in front."""
    return ipaddress.ip_address(address).is_loopback and not names


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, TypeError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit this. Without it, each answer waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
