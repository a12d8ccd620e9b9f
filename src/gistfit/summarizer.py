"""The Python interface."""

from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Unpack

from gistfit import forking
from gistfit.engines.base import Engine
from gistfit.engines.loading import check_model, check_option, engine_key, engine_spec, load_engine
from gistfit.errors import FitError, InputError, OptionError
from gistfit.limits import sms
from gistfit.limits.budget import Budget
from gistfit.limits.counting import Count, count_finished
from gistfit.limits.units import SMS
from gistfit.options import Keywords, Messages, Options, Style, whole_number
from gistfit.parallel import map_in_order
from gistfit.pipeline.budgets import choose_budget, chosen_unit, unchecked_budget
from gistfit.result import Result
from gistfit.text.size import check_text

if TYPE_CHECKING:
    from gistfit.pipeline.formed import FormedPipeline

LONGEST_LADDER = 2000
# A responsive search ad takes from three headlines to fifteen.
USUAL_VARIANTS, MOST_VARIANTS = 3, 15


class Summarizer:
    """Holds default options and loaded models. It is safe to share, to fork and to pickle.

    Every method takes the options in `gistfit.options.Keywords`, over the defaults given here.
    A model loads once, when a text first needs it.
    """

    def __init__(self, **defaults: Unpack[Keywords]) -> None:
        self._defaults = Options().updated(defaults)
        self._engines: dict[Hashable, Engine] = {}
        self._lock = forking.Lock()
        self._options(defaults)

    def __getstate__(self) -> Options:
        return self._defaults

    def __setstate__(self, defaults: Options) -> None:
        """A pool sends a copy with each task, so the copies in a process share their models."""
        self._defaults, self._engines, self._lock = defaults, _shared._engines, _shared._lock

    @forking.delays_fork()
    def load(self, **options: Unpack[Keywords]) -> None:
        """Load the model now instead of at the first text that needs it."""
        engine = self._engine(self._options(options))
        getattr(engine, "prepare", lambda: None)()  # Some parts load only when they are asked for.

    def check(self, max: int | None = None, **options: Unpack[Keywords]) -> None:
        """Raise now any error that this limit and these options would give with every text."""
        choose_budget(max, self._options(options))

    def summarize(
        self, text: str | Messages, max: int | None = None, **options: Unpack[Keywords]
    ) -> Result:
        """Shorten `text` to at most `max` characters or other units, or to fit a destination.

        In place of a string, it takes a list of chat messages, each with a `role` and a `content`.
        """
        return self._summarize(text, max, self._options(options))

    def many(
        self,
        texts: Iterable[str | Messages],
        max: int | Iterable[int] | None = None,
        *,
        threads: int | None = None,
        **options: Unpack[Keywords],
    ) -> Iterator[Result]:
        """Shorten each text, lazily, in order and on every core. `max` may hold one limit a text.

        Each result is the one that `summarize` gives, and so is each error.
        """
        chosen = self._options(options)
        if isinstance(texts, str):
            raise InputError("many takes an iterable of texts; for one text, use summarize")
        if threads is not None:
            whole_number("threads", threads)
        jobs: Iterable[tuple[str | Messages, object]]
        if isinstance(max, Iterable) and not isinstance(max, str):
            jobs = _paired(texts, max)
        else:
            choose_budget(max, chosen)
            jobs = ((text, max) for text in texts)
        return map_in_order(lambda job: self._summarize(*job, chosen), jobs, threads)

    @forking.delays_fork()
    def count(self, text: str, max: int | None = None, **options: Unpack[Keywords]) -> Count:
        """Measure `text` as it is, between any affixes. It needs no limit, and loads no model."""
        check_text(text)
        chosen = self._defaults.updated(options)
        sent = chosen.prefix + text + chosen.suffix
        if max is None and chosen.destination is None:
            unit = chosen_unit(chosen)
            notes = (sms.describe(sent),) if unit is SMS else ()
            return Count(unit.measure(sent), None, unit.name, fits=True, notes=notes)
        budget = unchecked_budget(max, chosen)
        return count_finished(budget.lay_out(sent), budget)

    @forking.delays_fork()
    def ladder(
        self,
        text: str,
        max: int | None = None,
        *,
        repeats: bool = False,
        **options: Unpack[Keywords],
    ) -> list[Result]:
        """Every distinct summary up to `max`, shortest first, from one pass of the model.

        Each rung's `limit` is the smallest that gives it. Cuts and empty results are left out,
        and so are rungs under `min`. With `strict`, a ladder with no rung is an error.

        A larger limit can bring an earlier summary back. With `repeats` that is a rung too, and
        the order is by limit, so the last rung at or under any limit is that limit's summary.
        """
        chosen = self._options(options)
        largest = choose_budget(max, chosen)
        if largest.limit > LONGEST_LADDER:
            raise OptionError(f"a ladder goes up to {LONGEST_LADDER}, not {largest.limit}")
        if not (spec := engine_spec(chosen)).has_ladder:
            cause = "every length needs its own run"
            raise OptionError(f"the {spec.name} engine has no ladder: {cause}")
        rungs = self._pipeline(text, largest, chosen).ladder()
        if chosen.strict and not rungs:
            raise FitError(f"no finished text fits in {largest}")
        if repeats:
            return rungs
        firsts = {rung.text: rung for rung in reversed(rungs)}
        return sorted(firsts.values(), key=lambda rung: (rung.length, rung.limit))

    @forking.delays_fork()
    def variants(
        self,
        text: str,
        max: int | None = None,
        count: int = USUAL_VARIANTS,
        **options: Unpack[Keywords],
    ) -> list[Result]:
        """Up to `count` lines that say different things, from one pass of the model.

        The first is what `summarize` gives. Doubtful lines are left out, so there may be fewer.
        """
        chosen = self._options(options)
        check_variants(count)
        budget = choose_budget(max, chosen)
        return self._pipeline(text, budget, chosen).variants(budget, count)

    @forking.delays_fork()
    def thread(
        self, text: str, max: int | None = None, **options: Unpack[Keywords]
    ) -> list[Result]:
        """Split `text` into numbered posts that each fit. It drops no word, and loads no model."""
        from gistfit.pipeline.threads import split_thread

        chosen = self._defaults.updated(options)
        return split_thread(text, choose_budget(max, chosen), chosen)

    @forking.delays_fork()
    def _summarize(self, text: str | Messages, limit: object, options: Options) -> Result:
        budget = choose_budget(limit, options)
        return self._pipeline(text, budget, options).shorten(budget)

    def _pipeline(self, text: str | Messages, budget: Budget, options: Options) -> "FormedPipeline":
        # It is half of the package's import, and counting or `--help` never needs it.
        from gistfit.pipeline.formed import FormedPipeline

        return FormedPipeline(text, budget, options, self._engine)

    @forking.delays_fork()
    def _options(self, keywords: Keywords) -> Options:
        options = self._defaults.updated(keywords)
        if engine_key(options) not in self._engines:
            check_model(options)
        if options.weight is not None:
            check_option("weight", [engine_spec(options)])
        if options.instructions:
            check_option("instructions", [engine_spec(options)])
        return options

    def _engine(self, options: Options) -> Engine:
        key = engine_key(options)
        if key not in self._engines:
            if options.device == "cuda" and engine_spec(options).is_endpoint:
                self._engine(Options(device="cuda"))  # Its only model here is the one behind it.
            with self._lock:
                if key not in self._engines:
                    self._engines[key] = load_engine(options, self._compress)
        return self._engines[key]

    def _compress(self, text: str, budget: Budget, style: Style) -> Result:
        from gistfit.pipeline.steps import Pipeline

        return Pipeline(text, budget, Options(style=style, markup="none"), self._engine).trim()


def check_variants(count: object) -> None:
    if whole_number("the number of variants", count) > MOST_VARIANTS:
        raise OptionError(f"the number of variants is {MOST_VARIANTS} at most, not {count}")


def _paired(
    texts: Iterable[str | Messages], limits: Iterable[int]
) -> Iterator[tuple[str | Messages, int]]:
    try:
        yield from zip(texts, limits, strict=True)
    except ValueError as error:
        if not str(error).startswith("zip()"):
            raise
        raise OptionError("max must hold exactly one limit for each text") from error


_shared = Summarizer()


def summarize(text: str | Messages, max: int | None = None, **options: Unpack[Keywords]) -> Result:
    """Shorten `text` to at most `max` characters. See `gistfit.options.Keywords` for the rest."""
    return _shared.summarize(text, max, **options)


def count(text: str, max: int | None = None, **options: Unpack[Keywords]) -> Count:
    """Measure `text` in a unit or as a destination does. See `Summarizer.count`."""
    return _shared.count(text, max, **options)


def thread(text: str, max: int | None = None, **options: Unpack[Keywords]) -> list[Result]:
    """Split `text` into numbered posts that each fit. See `Summarizer.thread`."""
    return _shared.thread(text, max, **options)


def ladder(
    text: str, max: int | None = None, *, repeats: bool = False, **options: Unpack[Keywords]
) -> list[Result]:
    """Every distinct summary up to `max`, shortest first. See `Summarizer.ladder`."""
    return _shared.ladder(text, max, repeats=repeats, **options)


def variants(
    text: str, max: int | None = None, count: int = USUAL_VARIANTS, **options: Unpack[Keywords]
) -> list[Result]:
    """Up to `count` lines that say different things. See `Summarizer.variants`."""
    return _shared.variants(text, max, count, **options)
