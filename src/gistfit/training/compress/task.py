"""The link scorer's examples and its loss."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from gistfit.engines.compress.knapsack import ChainTable, Link
from gistfit.engines.compress.passage import JOINTS, SPACE, STYLES, Passage, describe
from gistfit.engines.pieces import Ints
from gistfit.evaluation import rouge
from gistfit.pairs import Pair
from gistfit.text.source import Source
from gistfit.text.words import words_of
from gistfit.training.compress.labels import find_chain, overlap_rewards, style_of
from gistfit.training.compress.network import LinkNetwork
from gistfit.training.compress.partition import log_partition
from gistfit.training.compress.syntax import Parse, parse_loss
from gistfit.training.encoder import pad

_SLACK = 1.2
_OVERLAP_WEIGHT = 0.6
_PARSE_WEIGHT = 0.2
_MARGIN = 1.0


class CompressTask:
    """Each text must fit one passage."""

    body = "encoder.body."

    def __init__(
        self, network: LinkNetwork, pairs: Sequence[Pair], validation: Sequence[Pair]
    ) -> None:
        self.network = network
        self.sizes = [len(network.encoder.tokenizer.encode(pair.text)) for pair in pairs]
        self._pairs, self._validation = pairs, validation
        self._device = next(network.parameters()).device

    def loss(self, batch: Sequence[int], step: int) -> Tensor:
        pairs, chance = [self._pairs[index] for index in batch], random.Random(step)
        losses, other_losses = [], []
        for pair, (passage, scores, parse) in zip(pairs, self._read(pairs), strict=True):
            limits = pair.limits or [
                int(len(s) * chance.uniform(1, _SLACK)) for s in pair.summaries
            ]
            for summary, limit in zip(pair.summaries, limits, strict=True):
                loss = summary_loss(passage, scores, summary, limit)
                if loss is not None:
                    losses.append(loss)
            if parse and pair.arcs:
                other_losses.append(_PARSE_WEIGHT * parse_loss(parse, passage, pair.arcs))
            other_losses += ranking_losses(passage, scores, pair)
        return torch.stack(losses + other_losses).sum() / len(losses) if losses else torch.zeros(())

    def validate(self) -> float | None:
        """Mean ROUGE-1 of the best chain at each summary's limit, before any rule."""
        marks = []
        for pair in self._validation:
            [(passage, scores, _)] = self._read([pair])
            limits = pair.limits or [len(summary) for summary in pair.summaries]
            for summary, limit in zip(pair.summaries, limits, strict=True):
                style = style_of(summary)
                best = scores[:, :, STYLES.index(style), :2].cpu().numpy()
                costs = np.broadcast_to(_costs(passage)[:, None] + np.arange(2), best.shape)
                table = ChainTable(best, costs, _room(limit, style))
                cost = int(table.best_by_cost[1:].argmax()) + 1
                chain = table.chain(cost) if table.best_by_cost[cost] > -np.inf else []
                text = " ".join(passage.words[link.node - 1].text for link in chain)
                marks.append(rouge.score(text, [summary]).rouge1.f1)
        return 100 * float(np.mean(marks)) if marks else None

    def _read(self, pairs: Sequence[Pair]) -> list[tuple[Passage, Tensor, Parse | None]]:
        network, device = self.network, self._device
        passages = [
            Passage.of(source, source.sentences) for source in (Source(p.text) for p in pairs)
        ]
        features = [describe(passage, network.encoder.tokenizer) for passage in passages]
        ids, mask = pad([each.ids for each in features], device)
        traits, _ = pad([each.traits for each in features], device)
        states = network.encode(network.encoder.table[ids], traits, mask).unbind()
        with torch.autocast(device.type, enabled=False):  # A chain adds up its links' rounding.
            scores = [
                network.score(row.float(), *(torch.from_numpy(a).to(device) for a in each[2:]))
                for row, each in zip(states, features, strict=True)
            ]
        return [(passage, *each) for passage, each in zip(passages, scores, strict=True)]


def summary_loss(passage: Passage, scores: Tensor, summary: str, limit: int) -> Tensor | None:
    """-log of the summary's probability among the chains that fit.

    A summary that no chain spells has no probability. Its loss pulls the model towards its own
    chains that share most words with it, so the model learns content without unlearning grammar.
    """
    style, words, costs = style_of(summary), words_of(summary), _costs(passage)
    scores = scores[:, :, STYLES.index(style)]
    classes = torch.stack([scores[..., 0], scores[..., 1:].logsumexp(-1)], dim=-1)
    room, chain = _room(limit, style), find_chain(passage, words)
    if chain:
        room = max(room, sum(costs[node] + (joint != SPACE) for node, joint in chain))
    log_z = log_partition(classes, costs, room)
    if log_z is None:
        return None
    if chain:
        return log_z - _chain_score(scores, chain)
    rewards = torch.from_numpy(overlap_rewards(passage, words)).to(classes)
    rewarded = log_partition(classes + rewards[..., None], costs, room)
    return None if rewarded is None else _OVERLAP_WEIGHT * (log_z - rewarded)


def ranking_losses(passage: Passage, scores: Tensor, pair: Pair) -> list[Tensor]:
    """Each rejected summary must score below the good ones that fit about wherever it does."""

    def scored(summaries: Sequence[str]) -> list[tuple[str, Tensor]]:
        chains = ((each, find_chain(passage, words_of(each))) for each in summaries)
        return [
            (summary, _chain_score(scores[:, :, STYLES.index(style_of(summary))], chain))
            for summary, chain in chains
            if chain
        ]

    accepted, losses = scored(pair.summaries if pair.rejected else ()), []
    for faulty, score in scored(pair.rejected):
        rivals = [
            rival
            for good, rival in accepted
            if style_of(good) == style_of(faulty) and len(good) <= _SLACK * len(faulty)
        ]
        if rivals:
            losses.append(softplus(score + _MARGIN - torch.stack(rivals).logsumexp(0)))
    return losses


def _chain_score(scores: Tensor, chain: Sequence[Link]) -> Tensor:
    nodes = [0, *(link.node for link in chain), len(scores) - 1]
    return scores[nodes[:-1], nodes[1:], [*(link.joint for link in chain), SPACE]].sum()


def _costs(passage: Passage) -> Ints:
    return np.array([0, *(len(word.text) + len(JOINTS[SPACE]) for word in passage.words), 0])


def _room(limit: int, style: str) -> int:
    # The first word is charged for a space it does not have, which pays for a final stop.
    return limit if style == "sentence" else limit + 1
