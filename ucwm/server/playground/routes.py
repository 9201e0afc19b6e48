"""The page, and the routes that it calls."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse

from ucwm.server.bodies import RuleListing
from ucwm.server.encoding import encode, json_response
from ucwm.server.lanes import Lanes
from ucwm.server.playground import bodies, catalogue, drafts, views
from ucwm.server.playground.download import folder, zipped
from ucwm.server.playground.worker import DraftWorker, Given
from ucwm.server.service import Service

STATIC = Path(__file__).with_name("static")

Answer = TypeVar("Answer")


def playground_routes(
    service: Service, lanes: Lanes, listings: list[RuleListing], worker: DraftWorker | None
) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    one_at_a_time = CapacityLimiter(1)  # Drafts that wait must not take up threads.

    async def ask(job: Callable[[DraftWorker, Given], Answer], body: Given) -> Answer:
        if worker is None:
            raise HTTPException(403, "drafts are off on this server; start it with --drafts")
        return await to_thread.run_sync(job, worker, body, limiter=one_at_a_time)

    @cache
    def first_visit() -> bytes:
        if worker:
            worker.warm()  # Not sooner: a server that only programs call needs no worker.
        return encode(catalogue.setup(service, listings) | {"drafts": worker is not None})

    @router.get("/")
    def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @router.get("/playground/setup")
    def setup() -> Response:
        return json_response(first_visit())

    @router.post("/playground/classes")
    def classes(rule: bodies.RuleName) -> Response:
        return json_response(encode(catalogue.classes(service, rule)))

    @router.post("/playground/look")
    async def look(body: bodies.Look, request: Request) -> Response:
        if not body.drafts:
            return await lanes.answer(request, views.look, body)
        return json_response(encode(await ask(DraftWorker.look, body)))

    @router.post("/playground/changes")
    async def changes(body: bodies.Look, request: Request) -> Response:
        if not body.drafts:
            return await lanes.answer(request, views.changes, body)
        return json_response(encode(await ask(DraftWorker.changes, body)))

    @router.post("/playground/check")
    async def check(body: bodies.Drafted) -> Response:
        return json_response(encode(await ask(DraftWorker.check, body)))

    @router.post("/playground/scaffold")
    def scaffold(rule: bodies.RuleName) -> bodies.Draft:
        return drafts.scaffold(rule)

    @router.post("/playground/download")
    async def download(body: bodies.Drafted) -> Response:
        if body.drafts and worker:
            files = await ask(DraftWorker.folder, body)
        else:  # With drafts off, the page sends a rule as the server has it.
            files = await to_thread.run_sync(folder, catalogue.linker_of(service), body.selected)
            files |= drafts.files_of(body.draft, service) if body.draft else {}
        return Response(zipped(files), media_type="application/zip")

    return router
