"""The texts that every system reads. A smaller sample is always the start of a larger one."""

from textwrap import shorten
from typing import NamedTuple

from samples import shuffled

LIMITS = {"sentences": 60, "articles": 280, "long": 280}
LONG_WORDS = 7000
# The openings of articles are only profiled: to 600 characters, and to the words of one pass.
PROFILED_LIMITS = {"sentences": LIMITS["sentences"], "paragraphs": 160, "passages": 160}
_PARAGRAPH_CHARACTERS, _PASSAGE_WORDS, _OPENINGS = 600, 200, 500


class Row(NamedTuple):
    text: str
    references: tuple[str, ...] = ()


def read_inputs() -> dict[str, list[Row]]:
    articles = _too_long("cnndm", "test", LIMITS["articles"])
    words = "\n\n".join(row.text for row in articles).split(" ")
    starts = range(0, len(words) - LONG_WORDS, LONG_WORDS)
    sentences = _too_long("google_compression", "test", LIMITS["sentences"])
    openings = [row.text for row in articles if len(row.text.split()) > _PASSAGE_WORDS][:_OPENINGS]
    return {
        "sentences": sentences,
        "bulk": sentences + _too_long("google_compression", "train", LIMITS["sentences"]),
        "paragraphs": [
            Row(shorten(text, _PARAGRAPH_CHARACTERS, placeholder=".")) for text in openings
        ],
        "passages": [Row(" ".join(text.split()[:_PASSAGE_WORDS])) for text in openings],
        "articles": articles,
        "long": [Row(" ".join(words[start : start + LONG_WORDS])) for start in starts],
    }


def _too_long(corpus: str, split: str, limit: int) -> list[Row]:
    pairs = shuffled(corpus, split)
    return [Row(pair.text, pair.summaries) for pair in pairs if len(pair.text) > limit]
