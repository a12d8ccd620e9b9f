"""A base model with its Short and Long adapters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from gistfit.engines.causal.base_model import MOST_NEW_TOKENS, BaseModel
from gistfit.engines.dlc.adapters import Adapter
from gistfit.engines.dlc.calibration import Merge
from gistfit.engines.dlc.generation import Generation, generate
from gistfit.engines.dlc.merging import Merger
from gistfit.models.folder import ModelFolder

SHORT, LONG = "short", "long"
REQUEST = "Summarize the following text:\n{text}"
BASELINE_REQUEST = "Summarize the following text in {length} characters: {text}"


@dataclass(frozen=True)
class DlcModel:
    base_name: str
    short: Adapter
    long: Adapter
    input_characters: int
    adapts_prompt: bool = True
    merge: Merge = "concatenation"
    density: float = 1.0

    @classmethod
    def open(cls, folder: ModelFolder) -> Self:
        """Read the adapters. The base loads on first use, so a wrong adapter is refused quickly."""
        settings, base = folder.settings, str(folder.settings["base"])
        short, long = (Adapter.load(folder.path / name, base) for name in (SHORT, LONG))
        return cls(base, short, long, int(settings["input_characters"]), settings["adapts_prompt"])

    @cached_property
    def base(self) -> BaseModel:
        base = BaseModel(self.base_name)
        self.short.check_fit(base)
        self.long.check_fit(base)
        return base

    @property
    def checksums(self) -> str:
        return f"{self.short.checksum}+{self.long.checksum}"

    def write(
        self,
        texts: Sequence[str],
        weights: Sequence[float],
        *,
        most_tokens: int = MOST_NEW_TOKENS,
        fits: Callable[[str], bool] | None = None,
    ) -> list[Generation]:
        """Summarize each text at its own weight, in one batch."""
        merger = Merger(self.short.layers, self.long.layers, self.merge, self.density)
        return generate(
            self.base,
            [REQUEST.format(text=text) for text in texts],
            merger.blend(self.base, weights),
            adapts_prompt=self.adapts_prompt,
            most_tokens=most_tokens,
            fits=fits,
        )
