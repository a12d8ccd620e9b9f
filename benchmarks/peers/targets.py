"""The speed targets. Each is a ratio of two measurements from one run."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from statistics import mean, median
from typing import Any, NamedTuple

Results = dict[str, Any]

_TIMES, _SHARE = "{:,.2f} times", "{:.0%}"


class Target(NamedTuple):
    what: str
    aim: str
    measure: Callable[[Results], float]
    form: str = _TIMES


def target_rows(results: Results) -> Iterator[list[object]]:
    """Yield a row for each target whose parts were measured."""
    for what, aim, measure, form in _TARGETS:
        with suppress(KeyError):
            yield [what, aim, form.format(measure(results))]


def _time_ratio(
    slow: str, fast: str, task: str, results: Results, average: Callable[..., float] = median
) -> float:
    """Return one system's time over another's, on the texts that both read."""
    slow_ms, fast_ms = (results[name][task]["ms"] for name in (slow, fast))
    shared = min(len(slow_ms), len(fast_ms))
    return average(slow_ms[:shared]) / average(fast_ms[:shared])


def _batch(results: Results) -> float:
    seconds = results["bulk"]["seconds"]
    return seconds["bare"] / seconds["compress"]


def _outside_graphs(task: str, results: Results) -> float:
    return results["profile"]["compress"][task][-1]


def _int8_share(task: str, results: Results) -> float:
    return results["int8"][task] / results["int8"]["matrix"]


def _cold_start(results: Results) -> float:
    return results["start"]["summary"] / results["start"]["onnxruntime"]


def _server(results: Results) -> float:
    return results["server"]["served"] / results["server"]["batch"]


# A median would hide the large reranker, which many texts do not need.
_best = partial(_time_ratio, "teacher", "best", average=mean)

# fmt: off
_TARGETS = (
    Target("`batch` on sentences, against the bare encoder",
           "2 times as fast with VNNI, and 1 without", _batch),
    Target("Time outside the graphs, a sentence", "20% at most",
           partial(_outside_graphs, "sentences"), _SHARE),
    Target("Time outside the graphs, 600 characters", "20% at most",
           partial(_outside_graphs, "paragraphs"), _SHARE),
    Target("`compress` against `bart-large-cnn`, articles", "200 times as fast",
           partial(_time_ratio, "bart", "compress", "articles"), "{:,.0f} times"),
    Target("`compress` against sumy, 7,000 words", "10 times as fast",
           partial(_time_ratio, "sumy", "compress", "long"), "{:,.1f} times"),
    Target("A ladder against one limit, sentences", "3 times as long at most",
           partial(_time_ratio, "ladder", "compress", "sentences")),
    Target("A ladder against one limit, articles", "3 times as long at most",
           partial(_time_ratio, "ladder", "compress", "articles")),
    Target("`best` against its teacher in torch, sentences", "3 times as fast",
           partial(_best, "sentences")),
    Target("`best` against its teacher in torch, articles", "3 times as fast",
           partial(_best, "articles")),
    Target("The server against `batch`", "80% of its rate", _server, _SHARE),
    Target("Cold start against `import onnxruntime`", "3 times as long at most", _cold_start),
    Target("The encoder's share of the int8 rate, a sentence", "",
           partial(_int8_share, "sentences"), _SHARE),
    Target("The encoder's share of the int8 rate, 200 words", "",
           partial(_int8_share, "passages"), _SHARE),
)
# fmt: on
