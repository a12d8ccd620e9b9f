"""The head that scores every link from a word to a later one. The student and the teacher share it.

Shapes name these axes: T texts, N nodes, L links, W the encoder's width.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from gistfit.engines.compress.passage import JOINTS, LINK_KINDS, MARKS, STYLES

_BILINEAR = 64
_OUTPUTS = len(STYLES) * len(JOINTS)
_DROPPED_SCALE = 0.1


def around_words(states: Tensor, anchors: Tensor) -> Tensor:
    """Return [T, N, 3, W]: the states of the piece before each word, its first, and the next."""
    places = anchors.flatten(1)[..., None].expand(-1, -1, states.shape[-1])
    return torch.unflatten(states.gather(1, places), 1, (-1, anchors.shape[-1]))


class LinkHead(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self._hidden = hidden
        self.leaving = nn.Linear(2 * width, hidden + _BILINEAR)
        self.arriving = nn.Linear(2 * width, hidden + _BILINEAR + len(STYLES))
        self.dropped = nn.Linear(width, hidden, bias=False)
        self.marks = nn.Embedding(len(MARKS), hidden)
        self.kinds = nn.Embedding(LINK_KINDS, hidden)
        self.link = nn.Linear(hidden, _OUTPUTS)
        self.kind_bonus = nn.Embedding(LINK_KINDS, _OUTPUTS)
        with torch.no_grad():
            self.dropped.weight.zero_()
            self.marks.weight.mul_(0.3)
            self.kinds.weight.mul_(0.3)
            # Start by preferring neighbours, joined by a space.
            self.kind_bonus.weight.fill_(-6)
            self.kind_bonus.weight[:6] += 4
            self.kind_bonus.weight[:, :: len(JOINTS)] += 2.5

    def forward(self, words: Tensor, marks: Tensor, kinds: Tensor) -> Tensor:
        """Return scores [T, N leaving, N arriving, styles, joints]. No link is masked.

        `words` come from `around_words`, and `marks` and `kinds` from `Features`.
        """
        left, right, affinity, keep = self._ends(words, marks)
        return self._scores(left[:, :, None], right[:, None], affinity, keep[:, None], kinds)

    def listed(
        self, words: Tensor, marks: Tensor, sources: Tensor, targets: Tensor, kinds: Tensor
    ) -> Tensor:
        """Return the scores [L, styles, joints] of only these links [L], in a batch of one text."""
        left, right, affinity, keep = (each.squeeze(0) for each in self._ends(words, marks))
        affinity = affinity.flatten().index_select(0, sources * affinity.shape[1] + targets)
        ends = embedding(sources, left), embedding(targets, right)
        return self._scores(*ends, affinity, embedding(targets, keep), kinds)

    def _ends(self, words: Tensor, marks: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return what a link gets from the node it leaves, from the one it reaches, and from the
        pair [T, N, N], and what keeping each node is worth in each style."""
        leaving = self.leaving(words[:, :, 1:].flatten(2))
        arriving = self.arriving(words[:, :, :2].flatten(2))
        left, left_factor = leaving.split([self._hidden, _BILINEAR], -1)
        right, right_factor, keep = arriving.split([self._hidden, _BILINEAR, len(STYLES)], -1)
        # What a link drops is a difference of running sums. Centring them keeps bfloat16 precise.
        each = self.dropped(words[:, :, 1]).float() * _DROPPED_SCALE
        running = each.cumsum(1)
        running = running - running.mean(1, keepdim=True)
        left = (left + self.marks(marks) - running).to(leaving.dtype)
        right = (right + running - each).to(leaving.dtype)
        affinity = (left_factor @ right_factor.mT).float() / _BILINEAR**0.5
        return left, right, affinity, keep.float()

    def _scores(
        self, left: Tensor, right: Tensor, affinity: Tensor, keep: Tensor, kinds: Tensor
    ) -> Tensor:
        hidden = self.kinds(kinds).to(left.dtype) + left + right
        links: Tensor = self.link(hidden.relu()).float() + self.kind_bonus(kinds)
        shared = affinity[..., None] + keep
        return torch.unflatten(links, -1, (len(STYLES), len(JOINTS))) + shared[..., None]
