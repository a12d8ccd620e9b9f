"""Greedy decoding of a batch whose rows each have their own blend."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import torch
from transformers import DynamicCache

from gistfit.engines.causal.base_model import MOST_NEW_TOKENS, BaseModel
from gistfit.engines.dlc.merging import Blend


class Generation(NamedTuple):
    text: str
    is_finished: bool  # Whether the model ended it, and not a limit.


@torch.inference_mode()
def generate(
    base: BaseModel,
    requests: Sequence[str],
    blend: Blend | None = None,
    *,
    adapts_prompt: bool = True,
    most_tokens: int = MOST_NEW_TOKENS,
    fits: Callable[[str], bool] | None = None,
) -> list[Generation]:
    """A row leaves the batch when it ends, or once its text no longer `fits`."""

    def adapted(is_on: bool = True) -> AbstractContextManager[None]:
        return base.adapted(blend.layers, blend) if blend and is_on else nullcontext()

    with base.lock:
        prompts = [base.prompt(request) for request in requests]
        width = max(map(len, prompts))
        tokens = base.tensor([[base.end_token] * (width - len(each)) + each for each in prompts])
        mask = base.tensor([[0] * (width - len(each)) + [1] * len(each) for each in prompts])
        cache = DynamicCache(config=base.network.config)
        # The prompt's last token yields the summary's first, so it belongs to the steps below.
        with adapted(adapts_prompt):
            base.network.base_model(
                input_ids=tokens[:, :-1],
                attention_mask=mask[:, :-1],
                position_ids=(mask[:, :-1].cumsum(1) - 1).clamp(min=0),
                cache=cache,
                use_cache=True,
            )
        written: list[list[int]] = [[] for _ in prompts]
        rows, finished, tokens = list(range(len(prompts))), set(), tokens[:, -1:]
        with adapted():
            for _ in range(min(most_tokens, MOST_NEW_TOKENS)):
                tokens = base.network(
                    input_ids=tokens,
                    attention_mask=mask,
                    position_ids=mask.sum(1, keepdim=True) - 1,
                    cache=cache,
                    use_cache=True,
                ).logits.argmax(-1)
                going = []
                for place, (row, [token]) in enumerate(zip(rows, tokens.tolist(), strict=True)):
                    if token in base.end_tokens:
                        finished.add(row)
                        continue
                    written[row].append(token)
                    if fits is None or fits(_line(base, written[row])):
                        going.append(place)
                if not going:
                    break
                if len(going) < len(rows):
                    kept, rows = base.tensor(going), [rows[place] for place in going]
                    tokens, mask = tokens[kept], mask[kept]
                    cache.batch_select_indices(kept)
                    if blend:
                        blend.keep_rows(kept)
                mask = torch.cat([mask, torch.ones_like(tokens)], dim=1)
        return [Generation(_line(base, each), n in finished) for n, each in enumerate(written)]


def _line(base: BaseModel, tokens: Sequence[int]) -> str:
    return " ".join(base.decode(tokens).split())
