"""How much disk a system needs: its packages with all that they require, and its weights."""

from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from huggingface_hub import snapshot_download
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import gistfit
from peers.systems import System


def download(name: str) -> Path:
    patterns = ["model.safetensors", "*.json", "*.txt", "*.model"]
    return Path(snapshot_download(name, allow_patterns=patterns))


def install_megabytes(system: System) -> int:
    files = {path for name in _with_requirements(system.packages) for path in _files(name)}
    files.update(download(system.weights).glob("*") if system.weights else ())
    sizes = (path.stat().st_size for path in files if path.suffix != ".pyc" and path.is_file())
    return round(sum(sizes) / 1e6)


def _with_requirements(packages: Iterable[str]) -> set[str]:
    found: set[tuple[str, str]] = set()
    waiting = [(package, "") for package in packages]
    while waiting:
        name, extra = waiting.pop()
        if (name, extra) not in found:
            found.add((name, extra))
            for needed in map(Requirement, metadata.requires(name) or ()):
                if not needed.marker or needed.marker.evaluate({"extra": extra}):
                    waiting += [(canonicalize_name(needed.name), e) for e in ("", *needed.extras)]
    return {name for name, _ in found}


def _files(package: str) -> Iterable[Path]:
    if package == "gistfit":  # An editable install does not list its files.
        return Path(gistfit.__file__).parent.rglob("*")
    return (Path(str(file.locate())) for file in metadata.files(package) or ())
