"""Each speed target, as a ratio of two measurements on the same rows."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np


class Target(NamedTuple):
    what: str
    measure: Callable[[], float]
    bound: float
    is_floor: bool


def targets(results: dict[str, Any]) -> Iterator[Target]:
    def time(first: str, second: str, task: str) -> Callable[[], float]:
        return lambda: np.divide(*_means(results, (first, second), task, "ms"))

    def bulk(first: str, second: str) -> Callable[[], float]:
        return lambda: results["bulk"]["seconds"][second] / results["bulk"]["seconds"][first]

    def rouge_lost(task: str) -> Callable[[], float]:
        return lambda: np.subtract(*_means(results, ("compress", "small"), task, "rouge"))[0]

    def memory() -> float:
        return results["bart"]["articles"]["peak_mb"] / results["compress"]["articles"]["peak_mb"]

    def exact() -> float:
        """Medians, as a greedy path that is all blanks goes on to `compress`, and takes longer."""
        times = (results[name]["sentences"]["ms"] for name in ("nacc", "greedy"))
        return np.divide(*map(np.median, times))

    def start() -> float:
        return results["start"]["summary"] / results["start"]["onnxruntime"]

    floor = 1.5 if results["machine"]["has_vnni"] else 1
    for engine in ("compress", "nacc"):
        what = f"Rate of `batch` with `{engine}`, over the bare encoder's"
        yield Target(what, bulk(engine, "bare"), floor, True)
    what = "Rate of `batch` with the smaller encoder, over the default's"
    yield Target(what, bulk("small", "compress"), 2, True)
    for task in ("sentences", "articles"):
        what = f"ROUGE-1 that the smaller encoder loses on {task}"
        yield Target(what, rouge_lost(task), 1.5, False)
    what = "Time of `bart-large-cnn` on articles, over `compress`'s"
    yield Target(what, time("bart", "compress", "articles"), 100, True)
    yield Target("Its peak memory, over `compress`'s", memory, 10, True)
    what = "Time of sumy on 7,000 words, over `compress`'s"
    yield Target(what, time("sumy", "compress", "long"), 1, True)
    what = "Median time of `nacc`'s exact programme, over greedy decoding's"
    yield Target(what, exact, 1.2, False)
    for task in ("sentences", "articles"):
        what = f"Time of `ladder` on {task}, over one length's"
        yield Target(what, time("ladder", "compress", task), 1.5, False)
    yield Target("Cold start to a summary, over `import onnxruntime`", start, 3, False)


def _means(results: dict[str, Any], names: tuple[str, str], task: str, key: str) -> list[Any]:
    columns = [results[name][task][key] for name in names]
    shared = min(map(len, columns))
    return [np.mean(column[:shared], axis=0) for column in columns]
