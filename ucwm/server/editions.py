"""The rules as they were loaded once, with their workers. A request stays with the edition that it began on."""

import asyncio
import gc
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ucwm.server.lanes import Lanes
from ucwm.server.monitor import Metrics
from ucwm.server.playground.worker import DraftWorker
from ucwm.server.service import Service
from ucwm.server.settings import FINGERPRINT_HEADER, Capacity
from ucwm.workers import LimitError, Limits, holding

Recipe: TypeAlias = Callable[[], Service]
"""Links rules whose files have been read. It pickles."""

_DRAIN_SECONDS = 0.05
_LOADING_SECONDS = 300
_LOADING_MEGABYTES = 2048


class Edition:
    def __init__(self, service: Service, capacity: Capacity, metrics: Metrics, drafts: bool) -> None:
        """Starts no process."""
        self.service, self.listings = service, service.rules()
        self.lanes = Lanes(service, capacity, metrics)
        self.drafts = DraftWorker(service) if drafts else None
        self.fingerprint = service.engine.fingerprint
        self.requests = 0
        """How many are in flight."""

    def fingerprint_for(self, path: str) -> str:
        return self.lanes.fingerprints.get(path, self.fingerprint)

    def close(self) -> None:
        self.lanes.close()
        if self.drafts:
            self.drafts.close()


class Editions:
    """The one in force, and the earlier ones that still have requests. It is used only from the event loop."""

    def __init__(self, service: Service, capacity: Capacity, metrics: Metrics, drafts: bool) -> None:
        self._build = partial(Edition, capacity=capacity, metrics=metrics, drafts=drafts)
        self._megabytes = max(capacity.megabytes, _LOADING_MEGABYTES)
        self.current = self._build(service)
        self.error: str | None = None
        """Why the latest reload failed, if it did."""
        self._open = {self.current}
        self._retiring: set[asyncio.Task[None]] = set()
        for name in self.current.lanes.by_name:
            metrics.watch_lane(name, lambda name: [each.lanes.by_name[name] for each in self._open])

    async def replace(self, read: Callable[[], Recipe]) -> None:
        """Puts new rules in force, once their workers have answered. If it raises, the old ones go on."""
        fresh = leaving = await asyncio.to_thread(lambda: self._build(_safely(read(), self._megabytes)))
        self._open.add(fresh)
        try:
            await fresh.lanes.start(trial=True)
            self.current, leaving = fresh, self.current
        finally:
            task = asyncio.create_task(self._retire(leaving))
            self._retiring.add(task)
            task.add_done_callback(self._forget)

    def close(self) -> None:
        for edition in self._open:
            edition.close()

    async def _retire(self, edition: Edition) -> None:
        while edition.requests:
            await asyncio.sleep(_DRAIN_SECONDS)
        await asyncio.to_thread(edition.close)
        self._open.remove(edition)

    def _forget(self, task: asyncio.Task[None]) -> None:
        """Rules are frozen, so that the collector passes over them. Those that have gone must thaw."""
        self._retiring.remove(task)
        gc.unfreeze()
        gc.collect()
        gc.freeze()


def _safely(recipe: Recipe, megabytes: int) -> Service:
    """Cozo works out constants as it checks a rule, and a huge one ends the process. So a worker goes first."""
    with holding(recipe, limits=Limits(_LOADING_SECONDS, megabytes)) as pool:
        try:
            pool.call(_rehearse)
        except LimitError as error:
            raise LimitError(f"loading the rules {error}") from None
    return recipe()


def _rehearse(recipe: Recipe) -> None:
    recipe()


class Pinning:
    """Gives each request its edition, and each response that edition's fingerprint."""

    def __init__(self, app: ASGIApp, editions: Editions) -> None:
        self._app, self._editions = app, editions

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        edition = scope.setdefault("state", {})["edition"] = self._editions.current
        header = FINGERPRINT_HEADER.lower().encode(), edition.fingerprint_for(scope["path"]).encode()

        async def signing(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], header]
            await send(message)

        edition.requests += 1
        try:
            await self._app(scope, receive, signing)
        finally:
            edition.requests -= 1
            del scope["state"]["edition"]  # An idle connection keeps its last scope.


def edition_of(request: Request) -> Edition:
    edition: Edition = request.state.edition
    return edition
