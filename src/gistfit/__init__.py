"""Shorten any text to a hard length limit."""

from gistfit.errors import (
    EndpointError,
    FitError,
    GistfitError,
    InputError,
    ModelError,
    OptionError,
)
from gistfit.result import Result
from gistfit.summarizer import Summarizer, ladder, summarize

__version__ = "0.1.0"

__all__ = [
    "EndpointError",
    "FitError",
    "GistfitError",
    "InputError",
    "ModelError",
    "OptionError",
    "Result",
    "Summarizer",
    "ladder",
    "summarize",
]
