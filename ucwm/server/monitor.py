"""Metrics and the log. Neither holds a user's text, unless the log is asked to."""

import asyncio
import json
import sys
import time
import traceback
from datetime import UTC, datetime
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ucwm.server.refusals import TRY_AGAIN, refusal

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ours: dict[str, Any] = {"namespace": "ucwm", "registry": self.registry}
        self.requests = Counter("requests", "Requests that have ended.", ["route", "status"], **ours)
        self.seconds = Histogram("request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, **ours)
        self.failures = Counter("rule_failures", "Requests that a rule failed.", ["rule"], **ours)
        self.waiting = Gauge("waiting_requests", "Requests in the queue.", ["lane"], **ours)
        self.busy = Gauge("busy_workers", "Workers that are running rules.", ["lane"], **ours)
        self.batches = Histogram("batch_requests", "Requests run as one.", buckets=(1, 4, 16, 64), **ours)


class Monitor:
    """`log` is one of `settings.LOG_LEVELS`. Each line of the log is a JSON object, on standard error."""

    def __init__(self, app: ASGIApp, metrics: Metrics, log: str) -> None:
        self._app, self._metrics, self._log = app, metrics, log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, body, with_texts = time.perf_counter(), bytearray(), self._log == "texts"
        entry: dict[str, Any] = {}

        async def keeping() -> Message:
            message = await receive()
            body.extend(message.get("body", b""))
            return message

        async def noting(message: Message) -> None:
            entry.setdefault("status", message.get("status"))
            await send(message)

        last_word = None
        try:
            await self._app(scope, keeping if with_texts else receive, noting)
        except asyncio.CancelledError:  # uvicorn has waited long enough for this request.
            last_word = refusal(503, "the server is stopping", TRY_AGAIN)
        except Exception as error:  # uvicorn would log its message, which may quote the request.
            entry["error"] = repr(error) if with_texts else type(error).__name__
            entry["traceback"] = traceback.format_tb(error.__traceback__)
            last_word = refusal(500, f"the server failed with {type(error).__name__}")
        if last_word and "status" not in entry:
            await last_word(scope, receive, noting)
        if body:
            entry["body"] = body.decode(errors="replace")
        self._record(scope, time.perf_counter() - start, entry)

    def _record(self, scope: Scope, seconds: float, entry: dict[str, Any]) -> None:
        route = getattr(scope.get("route"), "path", "other")  # Never the path that was typed.
        self._metrics.requests.labels(route, entry["status"]).inc()
        self._metrics.seconds.labels(route).observe(seconds)
        if rule := scope.get("state", {}).get("rule"):
            self._metrics.failures.labels(rule).inc()
            entry["rule"] = rule
        if self._log != "errors" or entry["status"] >= 500:
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            line = json.dumps({"time": now, "route": route, "seconds": round(seconds, 4), **entry})
            print(line, file=sys.stderr)
