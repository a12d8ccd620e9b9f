"""log Z, the log-sum-exp over every chain that fits, and its gradient by forward-backward.

A link into node `j` costs `costs[j]` by a space and one more by any other joint, so joints come
in two classes. Sums run on probabilities, as matrix products, with a log scale for each node.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gistfit.engines.pieces import Ints

Floats = NDArray[np.float64]


def log_partition(scores: Tensor, costs: Ints, room: int) -> Tensor | None:
    """log Z for `scores` [nodes, nodes, 2], differentiable. None if no chain fits."""
    with np.errstate(divide="ignore", invalid="ignore"):
        log_z, marginals = link_marginals(scores.detach().double().cpu().numpy(), costs, room)
    if not np.isfinite(log_z):
        return None
    # The gradient of log Z is the marginals, so this sum has the right gradient and no value.
    expected = (scores * torch.from_numpy(marginals).to(scores)).sum()
    return expected - expected.detach() + log_z


def link_marginals(scores: Floats, costs: Ints, room: int) -> tuple[float, Floats]:
    """log Z, and the probability that each link is taken."""
    nodes = len(scores)
    scores = np.where(np.triu(np.ones((nodes, nodes), bool), 1)[..., None], scores, -np.inf)
    scores[0, :, 1] = scores[:, -1, 1] = scores[0, -1] = -np.inf
    before, before_scale = _forward(scores, costs, room)
    after, after_scale = _backward(scores, costs, room)
    log_z = float(before_scale[-1] + np.log(before[-1].sum()))
    through = (before[:, ::-1] @ after.reshape(2 * nodes, -1).T).reshape(nodes, nodes, 2)
    scales = before_scale[:, None, None] + after_scale[None, :, None]
    return log_z, np.exp(scores + scales + np.log(through) - log_z)


def _forward(scores: Floats, costs: Ints, room: int) -> tuple[Floats, Floats]:
    """The weight [node, cost] of the chains that reach each node at exactly each cost."""
    before, scale = np.zeros((len(scores), room + 1)), np.full(len(scores), -np.inf)
    before[0, 0], scale[0] = 1, 0
    for j, cost in enumerate(costs.tolist()):
        if j == 0 or cost > room:
            continue
        incoming = scores[:j, j] + scale[:j, None]
        top = incoming.max()
        by_space, by_mark = np.exp(incoming - top).T @ before[:j]
        row = before[j]
        row[cost:] = by_space[: room + 1 - cost]
        row[cost + 1 :] += by_mark[: room - cost]
        peak = row.max()
        if peak > 0:
            row /= peak
            scale[j] = top + np.log(peak)
        else:
            row[:] = 0
    return before, scale


def _backward(scores: Floats, costs: Ints, room: int) -> tuple[Floats, Floats]:
    """The weight [node, class, room left] of entering each node and going on to the end."""
    after, scale = np.zeros((len(scores), 2, room + 1)), np.full(len(scores), -np.inf)
    after[-1, 0], scale[-1] = 1, 0
    for i in range(len(scores) - 2, 0, -1):
        cost = int(costs[i])
        if cost > room:
            continue
        outgoing = scores[i, i + 1 :] + scale[i + 1 :, None]
        top = outgoing.max()
        onward = np.exp(outgoing - top).ravel() @ after[i + 1 :].reshape(-1, room + 1)
        peak = onward[room - cost]
        if peak > 0:
            after[i, 0, cost:] = onward[: room + 1 - cost] / peak
            after[i, 1, cost + 1 :] = after[i, 0, cost:-1]
            scale[i] = top + np.log(peak)
    return after, scale
