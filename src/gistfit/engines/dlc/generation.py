"""Greedy decoding of a batch whose rows each have their own blend."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import torch
from transformers import DynamicCache

from gistfit.engines.causal.base_model import MOST_NEW_TOKENS, BaseModel
from gistfit.engines.dlc.merging import Blend
from gistfit.text.finishing import before_repeat


class Generation(NamedTuple):
    text: str
    is_finished: bool  # Whether the model had no more to say, and no limit stopped it.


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
    """A row leaves the batch when it ends, or once its text no longer `fits`.

    It also ends before a repeated sentence, since greedy decoding seldom leaves such a loop.
    """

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
        results = [Generation("", False)] * len(prompts)
        rows, tokens = list(range(len(prompts))), tokens[:, -1:]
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
                    written[row].append(token)
                    text, is_finished = results[row] = _so_far(base, written[row])
                    if not is_finished and (fits is None or fits(text)):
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
        return results


def _so_far(base: BaseModel, tokens: Sequence[int]) -> Generation:
    has_ended = tokens[-1] in base.end_tokens
    line = " ".join(base.decode(tokens[:-1] if has_ended else tokens).split())
    earlier = before_repeat(line)
    return Generation(earlier or line, has_ended or earlier is not None)
