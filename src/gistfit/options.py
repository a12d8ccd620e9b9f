"""The options that Python, the command line and batch rows share."""

import math
import os
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Literal, Self, TypedDict, cast, get_args
from urllib.parse import urlsplit

from gistfit.errors import OptionError
from gistfit.text.cleaning import Markup

Style = Literal["headline", "sentence"]
EngineName = Literal["compress", "nacc", "dlc", "rewrite", "llm"]
Decoder = Literal["exact", "bucketed", "greedy"]

CHOICES: dict[str, tuple[str, ...]] = {
    "style": get_args(Style),
    "markup": get_args(Markup),
    "engine": get_args(EngineName),
    "decoder": get_args(Decoder),
}
LONGEST_HEADLINE = 70
WEIGHTS = (-0.5, 1.5)


class Keywords(TypedDict, total=False):
    """`Options`, as keyword arguments."""

    min: int | None
    style: Style | None
    markup: Markup
    strict: bool
    engine: EngineName | None
    model: str | os.PathLike[str] | None
    decoder: Decoder
    bucket_size: int
    top_k: int
    force_length: bool
    weight: float | None
    base_url: str | None
    timeout: float


@dataclass(frozen=True)
class Options:
    """Everything about a request but its text and its limit.

    Attributes:
        min: A length to reach if possible. A miss is a warning.
        style: "headline" or "sentence". By default, a headline up to a limit of 70.
        markup: What to strip first. "auto" strips only what is plainly HTML or Markdown.
        strict: Raise `FitError` instead of returning a cut, an empty result or a missed `min`.
        engine: By default the engine of `model`, or else "compress".
        model: A folder written by `gistfit train`. By default, the shipped one.
            For `llm`, the name that the endpoint knows the model by.
        decoder: For `nacc`: the exact programme, the published one, or greedy with truncation.
        bucket_size: For the "bucketed" decoder: the paper's α.
        top_k: For `nacc`: the paper's K, the tokens tried at each slot.
        force_length: For the "bucketed" decoder: fill the limit even if the greedy output fits.
        weight: For `dlc`: Short's share of the blend, in place of the one chosen from the limit.
        base_url: For `llm`: an OpenAI-compatible endpoint, such as "http://localhost:11434/v1".
        timeout: For `llm`: the seconds to wait for each answer.
    """

    min: int | None = None
    style: Style | None = None
    markup: Markup = "auto"
    strict: bool = False
    engine: EngineName | None = None
    model: str | os.PathLike[str] | None = None
    decoder: Decoder = "exact"
    bucket_size: int = 2
    top_k: int = 10
    force_length: bool = False
    weight: float | None = None
    base_url: str | None = field(default=None, repr=False)  # It may hold a key.
    timeout: float = 120

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if value not in choices and not (value is None and name in ("style", "engine")):
                raise OptionError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        for name in ("strict", "force_length"):
            if not isinstance(value := getattr(self, name), bool):
                raise OptionError(f"{name} must be true or false, not {value!r}")
        if not isinstance(self.model, str | os.PathLike | None):
            raise OptionError(f"model must be the path of a folder, not {self.model!r}")
        if self.min is not None:
            whole_number("min", self.min, least=0)
        whole_number("bucket_size", self.bucket_size)
        whole_number("top_k", self.top_k, least=2)
        if self.weight is not None and not is_weight(self.weight):
            low, high = WEIGHTS
            raise OptionError(f"weight must be a number from {low} to {high}, not {self.weight!r}")
        if not (isinstance(self.timeout, int | float) and 0 < self.timeout < math.inf):
            raise OptionError(f"timeout must be a number above 0, not {self.timeout!r}")
        if self.base_url is not None and not _is_url(self.base_url):
            raise OptionError("base_url must be a URL such as http://localhost:11434/v1")

    def updated(self, keywords: Keywords) -> Self:
        if not keywords:
            return self
        known = [each.name for each in fields(self)]
        for name in keywords:
            if name not in known:
                raise OptionError(f"unknown option {name!r}; the options are {', '.join(known)}")
        # A model and a weight belong to their engine, so naming another leaves them behind.
        leaves_model = self.engine and keywords.get("engine") not in (None, self.engine)
        return replace(replace(self, model=None, weight=None) if leaves_model else self, **keywords)

    def style_at(self, limit: int) -> Style:
        return self.style or ("headline" if limit <= LONGEST_HEADLINE else "sentence")


def is_weight(value: object) -> bool:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return is_number and WEIGHTS[0] <= cast(float, value) <= WEIGHTS[1]


def _is_url(value: object) -> bool:
    if not (isinstance(value, str) and value.isprintable()):
        return False
    try:
        parts = urlsplit(value)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def whole_number(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
