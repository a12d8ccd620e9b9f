"""A base model's quantised weights: made once from the hub's, and kept in Hugging Face's cache."""

import json
import logging
import zlib
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree
from typing import Any, Self

import numpy as np
from huggingface_hub import constants
from numpy.typing import NDArray

from gistfit.engines.causal.quantizing import converted
from gistfit.errors import ModelError

FORMAT = 1
REVISIONS = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
}
ARRAYS, TOKENIZER = "arrays.bin", "tokenizer.json"
_INDEX, _CHECKSUMS = "index.json", "checksums.json"
_ALIGNMENT = 64


@dataclass(frozen=True)
class Weights:
    folder: Path
    config: dict[str, Any]
    places: dict[str, tuple[str, list[int], int]]  # Each array's type, shape and offset in ARRAYS.

    @classmethod
    def open(cls, base: str) -> Self:
        name = f"{base.replace('/', '--')}-{REVISIONS[base][:8]}-format-{FORMAT}"
        folder = Path(constants.HF_ASSETS_CACHE, "gistfit", name)
        try:
            if not folder.exists():
                _make(base, folder)
        except OSError as error:
            raise ModelError(
                f"cannot save the quantised {base} in {folder.parent}: {error.strerror or error}; "
                "set HF_ASSETS_CACHE to use another folder"
            ) from error
        try:
            if json.loads((folder / _CHECKSUMS).read_bytes()) != _checksums(folder):
                raise ValueError("a checksum differs")
        except (OSError, ValueError) as error:
            raise ModelError(
                f"{folder} is damaged ({error}); delete that folder, and it will be made again"
            ) from error
        return cls(folder, **json.loads((folder / _INDEX).read_bytes()))

    def array(self, name: str) -> NDArray[Any]:
        """Only the rows that are used take up memory."""
        kind, shape, offset = self.places[name]
        return np.memmap(self.folder / ARRAYS, kind, "r", offset, tuple(shape))


def _make(base: str, folder: Path) -> None:
    """The folder appears whole or not at all. Processes that start together make it once."""
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    partial = folder.with_name(f"{folder.name}.partial")
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if folder.exists():
            return
        source = _fetch(base)
        logging.getLogger("gistfit").warning("quantising %s, once", base)
        try:
            partial.mkdir(exist_ok=True)
            _convert(base, source, partial)
            partial.rename(folder)
        finally:
            rmtree(partial, ignore_errors=True)


def _fetch(base: str) -> dict[str, Path]:
    """Files that are already here are found in silence, and without touching the network."""
    from huggingface_hub import hf_hub_download

    def fetch(is_here: bool) -> dict[str, Path]:
        return {
            name: Path(
                hf_hub_download(base, name, revision=REVISIONS[base], local_files_only=is_here)
            )
            for name in ("config.json", TOKENIZER, "model.safetensors")
        }

    try:
        try:
            return fetch(is_here=True)
        except OSError:
            logging.getLogger("gistfit").warning("downloading %s from Hugging Face, once", base)
        return fetch(is_here=False)
    except Exception as error:  # The hub and its HTTP client share no narrower kind.
        if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
            cause = f"{error.strerror} in {constants.HF_HUB_CACHE}"
            raise ModelError(f"cannot download {base}: {cause}") from error
        raise ModelError(
            f"cannot download {base} ({type(error).__name__}); "
            f"go online, or fetch it with: {_download_command(base)}"
        ) from error


def _convert(base: str, source: dict[str, Path], folder: Path) -> None:
    import ml_dtypes  # noqa: F401  # It teaches NumPy bfloat16.
    from safetensors import SafetensorError, safe_open

    places = {}
    try:
        config = json.loads(source["config.json"].read_bytes())
        tokenizer = json.loads(source[TOKENIZER].read_bytes())
        tensors: Any = safe_open(source["model.safetensors"], "numpy")
    except (ValueError, SafetensorError) as error:
        raise ModelError(
            f"the download of {base} is damaged ({error}); "
            f"run: {_download_command(base)} --force-download"
        ) from error
    with tensors, (folder / ARRAYS).open("wb") as file:
        for name, array in converted(
            lambda name: tensors.get_tensor(f"{name}.weight"), config["num_hidden_layers"]
        ):
            places[name] = (array.dtype.name, array.shape, file.tell())
            file.write(array.tobytes())
            file.write(bytes(-file.tell() % _ALIGNMENT))
    (folder / TOKENIZER).write_text(json.dumps(tokenizer))
    (folder / _INDEX).write_text(json.dumps({"config": config, "places": places}))
    (folder / _CHECKSUMS).write_text(json.dumps(_checksums(folder)))


def _download_command(base: str) -> str:
    return (
        f"hf download {base} config.json {TOKENIZER} model.safetensors --revision {REVISIONS[base]}"
    )


def _checksums(folder: Path) -> dict[str, int]:
    checksums = dict.fromkeys((ARRAYS, TOKENIZER, _INDEX), 0)
    for name in checksums:
        with (folder / name).open("rb") as file:
            while block := file.read(2**20):
                checksums[name] = zlib.crc32(block, checksums[name])
    return checksums
