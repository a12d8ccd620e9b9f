"""The API. A route chooses a lane and a job, and the workers do the rest."""

from collections.abc import Callable
from functools import partial
from itertools import chain

from fastapi import APIRouter, Depends, Request
from fastapi.security import HTTPBearer

import gistfit
from gistfit.engines.loading import engine_spec
from gistfit.engines.table import DEFAULT_ENGINE, ENGINES
from gistfit.errors import GistfitError, InputError, OptionError
from gistfit.options import Keywords, Options
from gistfit.pipeline.budgets import choose_budget
from gistfit.server import jobs, plain_cut, selections
from gistfit.server.faults import TooLargeError
from gistfit.server.lanes import Lane, Lanes, shares
from gistfit.server.metrics import Metrics
from gistfit.server.responses import Json
from gistfit.server.schemas import (
    CountRequest,
    Failure,
    LadderRequest,
    OfferedEngine,
    PhrasesRequest,
    SummarizeRequest,
    ThreadRequest,
    VariantsRequest,
)
from gistfit.server.settings import SLOW_ENGINES, Settings

_CAUSES: dict[int | str, str] = {
    400: "The body is not UTF-8.",
    401: "The API key is missing or wrong.",
    413: "The body or the list is past its limit.",
    415: "The body is not marked as JSON.",
    422: "A field is wrong, or the text cannot be fitted as asked.",
    429: "The queue is full.",
    "default": "The host's name is wrong, or a worker or an endpoint failed.",
}
_FAILURES = {status: {"model": Failure, "description": cause} for status, cause in _CAUSES.items()}
_JSON_KINDS = {type(None): "null", bool: "a boolean", list: "a list", dict: "an object"}


class Api:
    def __init__(self, settings: Settings, lanes: Lanes, metrics: Metrics) -> None:
        self._settings, self._lanes, self._metrics = settings, lanes, metrics

    def router(self) -> APIRouter:
        # `Guard` checks the key before the body is read; this only puts it in the schema.
        keyed = [Depends(HTTPBearer(auto_error=False))] if self._settings.api_key else []
        router = APIRouter(prefix="/v1", dependencies=keyed, responses=_FAILURES)
        summaries = gistfit.Result | list[gistfit.Result | Failure]
        router.post("/summarize", response_model=summaries)(self.summarize)
        router.post("/variants", response_model=list[gistfit.Result])(self.variants)
        router.post("/ladder", response_model=list[gistfit.Result])(self.ladder)
        router.post("/thread", response_model=list[gistfit.Result])(self.thread)
        router.post("/count", response_model=gistfit.Count)(self.count)
        router.post("/plain-cut", include_in_schema=False)(self.plain_cut)
        router.post("/phrases", include_in_schema=False)(self.phrases)
        router.get("/destinations", response_model=list[gistfit.Destination])(self.destinations)
        router.get("/engines", response_model=list[OfferedEngine])(self.engines)
        return router

    async def summarize(self, body: SummarizeRequest, request: Request) -> Json:
        """Shorten one text, or a list. In a list, a text that fails gives an error in its place."""
        if body.messages:
            return await self._chat(body, request)
        items = [body.text] if isinstance(body.text, str) else body.text
        if len(items) > (most := self._settings.max_texts):
            raise TooLargeError(f"the list has {len(items):,} texts, over the maximum of {most:,}")
        texts = [item for item in items if isinstance(item, str)]
        limits = _limits(body, len(items))
        engine, options = self._choose(body, limits if isinstance(body.max, list) else [body.max])
        left = (n for item, n in zip(items, limits, strict=True) if isinstance(item, str))
        runs = [[(text, next(left)) for text in run] for run in shares(engine, texts)]
        work = [partial(jobs.summarize, run, options) for run in runs]
        lane = self._lanes.choose(engine, texts)
        done = chain.from_iterable(await lane.run(work, request.state.is_gone))
        outcomes = [next(done) if isinstance(item, str) else _no_text(item) for item in items]
        for outcome in outcomes:
            self._tally(engine, outcome)
        if isinstance(body.text, list):
            return Json([Failure(str(o)) if isinstance(o, GistfitError) else o for o in outcomes])
        if isinstance(outcomes[0], GistfitError):
            raise outcomes[0]
        return Json(outcomes[0])

    async def variants(self, body: VariantsRequest, request: Request) -> Json:
        """Up to `count` lines that say different things. The first is the summary."""
        engine, options = self._choose(body, [body.max])
        job = partial(jobs.variants, body.text, body.max, body.count, options)
        return await _answer(self._lanes.choose(engine, [body.text]), job, request)

    async def _chat(self, body: SummarizeRequest, request: Request) -> Json:
        limits = _limits(body, 1)
        engine, options = self._choose(body, limits)
        job = partial(jobs.summarize, [(body.messages or [], limits[0])], options)
        lane = self._lanes.choose(engine, [str(body.messages)])
        ((outcome,),) = await lane.run([job], request.state.is_gone)
        self._tally(engine, outcome)
        if isinstance(outcome, GistfitError):
            raise outcome
        return Json(outcome)

    def _tally(self, engine: str, outcome: gistfit.Result | GistfitError) -> None:
        how = "failed" if isinstance(outcome, GistfitError) else outcome.how
        self._metrics.texts.labels(engine, how).inc()

    async def thread(self, body: ThreadRequest, request: Request) -> Json:
        """Split a text into numbered posts that each fit, and drop nothing."""
        job = partial(gistfit.thread, body.text, body.max, **body.options())
        return await _answer(self._lanes.choose(DEFAULT_ENGINE, [body.text]), job, request)

    async def ladder(self, body: LadderRequest, request: Request) -> Json:
        """Every distinct summary up to the limit, shortest first."""
        engine, options = self._choose(body, [body.max])
        if not ENGINES[engine].has_ladder:
            raise OptionError(f"the {engine} engine has no ladder")
        job = partial(jobs.ladder, body.text, body.max, body.repeats, options)
        return await _answer(self._lanes.by_name["long"], job, request)

    async def count(self, body: CountRequest, request: Request) -> Json:
        """Measure a text as a unit or a destination does, and say whether it fits."""
        job = partial(gistfit.count, body.text, body.max, **body.options())
        return await _answer(self._lanes.choose(DEFAULT_ENGINE, [body.text]), job, request)

    async def plain_cut(self, body: CountRequest, request: Request) -> Json:
        job = partial(plain_cut.steps, body.text, body.max, body.options())
        return await _answer(self._lanes.by_name["long"], job, request)

    async def phrases(self, body: PhrasesRequest, request: Request) -> Json:
        job = partial(selections.phrases, body.text, body.spans)
        return await _answer(self._lanes.choose(DEFAULT_ENGINE, [body.text]), job, request)

    async def destinations(self) -> Json:
        """The values of `for`."""
        return Json(list(gistfit.DESTINATIONS.values()))

    async def engines(self) -> Json:
        """The values of `engine` on this server."""
        names = sorted(self._settings.offered, key=lambda name: name in SLOW_ENGINES)
        return Json([OfferedEngine(name, name in SLOW_ENGINES) for name in names])

    def _choose(
        self, body: LadderRequest | SummarizeRequest | VariantsRequest, limits: list[int | None]
    ) -> tuple[str, Keywords]:
        """The engine's name and all its options. A wrong request is refused before it queues."""
        chosen = Options(**(options := body.options()))
        for limit in dict.fromkeys(limits):
            choose_budget(limit, chosen)
        engine, offered = engine_spec(chosen).name, self._settings.offered
        if engine not in offered:
            names = ", ".join(offered)
            raise OptionError(f"this server has {names}; for more, start it with --engine {engine}")
        return engine, options | offered[engine]


def _limits(body: SummarizeRequest, count: int) -> list[int | None]:
    """Return a limit for each of the request's texts."""
    if not isinstance(body.max, list):
        return [body.max] * count
    if isinstance(body.text, str):
        raise OptionError("max may be a list only if text is one")
    if len(body.max) != count:
        raise OptionError(f"max has a length of {len(body.max):,}, and text of {count:,}")
    return body.max


def _no_text(item: object) -> InputError:
    return InputError(f"the text must be a string, not {_JSON_KINDS.get(type(item), 'a number')}")


async def _answer(lane: Lane, job: Callable[[], object], request: Request) -> Json:
    (output,) = await lane.run([job], request.state.is_gone)
    return Json(output)
