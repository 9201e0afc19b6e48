"""Putting the server together."""

import mimetypes
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress

import anyio
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from ucwm._version import __version__
from ucwm.errors import WorkerError
from ucwm.server.api import api_routes
from ucwm.server.editions import Editions, Pinning
from ucwm.server.guard import Guard
from ucwm.server.monitor import Metrics, Monitor
from ucwm.server.playground.routes import STATIC, playground_routes
from ucwm.server.refusals import handle_errors
from ucwm.server.reloading import Reloader
from ucwm.server.service import Service
from ucwm.server.settings import Capacity


def create_app(
    service: Service,
    *,
    drafts: bool,
    host_names: Iterable[str] = (),
    capacity: Capacity | None = None,
    token: str | None = None,
    log: str = "errors",
    reloader: Reloader | None = None,
) -> FastAPI:
    metrics = Metrics()
    editions = Editions(service, capacity or Capacity(), metrics, drafts)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with suppress(WorkerError):  # /health will tell.
            await editions.current.lanes.start()
        async with anyio.create_task_group() as tasks:
            if reloader:
                tasks.start_soon(reloader.run, editions, metrics)
            yield
            tasks.cancel_scope.cancel()
        editions.close()

    app = FastAPI(
        title="ucwm",
        summary="Datalog rules for text, with a proof for every yes and a reason for every no.",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,  # FastAPI's two viewers load their scripts from the internet.
        redoc_url=None,
    )
    app.include_router(api_routes(editions, metrics))
    app.include_router(playground_routes())
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say text/plain.
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, names=host_names, token=token)
    app.add_middleware(Monitor, metrics=metrics, log=log)
    app.add_middleware(Pinning, editions=editions)
    handle_errors(app)
    return app
