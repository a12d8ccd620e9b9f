"""A frozen Hugging Face causal model, which adapters add to through hooks."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging as transformers_logging

from gistfit.errors import ModelError

MOST_NEW_TOKENS = 256
_CONTEXT = 2048
_SLOT = "<<request>>"

Update = Callable[[str, Tensor], Tensor]  # From a layer's name and input, what its output gains.


class BaseModel:
    """Hooks change the network for every thread, so hold `lock` around each use."""

    def __init__(self, name: str, device: torch.device | None = None) -> None:
        self.name, self.lock = name, threading.Lock()
        self.device = device or torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.dtype = torch.bfloat16 if has_bfloat16(self.device) else torch.float32
        self._tokenizer, network = _load(name, self.dtype)
        self.network = network.to(self.device).eval().requires_grad_(False)
        self.end_token: int = self._tokenizer.eos_token_id
        ends = self.network.generation_config.eos_token_id
        self.end_tokens = {self.end_token, *(ends if isinstance(ends, list) else [ends])} - {None}
        self.special_tokens = frozenset(self._tokenizer.added_tokens_decoder)
        self._opening, self._closing = self._template()
        context = getattr(self.network.config, "max_position_embeddings", None) or _CONTEXT
        self._room = min(context, _CONTEXT) - MOST_NEW_TOKENS - len(self._opening + self._closing)

    def prompt(self, request: str) -> list[int]:
        """The request in the model's own chat template, clipped to leave room for an answer."""
        return self._opening + self.encode(request)[: self._room] + self._closing

    def encode(self, text: str) -> list[int]:
        """A control token's name in the text stays text."""
        text = text.encode(errors="replace").decode()  # Tokenizers refuse a lone surrogate.
        ids: list[int] = self._tokenizer.encode(
            text, add_special_tokens=False, split_special_tokens=True
        )
        return ids

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.backend_tokenizer.decode(list(tokens)))

    def tensor(self, values: object) -> Tensor:
        return torch.tensor(values, device=self.device)

    def layer_sizes(self) -> dict[str, tuple[int, int]]:
        """The input and output width of each layer that an adapter can add to."""
        sizes = {}
        for name, layer in self.network.named_modules():
            if isinstance(layer, nn.Linear):
                sizes[name] = (layer.in_features, layer.out_features)
            elif type(layer).__name__ == "Conv1D":  # GPT-2's linear layer.
                sizes[name] = (layer.nx, layer.nf)
        return sizes

    @contextmanager
    def adapted(self, layers: Iterable[str], update: Update) -> Iterator[None]:
        def hook(name: str, _: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
            return output + update(name, inputs[0])

        with ExitStack() as hooks:
            for name in layers:
                layer = self.network.get_submodule(name)
                hooks.enter_context(layer.register_forward_hook(partial(hook, name)))
            yield

    def _template(self) -> tuple[list[int], list[int]]:
        text = f"{_SLOT}\n\nSummary:\n"
        if self._tokenizer.chat_template:
            text = self._tokenizer.apply_chat_template(
                [{"role": "user", "content": _SLOT}],
                add_generation_prompt=True,
                tokenize=False,
                enable_thinking=False,
            )
        opening, closing = text.split(_SLOT)
        return (
            self._tokenizer.encode(opening, add_special_tokens=not self._tokenizer.chat_template),
            self._tokenizer.encode(closing, add_special_tokens=False),
        )


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has it. Where it is emulated, it is slower than full precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def _load(name: str, dtype: torch.dtype) -> tuple[Any, Any]:
    """A model that is already here loads in silence, and without touching the network."""

    def load(**where: bool) -> tuple[Any, Any]:
        network = AutoModelForCausalLM.from_pretrained(name, dtype=dtype, **where)
        return AutoTokenizer.from_pretrained(name, **where), network

    try:
        try:
            with _without_progress_bars():
                return load(local_files_only=True)
        except OSError:
            if Path(name).exists():
                raise
        logging.getLogger("gistfit").warning("downloading %s from Hugging Face, once", name)
        return load()
    except Exception as error:  # The hub, safetensors and transformers share no narrower kind.
        cause = str(error).strip().partition("\n")[0]
        advice = (
            "" if Path(name).exists() else f" To fetch it, go online and run: hf download {name}"
        )
        raise ModelError(f"cannot load the language model {name}: {cause}{advice}") from error


@contextmanager
def _without_progress_bars() -> Iterator[None]:
    was_enabled = transformers_logging.is_progress_bar_enabled()
    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        if was_enabled:
            transformers_logging.enable_progress_bar()  # type: ignore[no-untyped-call]
