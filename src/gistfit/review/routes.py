"""The review page, and the routes that it calls. They are the page's own, and no public API."""

import json
from asyncio import to_thread
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import StreamingResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from gistfit.engines.table import DEFAULT_ENGINE
from gistfit.errors import InputError
from gistfit.files.tables.base import Reading
from gistfit.review import judging
from gistfit.review.alternatives import alternatives
from gistfit.review.choices import Choices
from gistfit.review.requests import Edit, HowToRead, Line, Lines, Named, Order, Part, Upload
from gistfit.review.review import Review
from gistfit.review.running import Run, long_lane
from gistfit.review.shelf import Shelf
from gistfit.server.app import page_of
from gistfit.server.lanes import Lanes
from gistfit.server.responses import Json
from gistfit.server.settings import Settings

_PAGE = Path(__file__).with_name("page")
_PART_OVERHEAD = 64  # Bytes of JSON around a part of an upload.
_BLOCK = 1 << 20


def mount(shelf: Shelf | None, app: FastAPI, settings: Settings, lanes: Lanes) -> None:
    """Add reviews to a server. With no shelf, the page says why there are none."""

    async def check_caller(request: Request) -> None:
        if shelf is None:
            raise HTTPException(403, "a server that others can reach needs a key to take tables")
        if _is_from_another_site(request):
            raise HTTPException(403, "a review is open only to this server's own page")

    async def page() -> Response:
        return page_of(_PAGE / "index.html")

    router = APIRouter(prefix="/v1/reviews", dependencies=[Depends(check_caller)])
    if shelf is None:
        router.api_route("/{rest:path}", methods=["GET", "POST"])(page)
    else:
        Reviews(shelf, settings, lanes).add_to(router)
    app.include_router(router, include_in_schema=False)
    app.get("/review", include_in_schema=False)(page)
    app.mount("/review-page", StaticFiles(directory=_PAGE))


def _is_from_another_site(request: Request) -> bool:
    """It holds even for a site that the operator lets call the rest of the API."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("host")


class Reviews:
    def __init__(self, shelf: Shelf, settings: Settings, lanes: Lanes) -> None:
        self._shelf, self._settings, self._lanes = shelf, settings, lanes
        self._runs: dict[Review, Run] = {}

    def add_to(self, router: APIRouter) -> None:
        router.post("/uploads")(self.begin_upload)
        router.post("/uploads/{id}")(self.add_part)
        router.post("/uploads/{id}/finish")(self.finish_upload)
        router.get("/{id}")(self.status)
        for route in (
            *(self.read, self.choose, self.drop, self.order, self.lines, self.source),
            *(self.alternatives, self.edit, self.save, self.download, self.discard),
        ):
            router.post(f"/{{id}}/{route.__name__}")(route)

    async def begin_upload(self, body: Upload) -> Json:
        """A table comes in parts, each within the server's limit on a request."""
        id = await _in_thread(self._shelf.begin_upload, body.size)
        return Json({"id": id, "part": max(1, (self._settings.max_body - _PART_OVERHEAD) // 4) * 3})

    async def add_part(self, id: str, body: Part) -> Json:
        await _in_thread(self._shelf.add_part, id, body.offset, body.data)
        return Json({})

    async def finish_upload(self, id: str, body: Named) -> Json:
        review = await _in_thread(self._shelf.finish_upload, id, body.name)
        return Json({"id": review.folder.name})

    async def status(self, id: str) -> Json:
        """The table, its columns and the progress. Asking for it resumes unfinished work."""
        review, run = await self._find(id)
        run.resume()
        return Json(await _in_thread(_status_of, review) | {"error": run.error})

    async def read(self, id: str, body: HowToRead) -> Json:
        review, run = await self._find(id)
        table = review.files.table if review.files else None
        async with run.stopped():
            await _in_thread(review.read, Reading(**body.model_dump()), table)
        return await self.status(id)

    async def choose(self, id: str, body: Choices) -> Json:
        review, run = await self._find(id)
        async with run.stopped():
            name = await _in_thread(review.choose, body)
        run.resume()
        return Json({"name": name})

    async def drop(self, id: str, body: Named) -> Json:
        review, run = await self._find(id)
        async with run.stopped():
            await _in_thread(review.drop, body.name)
        return await self.status(id)

    async def order(self, id: str, body: Order) -> Json:
        review, _ = await self._find(id)
        return Json(await to_thread(review.store.order, body.name, body.filter, body.search))

    async def lines(self, id: str, body: Lines) -> Json:
        review, _ = await self._find(id)
        return Json(await to_thread(review.store.lines, body.name, body.numbers))

    async def source(self, id: str, body: Line, request: Request) -> Json:
        """A row's line, with its source as plain text and its measure."""
        review, _ = await self._find(id)
        row = await to_thread(review.store.source, body.name, body.number)
        lane = self._lanes.choose(DEFAULT_ENGINE, [row["source"]])
        job = partial(
            judging.plain, row["source"], json.loads(row["options"]).get("markup", "auto")
        )
        (plain,) = await lane.run([job], request.state.is_gone)
        count = await to_thread(review.choices(body.name).count, row["line"])
        return Json(row | {"source": plain, "count": count})

    async def alternatives(self, id: str, body: Line, request: Request) -> Json:
        review, _ = await self._find(id)
        choices = review.choices(body.name)
        row = await to_thread(review.store.source, body.name, body.number)
        options = choices.options() | json.loads(row["options"]) | review.engine(choices)
        job = partial(alternatives, row["source"], choices.max, options)
        lane = long_lane(self._lanes, choices.engine)
        return Json((await lane.run([job], request.state.is_gone))[0])

    async def edit(self, id: str, body: Edit) -> Json:
        review, run = await self._find(id)
        async with run.turn:
            if body.version != review.facts["version"] or body.name not in review.facts["choices"]:
                label = body.label or f"Row {body.number}"  # Another row may have that number.
                await to_thread(review.store.add_stray, body.name, label, body.text)
                return Json({})
            row = await to_thread(review.edit, body.name, body.number, body.text, body.is_accepted)
            count = await to_thread(review.choices(body.name).count, row["line"])
        return Json(row | {"count": count})

    async def save(self, id: str) -> Json:
        review, run = await self._find(id)
        async with run.turn:
            await _in_thread(review.save)
        return await self.status(id)

    async def download(self, id: str) -> Response:
        """The table is written whole before its first byte is sent."""
        review, run = await self._find(id)
        file = TemporaryFile(dir=review.folder)  # noqa: SIM115
        try:
            async with run.turn:
                await _in_thread(review.write, file)
                if review.files is None:
                    await to_thread(review.store.mark_saved)
        except BaseException:
            file.close()
            raise

        async def blocks() -> AsyncIterator[bytes]:
            with file:
                file.seek(0)
                while block := file.read(_BLOCK):
                    yield block

        size = {"Content-Length": str(file.tell())}
        return StreamingResponse(blocks(), headers=size, media_type="application/octet-stream")

    async def discard(self, id: str) -> Json:
        review, run = await self._find(id)
        async with run.stopped():
            await _in_thread(self._shelf.discard, review)
            del self._runs[review]
        return Json({})

    async def _find(self, id: str) -> tuple[Review, Run]:
        review = await to_thread(self._shelf.find, id)
        if review not in self._runs:
            self._runs[review] = Run(review, self._lanes, self._settings.workers)
        return review, self._runs[review]


def _status_of(review: Review) -> dict[str, Any]:
    facts = review.facts
    return {
        "name": facts["name"],
        "version": facts["version"],
        "output": review.files and review.files.output.name,
        "has_changed": review.has_changed(),
        "reading": Reading(*facts["reading"])._asdict(),
        "columns": facts["columns"],
        "reviewed": [
            {"choices": choices, "counts": review.store.counts(name)}
            for name, choices in facts["choices"].items()
        ],
        "strays": review.store.strays(),
    }


async def _in_thread(work: Any, *arguments: object) -> Any:
    """The outcome of work on files. A full disk or a locked file is the user's to mend."""
    try:
        return await to_thread(work, *arguments)
    except OSError as error:
        where = f"{Path(error.filename).name}: " if error.filename else ""
        raise InputError(f"{where}{error.strerror or error}; your edits are kept") from None
