"""Putting the server together."""

import mimetypes
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from ucwm._version import __version__
from ucwm.server.api import api_routes
from ucwm.server.guard import Guard
from ucwm.server.lanes import Lanes
from ucwm.server.monitor import Metrics, Monitor
from ucwm.server.playground.routes import STATIC, playground_routes
from ucwm.server.playground.worker import DraftWorker
from ucwm.server.refusals import handle_errors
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
) -> FastAPI:
    metrics = Metrics()
    lanes, listings = Lanes(service, capacity or Capacity(), metrics), service.rules()
    worker = DraftWorker(service) if drafts else None

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        await lanes.start()
        yield
        lanes.close()
        if worker:
            worker.close()

    app = FastAPI(
        title="ucwm",
        summary="Datalog rules for text, with a proof for every yes and a reason for every no.",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,  # FastAPI's two viewers load their scripts from the internet.
        redoc_url=None,
    )
    app.include_router(api_routes(service, lanes, listings, metrics))
    app.include_router(playground_routes(service, lanes, listings, worker))
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say text/plain.
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, names=host_names, token=token)
    app.add_middleware(Monitor, metrics=metrics, log=log)
    handle_errors(app)
    return app
