"""What is refused before a body is read: other sites' requests, other media types, and oversized bodies."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ucwm.limits import MAX_BODY_BYTES
from ucwm.server.refusals import refusal

_POLICY = b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_RESPONSE_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),  # Or a browser would mix the modules of two releases.
]


class Guard:
    """`names` are the host names that the server answers to, besides `localhost` and IP addresses.

    Any other name may be one that a web page has pointed at this machine, to pass for the same origin.
    """

    def __init__(self, app: ASGIApp, names: Iterable[str]) -> None:
        self._app = app
        self._names = {"localhost", *map(_hostname, names)} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received)  # A body in chunks states no length.
            return message

        async def securing(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS]
            await send(message)

        app = self._app
        try:
            self._check(scope["method"], Headers(scope=scope))
        except HTTPException as error:
            app = refusal(error.status_code, error.detail)
        await app(scope, counting, securing)

    def _check(self, method: str, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        if (name := _hostname(host)) not in self._names and not _is_address(name):
            raise HTTPException(403, f"the Host {host!r} is not this server's; add it with --allow-host")
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, f"the Origin {origin!r} is another site")
        _check_size(int(headers.get("content-length", 0)))
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if method == "POST" and media_type != "application/json":
            raise HTTPException(415, "send JSON, with the header `Content-Type: application/json`")


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(413, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
