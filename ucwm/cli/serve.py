"""`ucwm serve`"""

import contextlib
import ipaddress
import json
import os
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from ucwm.cli import options
from ucwm.errors import InputError, UcwmError
from ucwm.installing import install_line
from ucwm.rules.folders import read_layers
from ucwm.server.settings import LOG_LEVELS, TOKEN_VARIABLE, Capacity, Routing


def _routing_options(command: Callable[..., None]) -> Callable[..., None]:
    choices = [
        options.names_option("--enable", help="For /v1/route, add this shipped rule. Repeatable."),
        options.names_option("--disable", help="For /v1/route, switch off this rule. Repeatable."),
        options.names_option("--report-only", help="For /v1/route, let this rule not decide. Repeatable."),
    ]
    return options.gathered(command, "routing", Routing, choices)


def _capacity_options(command: Callable[..., None]) -> Callable[..., None]:
    count = partial(click.option, show_default=True, type=click.IntRange(1))
    limits = [
        count(
            "--workers", type=click.IntRange(1, 1024), default=Capacity.workers, help="How many cores to use."
        ),
        options.served_time_limit_option(default=Capacity.seconds, help="Seconds for a short request."),
        options.memory_limit_option(default=Capacity.megabytes, help="Megabytes for a short request."),
        count("--max-queue", "queue", default=Capacity.queue, help="How many requests may wait."),
    ]
    return options.gathered(command, "capacity", Capacity, limits)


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
@click.option(
    "--log",
    type=click.Choice(LOG_LEVELS),
    default=LOG_LEVELS[0],
    show_default=True,
    help="What to log: failures, every request, or every request with its body.",
)
@click.option("--reload", "watches", is_flag=True, help="Read the rules again whenever their files change.")
@_capacity_options
@_routing_options
@options.loading_options
@options.json_option
def serve(
    host: str,
    port: int,
    names: tuple[str, ...],
    drafts: bool | None,
    knowledge: Path | None,
    log: str,
    watches: bool,
    capacity: Capacity,
    routing: Routing,
    loading: options.Loading,
    as_json: bool,
) -> None:
    """Serve the HTTP API, and the playground at /.

    SIGHUP reloads the rules. If UCWM_TOKEN is set, clients must send it as a bearer token.
    """
    try:
        from ucwm.server.app import create_app
        from ucwm.server.connections import run
        from ucwm.server.reloading import Files, Reloader
        from ucwm.server.service import Service
    except ModuleNotFoundError as error:
        raise UcwmError(f"the server needs {error.name}: {install_line('server')}") from None

    def read() -> Callable[[], Service]:
        layers = read_layers(loading.folders, loading.tables)
        return partial(Service.load, layers, knowledge, loading.language, routing)

    token = _token()
    others = [*loading.tables.values(), *filter(None, [knowledge])]
    if watches and not (loading.folders or others):
        raise click.UsageError("--reload has nothing to watch; give --rules")
    reloader = Reloader(read, Files(loading.folders, others) if watches else None)
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        drafts = _is_private(address, names) if drafts is None else drafts
        app = create_app(
            read()(),
            drafts=drafts,
            host_names=[host, *names],
            capacity=capacity,
            token=token,
            log=log,
            reloader=reloader,
        )
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        if as_json:
            click.echo(json.dumps({"url": url, "drafts": drafts}))  # One line, for a program that waits.
        else:
            click.echo(f"Serving on {url}, with drafts {'on' if drafts else 'off'}. Ctrl+C stops.", err=True)
        with contextlib.suppress(KeyboardInterrupt):
            run(app, listener)


def _token() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE)
    if token is not None and not token.strip():  # A secret that failed to arrive must not open the server.
        raise InputError(f"{TOKEN_VARIABLE} is set but empty; give it a value, or unset it")
    return token and token.strip()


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
