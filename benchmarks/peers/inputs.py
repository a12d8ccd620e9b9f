"""The texts that every system reads. A smaller sample is always the start of a larger one."""

from typing import NamedTuple

from samples import shuffled

LIMITS = {"sentences": 60, "articles": 280, "long": 280}
LONG_WORDS = 7000


class Row(NamedTuple):
    text: str
    references: tuple[str, ...] = ()


def read_inputs() -> dict[str, list[Row]]:
    articles = _too_long("cnndm", "test", LIMITS["articles"])
    words = "\n\n".join(row.text for row in articles).split(" ")
    starts = range(0, len(words) - LONG_WORDS, LONG_WORDS)
    sentences = _too_long("google_compression", "test", LIMITS["sentences"])
    return {
        "sentences": sentences,
        "bulk": sentences + _too_long("google_compression", "validation", LIMITS["sentences"]),
        "articles": articles,
        "long": [Row(" ".join(words[start : start + LONG_WORDS])) for start in starts],
    }


def _too_long(corpus: str, split: str, limit: int) -> list[Row]:
    pairs = shuffled(corpus, split)
    return [Row(pair.text, pair.summaries) for pair in pairs if len(pair.text) > limit]
