"""Reading a LoRA adapter from an ordinary peft folder."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import ml_dtypes
import numpy as np
import safetensors

from gistfit.errors import ModelError
from gistfit.files.checksums import checksum
from gistfit.runtime.causal.decoder import Sizes
from gistfit.runtime.pieces import Floats

CONFIG, WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
_TYPES = {"F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}
_FACTOR = re.compile(r"base_model\.model\.(.+)\.lora_[AB]\.weight")


@dataclass(frozen=True)
class Lora:
    """One layer's update, which is `scaling * b @ a`."""

    a: Floats  # [rank, inputs]
    b: Floats  # [outputs, rank]
    scaling: float = 1.0


Layers = dict[str, Lora]


@dataclass(frozen=True)
class Adapter:
    path: Path
    layers: Layers
    checksum: str

    @classmethod
    def load(cls, path: Path, base: str) -> Self:
        """Return the adapter, or refuse one made for another base, or beyond plain LoRA."""
        try:
            config = json.loads((path / CONFIG).read_bytes())
            content = (path / WEIGHTS).read_bytes()
            tensors = _tensors(content)
            made_for, alpha = config["base_model_name_or_path"], float(config["lora_alpha"])
        except OSError as error:
            raise ModelError(f"cannot read {error.filename}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
            raise ModelError(f"the adapter in {path} is damaged: {error!r}") from error
        if made_for != base:
            raise ModelError(f"the adapter in {path} was made for {made_for}, not {base}")
        names = [match[1] for key in tensors if (match := _FACTOR.fullmatch(key))]
        if not names or len(tensors) != 2 * len(set(names)) or config.get("alpha_pattern"):
            raise ModelError(f"the adapter in {path} is not plain LoRA, so it cannot be blended")
        layers = {}
        for name in names:
            a, b = (tensors[f"base_model.model.{name}.lora_{x}.weight"] for x in "AB")
            divisor = math.sqrt(len(a)) if config.get("use_rslora") else len(a)
            layers[name] = Lora(a, b, alpha / divisor)
        scalings = repr([lora.scaling for _, lora in sorted(layers.items())]).encode()
        return cls(path, layers, checksum(content + scalings))

    def check_fit(self, base: str, sizes: Sizes) -> None:
        for name, lora in self.layers.items():
            if sizes.get(name) != (lora.a.shape[1], lora.b.shape[0]):
                raise ModelError(f"the adapter in {self.path} does not fit {base} at {name}")


def _tensors(content: bytes) -> dict[str, Floats]:
    return {
        name: np.frombuffer(x["data"], _TYPES[x["dtype"]]).reshape(x["shape"]).astype(np.float32)
        for name, x in safetensors.deserialize(content)  # type: ignore[no-untyped-call]
    }
