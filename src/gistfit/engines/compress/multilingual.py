"""Finding the model for other languages, whose encoder comes from Hugging Face."""

import os
import threading
from functools import cache
from pathlib import Path

from gistfit.errors import ModelError
from gistfit.extras import has_extra
from gistfit.runtime.folder import ModelFolder, shipped
from gistfit.text.source import Source

SWITCH = "GISTFIT_LANGUAGES"  # At 0, the model is neither fetched nor used.

_has_tried = threading.Event()  # A process tries to fetch once at most.


def reads(source: Source) -> bool:
    return not source.is_english and source.language in _hollow().settings["languages"]


def whole_folder() -> ModelFolder | None:
    """Return the model, fetched if need be, or None if it is not installed or cannot be had."""
    if not _is_wanted():
        return None
    import logging

    from gistfit.runtime.hub.weights import HubModel, cached_folder

    def write(source: dict[str, Path], folder: Path) -> None:
        from gistfit.runtime.hollow import fill  # It imports onnx, which takes 0.4 s.

        fill(hollow, base, source, folder)

    try:
        hollow = _hollow()
        base = HubModel(hollow.settings["base"], hollow.settings["revision"])
        path = cached_folder(base, None if _has_tried.is_set() else write, hollow.fingerprint)
        return ModelFolder(path) if path.exists() else None
    except ModelError as error:
        _has_tried.set()
        logging.getLogger("gistfit").warning("no model for other languages: %s", error)
        return None


def stop_fetching() -> None:
    """Use the model only if it is here. A job's workers leave fetching to its start."""
    _has_tried.set()


def advice(source: Source) -> str:
    """Return how to get a model that reads this text, as the end of a warning, if there is one."""
    if not reads(source) or os.environ.get(SWITCH) == "0":
        return ""
    if has_extra("languages"):
        return "; run once online to fetch the model for this language"
    return '; for a model that reads this language: pip install ".[languages]"'


def _is_wanted() -> bool:
    return os.environ.get(SWITCH) != "0" and has_extra("languages")


@cache
def _hollow() -> ModelFolder:
    return ModelFolder(shipped("languages"))
