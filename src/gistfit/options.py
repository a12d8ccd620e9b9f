"""The options that Python, the command line and batch rows share."""

import os
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Literal, Self, TypedDict, get_args

from gistfit.errors import OptionError
from gistfit.text.cleaning import Markup

Style = Literal["headline", "sentence"]
EngineName = Literal["compress", "nacc"]
Decoder = Literal["exact", "bucketed", "greedy"]

CHOICES: dict[str, tuple[str, ...]] = {
    "style": get_args(Style),
    "markup": get_args(Markup),
    "engine": get_args(EngineName),
    "decoder": get_args(Decoder),
}
LONGEST_HEADLINE = 70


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
        decoder: For `nacc`: the exact programme, the published one, or greedy with truncation.
        bucket_size: For the "bucketed" decoder: the paper's α.
        top_k: For `nacc`: the paper's K, the tokens tried at each slot.
        force_length: For the "bucketed" decoder: fill the limit even if the greedy output fits.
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

    def updated(self, keywords: Keywords) -> Self:
        if not keywords:
            return self
        known = [field.name for field in fields(self)]
        for name in keywords:
            if name not in known:
                raise OptionError(f"unknown option {name!r}; the options are {', '.join(known)}")
        return replace(self, **keywords)

    def style_at(self, limit: int) -> Style:
        return self.style or ("headline" if limit <= LONGEST_HEADLINE else "sentence")


def whole_number(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
