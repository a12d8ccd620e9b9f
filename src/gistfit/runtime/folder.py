"""The model folder: a manifest, the files that it lists with their checksums, and a card."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from gistfit.errors import GistfitError, ModelError
from gistfit.files.checksums import checksum
from gistfit.files.writing import write_whole

FORMAT = 2  # A compress folder of format 1 has no reranker, and has its link head in its graph.
MANIFEST = "gistfit.json"
CARD = "README.md"
GRAPH = "model.onnx"
COMMON_WORDS = "common_words.json"
OTHER_LANGUAGES = "other_languages"  # A setting: the model was trained on more than English.
# Users may swap adapters and fit a calibration again, so no manifest lists them.
_UNLISTED = ("*/adapter_config.json", "*/adapter_model.*", "calibration.json")
_BLOCK = 1 << 16


def shipped(engine: str) -> Path:
    return Path(__file__).parents[1] / "models" / engine


class ModelFolder:
    """An opened folder. Opening reads the manifest alone."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        manifest_path = self.path / MANIFEST
        if not self.path.is_dir():
            raise ModelError(f"there is no model folder at {self.path}")
        if not manifest_path.is_file():
            raise ModelError(f"{self.path} is not a model folder: it has no {MANIFEST}")
        try:
            manifest = json.loads(manifest_path.read_bytes())
            if manifest["format"] > FORMAT:
                raise ModelError(
                    f"{self.path} has format {manifest['format']}, and this gistfit reads up to "
                    f"{FORMAT}; upgrade gistfit"
                )
            self.format = int(manifest["format"])
            self.engine = str(manifest["engine"])
            self.settings: dict[str, Any] = dict(manifest["settings"])
            self.history: list[dict[str, Any]] = list(manifest["history"])
            self._checksums: dict[str, str] = dict(manifest["files"])
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise ModelError(f"{manifest_path} is damaged: {error!r}") from error

    @property
    def fingerprint(self) -> str:
        """Eight hex digits that change when a weight or a setting does."""
        unlisted = (path for pattern in _UNLISTED for path in self.path.glob(pattern))
        checksums = self._checksums | {
            path.relative_to(self.path).as_posix(): checksum(path.read_bytes()) for path in unlisted
        }
        return checksum(json.dumps([checksums, self.settings], sort_keys=True).encode())

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn a library's failure to load the model into an error that names this folder."""
        try:
            yield
        except (GistfitError, ImportError, MemoryError):
            raise
        except Exception as error:  # ONNX Runtime and tokenizers raise no narrower kind.
            cause = "a setting or file is wrong: " + repr(error).partition("\\n")[0][:200]
            raise ModelError(f"{self.path} is damaged: {cause}") from error

    @property
    def names(self) -> list[str]:
        return list(self._checksums)

    def has(self, name: str) -> bool:
        return name in self._checksums

    def read(self, name: str) -> bytes:
        with self._opened(name) as file:
            content = file.read()
        self._check(name, checksum(content))
        return content

    def checked_path(self, name: str) -> Path:
        """Return the path of a file that is whole, for a library that reads it by itself."""
        with self._opened(name) as file:
            self._check(name, checksum(iter(partial(file.read, _BLOCK), b"")))
        return self.path / name

    @contextmanager
    def _opened(self, name: str) -> Iterator[BinaryIO]:
        path = self.path / name
        try:
            with path.open("rb") as file:
                yield file
        except OSError as error:
            raise ModelError(f"cannot read the model file {path}: {error.strerror}") from error

    def _check(self, name: str, found: str) -> None:
        if found != self._checksums.get(name):
            cause = f"its checksum differs from the one in {MANIFEST}"
            raise ModelError(f"{self.path / name} is damaged: {cause}")

    def add(self, name: str, content: bytes) -> None:
        """Store one more file, or replace one."""
        files = {each: self.read(each) for each in self._checksums} | {name: content}
        card = (self.path / CARD).read_text(encoding="utf-8")
        write_folder(self.path, self.engine, self.settings, self.history, files, card)
        self._checksums[name] = checksum(content)

    def read_words(self, name: str) -> list[str]:
        words: list[str] = json.loads(self.read(name))
        return words


def write_folder(
    path: Path,
    engine: str,
    settings: Mapping[str, Any],
    history: list[dict[str, Any]],
    files: Mapping[str, bytes],
    card: str,
) -> None:
    """Write the manifest last, so that a folder left half written is found to be damaged."""
    for name, content in files.items():
        write_whole(path / name, content)
    write_whole(path / CARD, card.encode())
    manifest = {
        "format": FORMAT,
        "engine": engine,
        "settings": settings,
        "history": history,
        "files": {name: checksum(content) for name, content in files.items()},
    }
    write_whole(path / MANIFEST, f"{json.dumps(manifest, indent=2)}\n".encode())
