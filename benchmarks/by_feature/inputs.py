"""Seeded texts from the corpora's test splits. A small input is the start of the large one."""

import html
import random
import re
import textwrap
from collections.abc import Callable, Iterator
from functools import cache
from itertools import cycle, islice

from samples import shuffled

Texts = Callable[[str, int], list[str]]
"""Makes a feature's texts from a seed and a size, of which 1 is the small input."""

LIMIT = 60
LONG_EVERY = 50  # One row of a table in so many needs the model. The others fit.
_CUE_CHARACTERS = 80
_SPOKEN_SPEEDS = (11, 19)  # Characters a second. A quarter of the cues are then too quick.
_CUE_GAPS = (0.1, 0.1, 0.4, 1.5)
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.?!]) (?=[A-Z])")


@cache
def _corpus(name: str) -> list[str]:
    return [pair.text for pair in shuffled(name)]


def _drawn(corpus: str, seed: str, having: str = "") -> Iterator[str]:
    """Return a corpus's texts that match a pattern, in an order of the seed's, without end."""
    texts = [text for text in _corpus(corpus) if re.search(having, text)]
    return cycle(random.Random(seed).sample(texts, len(texts)))


def several(corpus: str, count: int, having: str = f"(?s).{{{LIMIT + 1}}}") -> Texts:
    """A larger input has more texts."""
    return lambda seed, size: list(islice(_drawn(corpus, seed, having), count * size))


def joined(corpus: str, count: int, words: int, having: str = "") -> Texts:
    """A larger input has as many texts, each of more words."""

    def text(seed: str, size: int) -> str:
        texts, spaces = [], 0
        for each in _drawn(corpus, seed, having):
            texts.append(each)
            if (spaces := spaces + each.count(" ")) >= words * size:
                break
        return " ".join("\n\n".join(texts).split(" ")[: words * size])

    return lambda seed, size: [text(f"{seed} {number}", size) for number in range(count)]


def laid_out(layout: Callable[[list[str]], str], count: int, words: int) -> Texts:
    """Articles, each as `layout` writes its paragraphs of three sentences."""

    def paragraphs(text: str) -> list[str]:
        sentences = _SENTENCE_END.split(" ".join(text.split()))
        return [" ".join(sentences[at : at + 3]) for at in range(0, len(sentences), 3)]

    articles = joined("cnndm", count, words)
    return lambda seed, size: [layout(paragraphs(text)) for text in articles(seed, size)]


def _marked(paragraphs: list[str], heading: str, paragraph: str) -> Iterator[str]:
    """Fill a form with each paragraph's first word, second word and rest. Some get a heading."""
    for number, text in enumerate(paragraphs):
        if number % 5 == 0:
            yield heading.format(" ".join(text.split()[:6]))
        yield paragraph.format(*f"{text}  ".split(" ", 2))


def page(paragraphs: list[str]) -> str:
    form = '<div class="block"><p><b>{}</b> <a href="/more">{}</a> {}</p></div>'
    article = "\n".join(_marked(list(map(html.escape, paragraphs)), "<h2>{}</h2>", form))
    menu = "".join(f'<li class="item"><a href="/{n}">Section {n}</a></li>' for n in range(40))
    return (
        "<!doctype html><html><head><title>News</title>"
        "<style>.promo { display: none } .block p { margin: 1em }</style></head>"
        f'<body><nav><ul>{menu}</ul></nav><div class="promo">Subscribe today.</div>'
        f"<main><article>{article}</article></main><footer><ul>{menu}</ul></footer></body></html>"
    )


def markdown(paragraphs: list[str]) -> str:
    return "\n\n".join(_marked(paragraphs, "## {}", "**{}** [{}](https://example.com/more) {}"))


def chats(seed: str, size: int) -> list[str]:
    texts = joined("dialogsum", 40, 100)(seed, size)
    return [text.replace("#Person1#", "User").replace("#Person2#", "Assistant") for text in texts]


def rows(count: int, has_twins: bool = False) -> Texts:
    """A column's cells. A twin differs from the long row before it only in its last words."""

    def texts(seed: str, size: int) -> list[str]:
        sentences = several("google_compression", count)(seed, size)
        cells = [f"{number}: {text}"[:LIMIT] for number, text in enumerate(sentences)]
        for place, at in enumerate(range(0, len(cells), LONG_EVERY)):
            cells[at] = sentences[place]
            if has_twins and place % 10 == 1:
                cells[at] = f"{sentences[place - 1].rstrip('. ')} on Friday."
        return cells

    return texts


def subtitles(seed: str, size: int) -> list[str]:
    """One SRT file of 150 cues for each step of size. A feature film has about 1,500."""
    chance, now, cues = random.Random(seed), 0.0, []
    spoken = (re.sub(r" (?=[.,?!]|'\w|n't)", "", s) for s in _drawn("broadcast_compression", seed))
    pieces = (piece for text in spoken for piece in textwrap.wrap(text, _CUE_CHARACTERS))
    for number, piece in enumerate(islice(pieces, 150 * size), 1):
        end = now + max(1, len(piece) / chance.uniform(*_SPOKEN_SPEEDS))
        lines = textwrap.fill(piece, chance.choice([42, 42, _CUE_CHARACTERS]))
        cues.append(f"{number}\n{_stamp(now)} --> {_stamp(end)}\n{lines}\n")
        now = end + chance.choice(_CUE_GAPS)
    return ["\n".join(cues)]


def _stamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}".replace(".", ",")
