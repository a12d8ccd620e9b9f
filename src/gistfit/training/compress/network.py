"""The link scorer: an encoder, and a head that scores every pair of words."""

import torch
from torch import Tensor, nn

from gistfit.engines.compress.passage import JOINTS, LINK_KINDS, MARKS, STYLES, TRAITS
from gistfit.training.compress.syntax import SEVERED, Parse, Parser
from gistfit.training.encoder import Encoder

_HIDDEN, _BILINEAR = 96, 64
_OUTPUTS = len(STYLES) * len(JOINTS)


class LinkNetwork(nn.Module):
    def __init__(self, encoder: Encoder, parses: bool = False) -> None:
        super().__init__()
        self.encoder = encoder
        self.traits = nn.Embedding(TRAITS, encoder.width)
        self.leaving = nn.Linear(2 * encoder.width, _HIDDEN + _BILINEAR)
        self.arriving = nn.Linear(2 * encoder.width, _HIDDEN + _BILINEAR + len(STYLES))
        self.marks = nn.Embedding(len(MARKS), _HIDDEN)
        self.kinds = nn.Embedding(LINK_KINDS, _HIDDEN)
        self.parser = Parser(encoder.width) if parses else None
        self.severed = nn.Linear(SEVERED, _HIDDEN, bias=False) if parses else None
        self.link = nn.Linear(_HIDDEN, _OUTPUTS)
        self.kind_bonus = nn.Embedding(LINK_KINDS, _OUTPUTS)
        with torch.no_grad():
            self.traits.weight.zero_()
            if self.severed:
                self.severed.weight.mul_(0.1)
            self.marks.weight.mul_(0.3)
            self.kinds.weight.mul_(0.3)
            # Start by preferring neighbours, joined by a space.
            self.kind_bonus.weight.fill_(-6)
            self.kind_bonus.weight[:6] += 4
            self.kind_bonus.weight[:, :: len(JOINTS)] += 2.5

    def encode(self, vectors: Tensor, traits: Tensor, mask: Tensor | None = None) -> Tensor:
        states: Tensor = self.encoder(vectors + self.traits(traits).sum(-2), mask)
        return states

    def score(
        self, states: Tensor, anchors: Tensor, marks: Tensor, kinds: Tensor
    ) -> tuple[Tensor, Parse | None]:
        """Scores [nodes, nodes, styles, joints] from one text's states [pieces, width]."""
        around = states[anchors]
        leaving = self.leaving(around[:, 1:].flatten(1))
        arriving = self.arriving(around[:, :2].flatten(1))
        left, left_factor = leaving.split([_HIDDEN, _BILINEAR], dim=1)
        right, right_factor, keep = arriving.split([_HIDDEN, _BILINEAR, len(STYLES)], dim=1)
        hidden = self.kinds(kinds) + (left + self.marks(marks))[:, None] + right
        parse: Parse | None = self.parser(around[:, 1], kinds) if self.parser else None
        if parse and self.severed:
            hidden = hidden + self.severed(parse.severed)
        links: Tensor = self.link(hidden.relu()) + self.kind_bonus(kinds)
        affinity = left_factor @ right_factor.T / _BILINEAR**0.5
        shared: Tensor = affinity[..., None] + keep
        return links.reshape(*kinds.shape, len(STYLES), len(JOINTS)) + shared[..., None], parse

    def forward(
        self, vectors: Tensor, traits: Tensor, anchors: Tensor, marks: Tensor, kinds: Tensor
    ) -> tuple[Tensor, ...]:
        """The scores and, from a network that parses, the chances of each head and role."""
        states = self.encode(vectors[None], traits[None])[0]
        scores, parse = self.score(states, anchors, marks, kinds)
        return (scores, parse.heads.softmax(-1), parse.roles.softmax(-1)) if parse else (scores,)
