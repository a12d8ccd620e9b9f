"""Timing a feature through its interfaces, and checking that each run did its work."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

from onnxruntime import InferenceSession
from samples import SPANISH

import gistfit
from by_feature.features import FEATURES, Case, Feature
from by_feature.interfaces import Batch, Command, Http, Library, Lines, Mcp
from gistfit.subtitles.rules import Rules

INTERFACES = ("library", "command", "batch", "http", "mcp")
GROWTH = 10
_STAYING = ("library", "http", "mcp")  # These keep their models from one run to the next.
_FIRST = Feature("summarize", lambda seed, size: [SPANISH], {"max": 60})


class Cell(NamedTuple):
    """CPU seconds: for each input, and in the graphs for the large one.

    Work that runs no graph has a stand-in: the encoder's time for as many words of sentences.
    """

    feature: str
    interface: str
    small: float
    large: float
    encoder: float
    is_stand_in: bool

    @property
    def growth(self) -> float:
        return self.large / self.small

    @property
    def over_encoder(self) -> float:
        return self.large / self.encoder


class Bench:
    def __init__(self, stack: ExitStack, interfaces: Collection[str], scale: int) -> None:
        self._folder, self._scale = Path(stack.enter_context(TemporaryDirectory())), scale
        self._library, self._in_graphs = Library(), 0.0
        servers = Http(stack, self._folder), Mcp(stack, self._folder)
        every = zip(INTERFACES, (self._library, Command(), Batch(), *servers), strict=True)
        self._interfaces = {name: each for name, each in every if name in interfaces}
        for method in ("run", "run_with_iobinding"):
            timed = self._timed(getattr(InferenceSession, method))
            stack.enter_context(patch.object(InferenceSession, method, timed))
        self._warm_up(Case(_FIRST, "", 1, self._folder / "first"))
        sentences = Case(FEATURES["sentences"], "rate", 2, self._folder / "rate")
        self._seconds_a_word = self._encoder_seconds(sentences) / _words(sentences)

    def measure(self, name: str) -> Iterator[Cell]:
        feature = FEATURES[name]
        if not (offered := self._offering(feature.action)):
            return
        self._warm_up(Case(feature, "warm", 1, self._folder / f"{name}-warm"))
        sizes = self._scale, GROWTH * self._scale
        small, large = (Case(feature, name, n, self._folder / f"{name}-{n}") for n in sizes)
        encoder = None
        for interface, each in offered.items():
            small_seconds = _seconds(each, small)
            before = self._in_graphs
            large_seconds = _seconds(each, large)
            if encoder is None:
                is_library = each is self._library
                encoder = self._in_graphs - before if is_library else self._encoder_seconds(large)
            base = encoder or self._seconds_a_word * _words(large)
            yield Cell(name, interface, small_seconds, large_seconds, base, not encoder)

    def _offering(self, action: str) -> dict[str, Any]:
        return {name: each for name, each in self._interfaces.items() if hasattr(each, action)}

    def _warm_up(self, case: Case) -> None:
        """Let whatever stays running load all that a feature needs, on other texts."""
        for name, each in self._offering(case.action).items():
            if name in _STAYING:
                _seconds(each, case)

    def _encoder_seconds(self, case: Case) -> float:
        """Return the time that the library spends in graphs for the same texts and options."""
        if case.action == "check":
            return 0
        before = self._in_graphs
        getattr(self._library, case.action, self._library.summarize)(case)
        return self._in_graphs - before

    def _timed(self, run: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **named: Any) -> Any:
            started = time.process_time()
            outputs = run(*arguments, **named)
            self._in_graphs += time.process_time() - started
            return outputs

        return timed


def _words(case: Case) -> int:
    return sum(len(text.split()) for text in case.texts)


def _seconds(interface: Any, case: Case) -> float:
    started = interface.cpu_seconds()
    lines = getattr(interface, case.action)(case)
    seconds = interface.cpu_seconds() - started
    if fault := _fault(case, lines):
        raise RuntimeError(f"{case.folder.name} through {type(interface).__name__}: {fault}")
    return seconds


def _fault(case: Case, lines: Lines) -> str | None:
    """Return what shows that a run did not do its work."""
    if len(lines) != len(case.texts) or not all(each and all(each) for each in lines):
        return "a text has no result"
    if case.action == "subtitles":
        [[mended]], [given] = lines, case.texts
        is_whole = mended.count("-->") >= given.count("-->")
        is_wrapped = max(map(len, mended.splitlines())) <= Rules.line_length
        return None if is_whole and is_wrapped else "a cue is missing or too wide"
    counts = ((line, gistfit.count(line, **case.keywords)) for each in lines for line in each)
    return next((f"{line!r} does not fit" for line, count in counts if not count.fits), None)
