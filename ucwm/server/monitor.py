"""Metrics and the log. Neither holds a user's text, unless the log is asked to."""

import asyncio
import json
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ucwm.jobs.job import OTHER, Metric
from ucwm.server.refusals import TRY_AGAIN, refusal

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_MAX_SERIES = 2000
"""Of one metric. A table can hold more labels than Prometheus should keep."""


class AnswerCounts(Collector):
    """What the jobs count. It is some twenty additions a request, so they go in a plain dict."""

    def __init__(self) -> None:
        self._counts: defaultdict[Metric, dict[tuple[str, ...], int]] = defaultdict(dict)

    def add(self, route: str, counts: Iterable[tuple[Metric, tuple[str, ...]]]) -> None:
        for metric, labels in counts:
            series, key = self._counts[metric], (route, *labels)
            if key not in series and len(series) >= _MAX_SERIES:
                key = (*key[:-1], OTHER)
            series[key] = series.get(key, 0) + 1

    def collect(self) -> Iterator[CounterMetricFamily]:
        for metric, series in self._counts.items():
            family = CounterMetricFamily(
                f"ucwm_{metric.name}", metric.meaning, labels=("route", *metric.labels)
            )
            for labels, count in series.items():
                family.add_metric(labels, count)
            yield family


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ours: dict[str, Any] = {"namespace": "ucwm", "registry": self.registry}
        self.requests = Counter("requests", "Requests that have ended.", ["route", "status"], **ours)
        self.seconds = Histogram("request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, **ours)
        self.failures = Counter("rule_failures", "Requests that a rule failed.", ["rule"], **ours)
        self._waiting = Gauge("waiting_requests", "Requests in the queue.", ["lane"], **ours)
        self._busy = Gauge("busy_workers", "Workers that are running rules.", ["lane"], **ours)
        self.batches = Histogram("batch_requests", "Requests run as one.", buckets=(1, 4, 16, 64), **ours)
        self.reloads = Counter("reloads", "Times that the rules were read again.", ["outcome"], **ours)
        self.answers = AnswerCounts()
        self.registry.register(self.answers)

    def watch_lane(self, name: str, lanes: Callable[[str], Iterable[Any]]) -> None:
        """During a reload, there is more than one lane of a name."""
        self._waiting.labels(name).set_function(lambda: sum(lane.waiting for lane in lanes(name)))
        self._busy.labels(name).set_function(lambda: sum(lane.busy for lane in lanes(name)))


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
            log_line(route=route, seconds=round(seconds, 4), **entry)


def log_line(**entry: Any) -> None:
    print(
        json.dumps({"time": datetime.now(UTC).isoformat(timespec="milliseconds"), **entry}), file=sys.stderr
    )
