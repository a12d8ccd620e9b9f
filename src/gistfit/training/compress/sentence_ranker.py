"""Training the sentence ranker to rank sentences by their overlap with the summary."""

import io
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from gistfit.engines.compress.passage import STYLES
from gistfit.engines.compress.sentence_ranker import (
    PLACE_TRAIT,
    TRAIT_COUNT,
    sentence_features,
)
from gistfit.engines.compress.term_table import content_terms
from gistfit.files.pairs import Pair
from gistfit.runtime.graphs import PieceTable
from gistfit.text.source import Source
from gistfit.training.chains.labels import style_of

_HIDDEN, _EPOCHS, _BATCH = 48, 5, 32
_MOST_SENTENCES = 200
_SHARPNESS = 15.0


class SentenceRankerNetwork(nn.Module):
    """The torch twin of `SentenceRanker.scores`. Untrained, it prefers earlier sentences."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(TRAIT_COUNT + width, _HIDDEN)
        self.out = nn.Linear(_HIDDEN, len(STYLES), bias=False)
        self.direct = nn.Linear(TRAIT_COUNT, len(STYLES), bias=False)
        with torch.no_grad():
            self.out.weight.zero_()
            self.direct.weight.zero_()
            self.direct.weight[:, PLACE_TRAIT] = -1

    def forward(self, features: Tensor) -> Tensor:
        direct = self.direct(features[..., :TRAIT_COUNT])
        scores: Tensor = self.out(self.hidden(features).relu()) + direct
        return scores


class _Example(NamedTuple):
    features: Tensor  # [sentences, features]
    wanted: Tensor  # [sentences, styles]: a distribution, or zeros for a style with no summary.


def train_sentence_ranker(
    pairs: Sequence[Pair], pieces: PieceTable, start: bytes | None, seed: int
) -> bytes:
    """Return the ranker's file, trained on texts of three sentences or more, from any `start`."""
    torch.manual_seed(seed)
    network = SentenceRankerNetwork(pieces.vectors(np.zeros(1, np.int64)).shape[1])
    if start:
        arrays = np.load(io.BytesIO(start))
        network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in arrays})
    examples = list(_examples(pairs, pieces))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    batches = [
        order[first : first + _BATCH]
        for epoch in range(_EPOCHS)
        for order in [random.Random(seed + epoch).sample(examples, len(examples))]
        for first in range(0, len(order), _BATCH)
    ]
    for step, batch in enumerate(batches):
        optimizer.param_groups[0]["lr"] = 4e-3 * min(step / 100, 1 - step / len(batches))
        sizes = [len(each.wanted) for each in batch]
        scores = network(torch.cat([each.features for each in batch])).split(sizes)
        losses = [-(e.wanted * s.log_softmax(0)).sum() for e, s in zip(batch, scores, strict=True)]
        torch.stack(losses).mean().backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        optimizer.zero_grad()
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **{k: v.numpy() for k, v in network.state_dict().items()})
    return file.getvalue()


def _examples(pairs: Sequence[Pair], pieces: PieceTable) -> Iterator[_Example]:
    for pair in tqdm(dict.fromkeys(pairs), desc="reading sentences", mininterval=2, delay=1):
        source = Source(pair.text)
        if not 3 <= len(source.sentences) <= _MOST_SENTENCES:
            continue
        terms = [content_terms(source.line(sentence)) for sentence in source.sentences]
        wanted = torch.zeros(len(terms), len(STYLES))
        for summary in pair.summaries:
            said = content_terms(summary)
            # Recall counts for more than precision, since the link scorer trims a sentence.
            overlap = torch.tensor(
                [len(t & said) / (0.7 * len(said) + 0.3 * len(t) + 1) for t in terms]
            )
            if overlap.max() > 0:
                wanted[:, STYLES.index(style_of(summary))] += (_SHARPNESS * overlap).softmax(0)
        if wanted.any():
            features = np.concatenate(list(sentence_features(source, pieces)))
            yield _Example(torch.from_numpy(features), wanted / wanted.sum(0).clamp(min=1))
