"""The units that a limit can be in."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from numbers import Real

from gistfit.caching import cached_property
from gistfit.errors import OptionError
from gistfit.limits import measures, posts, sms

Counter = Callable[[str], float]

_TYPICAL = "The council approved a new bridge over the river, and work begins in May."
_STEPS_PER_CHARACTER = 3
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Unit:
    """A way to count a finished string, and what follows from it for a search."""

    name: str
    count: Counter

    def measure(self, text: str) -> int:
        return math.ceil(self.count(text) - _ROUNDING)

    def density(self, text: str) -> float:
        """Units for each character of a text like this one."""
        return max(self.count(text) - self.count(""), _ROUNDING) / len(text)

    @cached_property
    def usual_density(self) -> float:
        return self.density(_TYPICAL)

    @cached_property
    def step(self) -> float:
        """A search counts in whole steps. In a fine unit such as pixels, a step is several."""
        is_coarse = self.usual_density <= _STEPS_PER_CHARACTER and self.count(_TYPICAL) % 1 == 0
        return 1 if is_coarse else self.usual_density / _STEPS_PER_CHARACTER

    def cost(self, piece: str) -> int:
        """The steps that a mark, or a word with its space, adds after another word."""
        if self.count is len:
            return len(piece)
        return max(0, round((self.count("a" + piece) - self.count("a")) / self.step))


CHARS = Unit("chars", len)
SMS = Unit("sms", sms.count_sms)
GSM = Unit("sms", sms.count_as_gsm)
SMS_PARTS = Unit("parts", sms.count_parts)
UNITS = {
    unit.name: unit
    for unit in (
        CHARS,
        Unit("graphemes", measures.count_graphemes),
        Unit("bytes", measures.count_bytes),
        Unit("utf16", measures.count_utf16),
        Unit("words", measures.count_words),
        Unit("cells", measures.count_cells),
        Unit("double-width", measures.count_double_width),
        Unit("pixels", partial(measures.count_pixels, font_size=20)),
        Unit("x", posts.count_x),
        Unit("mastodon", posts.count_mastodon),
        Unit("threads", posts.count_threads),
        SMS,
    )
}
ITEMS = {
    "hashtags": Unit("hashtags", posts.count_hashtags),
    "mentions": Unit("mentions", posts.count_mentions),
    "links": Unit("links", posts.count_links),
}


def amount(length: int, unit: str) -> str:
    """Return a length in words, such as "60 chars" or "1 char"."""
    is_one_of_many = length == 1 and unit != SMS.name
    return f"{length} {unit.removesuffix('s') if is_one_of_many else unit}"


@lru_cache(maxsize=64)
def named_unit(name: str, font_size: float | None, link_length: int | None) -> Unit:
    if name == "pixels" and font_size:
        return Unit(name, partial(measures.count_pixels, font_size=font_size))
    if name == "mastodon" and link_length:
        return Unit(name, partial(posts.count_mastodon, link_length=link_length))
    return UNITS[name]


def own_unit(function: Counter) -> Unit:
    def count(text: str) -> float:
        length: object = function(text)
        if not (isinstance(length, Real) and 0 <= float(length) < math.inf):
            raise OptionError(f"unit must return a number of at least 0, not {length!r:.40}")
        return float(length)

    name = getattr(function, "__name__", "")
    return Unit(name if name.isidentifier() else "units", count)
