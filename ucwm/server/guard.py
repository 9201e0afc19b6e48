"""What is refused before a route sees it: other sites, strangers, other media types, and huge or stalled bodies."""

import asyncio
import base64
import hmac
import ipaddress
import time
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ucwm.limits import MAX_BODY_BYTES
from ucwm.server.connections import STALL_SECONDS
from ucwm.server.refusals import refusal

_SLOWEST_BYTES_A_SECOND = 1000
_POLICY = b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_RESPONSE_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),  # Or a browser would mix the modules of two releases.
]


class Guard:
    """`names` are the host names that the server answers to, besides `localhost` and IP addresses.

    Any other name may be one that a web page has pointed at this machine, to pass for the same origin.
    With a `token`, only `/health` is open to all.
    """

    def __init__(self, app: ASGIApp, names: Iterable[str], token: str | None) -> None:
        self._app, self._token = app, token
        self._names = {"localhost", *map(_hostname, names)} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def securing(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS]
            await send(message)

        app, headers = self._app, Headers(scope=scope)
        is_trusted = not self._token or hmac.compare_digest(_offered(headers), self._token.encode())
        scope.setdefault("state", {})["is_trusted"] = is_trusted
        try:
            self._check(scope["method"], scope["path"], headers, is_trusted)
        except HTTPException as error:
            app = refusal(error.status_code, error.detail, error.headers)
        await app(scope, _limited(receive), securing)

    def _check(self, method: str, path: str, headers: Headers, is_trusted: bool) -> None:
        host = headers.get("host", "").lower()
        if (name := _hostname(host)) not in self._names and not _is_address(name):
            raise HTTPException(403, f"the Host {host!r} is not this server's; add it with --allow-host")
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, f"the Origin {origin!r} is another site")
        if not is_trusted and path != "/health":
            # A browser asks its user for a password, and then sends it with each of the page's requests.
            scheme = "Basic" if path == "/" or path.startswith(("/playground/", "/static/")) else "Bearer"
            advice = (
                "send the server's token as `Authorization: Bearer TOKEN`, or as the password in a browser"
            )
            raise HTTPException(401, advice, {"WWW-Authenticate": f'{scheme} realm="ucwm"'})
        _check_size(int(headers.get("content-length", 0)))
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if method == "POST" and media_type != "application/json":
            raise HTTPException(415, "send JSON, with the header `Content-Type: application/json`")


def _offered(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").encode("latin-1").partition(b" ")
    try:
        if scheme.lower() == b"basic":
            return base64.b64decode(value).partition(b":")[2]
    except ValueError:
        return b""
    return value.strip() if scheme.lower() == b"bearer" else b""


def _limited(receive: Receive) -> Receive:
    """A body must keep coming, and must end."""
    start, received, is_whole = time.monotonic(), 0, False

    async def limited() -> Message:
        nonlocal received, is_whole
        if is_whole:  # All that can come now is the news that the client has gone.
            return await receive()
        earned = received / _SLOWEST_BYTES_A_SECOND - (time.monotonic() - start)
        try:
            async with asyncio.timeout(STALL_SECONDS + min(earned, 0)):
                message = await receive()
        except TimeoutError:
            raise HTTPException(
                408, "the body stopped, or came too slowly", {"Connection": "close"}
            ) from None
        received += len(message.get("body", b""))
        is_whole = not message.get("more_body")
        _check_size(received)  # A body in chunks states no length.
        return message

    return limited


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
