"""Each option, declared once for Python, the command, `batch`, HTTP and MCP."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypedDict, Unpack, cast, get_args
from urllib.parse import urlsplit

from gistfit.errors import OptionError
from gistfit.limits.destinations import ANYWHERE, DESTINATIONS, Destination
from gistfit.limits.units import UNITS
from gistfit.markup.cleaning import Markup
from gistfit.result import DOUBTFUL

Messages = Sequence[Mapping[str, Any]]  # A chat, which a caller may give in place of a text.
Style = Literal["headline", "sentence"]
Decoder = Literal["exact", "bucketed", "greedy"]
Device = Literal["auto", "cpu", "cuda"]
# Counting takes the first, and shortening the first two. No remote caller sets the third.
Scope = Literal["count", "shorten", "local"]

MOST_PHRASES = 50
LONGEST_HEADLINE = 70
WEIGHTS = (-0.5, 1.5)
_LARGEST_NUMBER = 2**53  # Any text fits in this, and arithmetic in floats stays safe.


@dataclass(frozen=True)
class Option:
    """What every interface knows of an option. Its name and type come from `Keywords`."""

    scope: Scope
    help: str
    default: Any = None
    metavar: str | None = None
    choices: tuple[str, ...] = ()  # By default, those of a `Literal`.
    least: float = 1  # Of a number. A float with no `most` need only be above 0.
    most: float | None = None  # A whole number's binds only a remote caller.
    check: Callable[[Any], object] | None = None  # It returns the value to use, or raises.
    alias: str | None = None  # The name outside Python.
    name: str = ""
    kind: type = str  # One of bool, int, float, str, and list for phrases.

    @property
    def description(self) -> str:
        return f"{self.help} (default: {self.default})" if self.default else self.help

    def checked(self, value: Any) -> Any:
        """Return the value in its plain type, or raise an error that says what it must be."""
        if value is None and self.default is None:
            return None
        if self.check:
            return self.check(value)
        if self.kind is int:
            return whole_number(self.name, value, int(self.least))
        if self.choices:
            is_valid, wanted = value in self.choices, f"one of {', '.join(self.choices)}"
        elif self.kind is float:
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            number = cast(float, value) if is_number else math.nan
            is_valid = self.least <= number <= self.most if self.most else 0 < number < math.inf
            wanted = f"a number {f'from {self.least} to {self.most}' if self.most else 'above 0'}"
        else:
            is_valid = isinstance(value, self.kind)
            wanted = "true or false" if self.kind is bool else "a string"
        if not is_valid:
            raise OptionError(f"{self.name} must be {wanted}, not {value!r}")
        return float(min(value, _LARGEST_NUMBER)) if self.kind is float else value


def whole_number(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return min(int(value), _LARGEST_NUMBER)


def _unit(value: object) -> object:
    return value if callable(value) else replace(OPTIONS["unit"], check=None).checked(value)


def _phrases(value: Any) -> tuple[str, ...]:
    is_listed = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    phrases = tuple(value) if is_listed else (value,)
    if not all(isinstance(phrase, str) for phrase in phrases):
        raise OptionError(f"keep must be a phrase or a list of them, not {value!r:.40}")
    if len(phrases) > MOST_PHRASES:
        raise OptionError(f"keep takes {MOST_PHRASES} phrases at most")
    return tuple(filter(None, (phrase.strip() for phrase in phrases)))


def _model(value: object) -> object:
    if not isinstance(value, str | os.PathLike):
        raise OptionError(f"model must be the path of a folder, not {value!r}")
    return value


def _url(value: object) -> object:
    with suppress(ValueError):
        parts = urlsplit(value if isinstance(value, str) and value.isprintable() else "")
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return value
    # The value may hold a key, so it is not shown.
    raise OptionError("base_url must be a URL such as http://localhost:11434/v1")


# fmt: off
class Keywords(TypedDict, total=False):
    """Everything about a request but its text and its limit, as keyword arguments."""

    destination: Annotated[str | None, Option(
        "count", "a destination, such as sms or seo-title, which sets the limit, unit and style",
        metavar="NAME", choices=tuple(DESTINATIONS), alias="for")]
    unit: Annotated[str | Callable[[str], float] | None, Option(
        "count", f"what max counts: {', '.join(UNITS)} (default: the destination's, or chars)",
        metavar="UNIT", choices=tuple(UNITS), check=_unit)]
    parts: Annotated[int | None, Option(
        "count", "for sms: how many messages the text may fill (default: 1)", most=255)]
    font_size: Annotated[float | None, Option(
        "count", "for the unit pixels: the size of Arial", metavar="PX", most=1000)]
    link_length: Annotated[int | None, Option(
        "count", "for mastodon: what the server counts a link as (default: 23)", most=1000)]
    prefix: Annotated[str, Option("count", "goes before the text, inside the limit", "", "TEXT")]
    suffix: Annotated[str, Option("count", "goes after the text, inside the limit", "", "TEXT")]
    keep: Annotated[Sequence[str], Option(
        "shorten", "a phrase of the text that must stay", (), "PHRASE", check=_phrases)]
    about: Annotated[str, Option(
        "shorten", "what the text is about, such as a product's name; it steers, and is not added",
        "", "TEXT")]
    min: Annotated[int | None, Option(
        "shorten", "a length to reach if possible; a miss is a warning", least=0)]
    style: Annotated[Style | None, Option(
        "shorten", f"default: the destination's, or headline up to {LONGEST_HEADLINE} characters")]
    markup: Annotated[Markup, Option(
        "shorten", "what to strip first; auto strips what is plainly HTML or Markdown", "auto")]
    strict: Annotated[bool, Option(
        "shorten", "fail on a cut, an empty result or a missed min", False)]
    review_below: Annotated[float, Option(
        "shorten", "a confidence under this, from 0 to 1, is worth a look and sets review",
        DOUBTFUL, "X", least=0, most=1)]
    # The table of engines, a layer above, has the names and checks them.
    engine: Annotated[str | None, Option(
        "local", "default: the model's, or compress; best is slower and reads better; "
        "rewrite can misstate")]
    model: Annotated[str | os.PathLike[str] | None, Option(
        "local", "a folder from gistfit train, or llm's model name", check=_model)]
    device: Annotated[Device, Option("local", "auto is CUDA if it is present", "auto")]
    decoder: Annotated[Decoder, Option(
        "local", "the exact programme, the published one, or greedy with truncation", "exact")]
    bucket_size: Annotated[int, Option("local", "for bucketed: the paper's alpha", 2)]
    top_k: Annotated[int, Option("local", "the tokens tried at each slot", 10, least=2)]
    force_length: Annotated[bool, Option(
        "local", "for bucketed: fill the limit even if the greedy output fits", False)]
    weight: Annotated[float | None, Option(
        "local", "for dlc: fix the blend, where 1 is Short and 0 is Long",
        metavar="W", least=WEIGHTS[0], most=WEIGHTS[1])]
    base_url: Annotated[str | None, Option(
        "local", "an OpenAI-compatible endpoint; its key is read from OPENAI_API_KEY",
        metavar="URL", check=_url)]
    timeout: Annotated[float, Option("local", "for each of its answers", 120, "SECONDS")]
    instructions: Annotated[str, Option(
        "local", "what else to tell the model, such as a tone or the readers", "", "TEXT")]
# fmt: on


def _declared(name: str, annotated: object) -> Option:
    """Return the option with its name, and with what the first member of its type says."""
    hint, option = cast(tuple[Any, Option], get_args(annotated))
    first = get_args(hint)[0] if type(None) in get_args(hint) else hint
    if literals := [each for each in get_args(first) if isinstance(each, str)]:
        return replace(option, name=name, choices=tuple(literals))
    return replace(option, name=name, kind=list if first == Sequence[str] else first)


OPTIONS = {name: _declared(name, hint) for name, hint in Keywords.__annotations__.items()}
ALIASES = {option.alias: name for name, option in OPTIONS.items() if option.alias}


def unaliased(given: Mapping[str, object]) -> dict[str, object]:
    """Return these arguments with each alias, such as `for`, replaced by its option's name."""
    arguments = dict(given)
    for alias, name in ALIASES.items():
        if (value := arguments.pop(alias, None)) is not None:
            if arguments.get(name) not in (None, value):
                raise OptionError(f"{alias} and {name} are one option, but were given two values")
            arguments[name] = value
    return arguments


def options_of(*scopes: Scope) -> list[str]:
    return [name for name, option in OPTIONS.items() if option.scope in scopes]


class Options:
    """The checked value of every option in `Keywords`, each as an attribute. It never changes."""

    def __init__(self, **keywords: Unpack[Keywords]) -> None:
        vars(self).update({name: each.default for name, each in OPTIONS.items()})
        self._take(keywords)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def updated(self, keywords: Keywords) -> Self:
        options = copy(self) if keywords else self
        # These belong to their engine, so naming another leaves them behind.
        if self.engine and keywords.get("engine") not in (None, self.engine):
            options._take({"model": None, "weight": None, "instructions": ""})
        options._take(keywords)
        return options

    def _take(self, keywords: Keywords) -> None:
        for name, value in unaliased(keywords).items():
            if name not in OPTIONS:
                raise OptionError(f"unknown option {name!r}; the options are {', '.join(OPTIONS)}")
            setattr(self, name, OPTIONS[name].checked(value))

    @property
    def rules(self) -> Destination:
        """The destination's rules, which are none if there is no destination."""
        return DESTINATIONS[self.destination] if self.destination else ANYWHERE

    def style_at(self, characters: int) -> Style:
        if self.style is None and self.destination:
            return self.rules.style
        return self.style or ("headline" if characters <= LONGEST_HEADLINE else "sentence")
