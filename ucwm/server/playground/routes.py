"""The page, and the routes that it calls."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse

from ucwm.server.bodies import RuleListing
from ucwm.server.encoding import encode, json_response
from ucwm.server.lanes import Lanes
from ucwm.server.playground import bodies, drafts, views
from ucwm.server.playground.desk import Desk
from ucwm.server.playground.worker import DraftWorker, Given
from ucwm.server.service import Service

STATIC = Path(__file__).with_name("static")


def playground_routes(
    service: Service, lanes: Lanes, listings: list[RuleListing], worker: DraftWorker | None
) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    one_at_a_time = CapacityLimiter(1)  # Drafts that wait must not take up threads.

    async def ask(job: Callable[[Desk, Given], dict[str, Any]], body: Given) -> Response:
        if worker is None:
            raise HTTPException(403, "drafts are off on this server; start it with --drafts")
        return json_response(encode(await to_thread.run_sync(worker.ask, job, body, limiter=one_at_a_time)))

    @cache
    def first_visit() -> bytes:
        if worker:
            worker.warm()  # Not sooner: a server that only programs call needs no worker.
        return encode(views.setup(service, listings) | {"drafts": worker is not None})

    @router.get("/")
    def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @router.get("/playground/setup")
    def setup() -> Response:
        return json_response(first_visit())

    @router.post("/playground/look")
    async def look(body: bodies.Look, request: Request) -> Response:
        return await (ask(Desk.look, body) if body.drafts else lanes.answer(request, views.look, body))

    @router.post("/playground/check")
    async def check(body: bodies.Drafted) -> Response:
        return await ask(Desk.check, body)

    @router.post("/playground/scaffold")
    def scaffold(rule: bodies.RuleName) -> bodies.Draft:
        return drafts.scaffold(rule)

    @router.post("/playground/download")
    def download(draft: bodies.Draft) -> Response:
        return Response(drafts.archive(draft, service), media_type="application/zip")

    return router
