"""The link scorer's own parse of a passage, and which of its arcs each jump would sever.

Most broken summaries drop a word that a kept one depends on, or cannot do without. A link shows
both: an arc with one end among the words it skips, and the other end outside them.
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gistfit.engines.compress.passage import LINK_KINDS, Passage
from gistfit.pairs import Arc

# ClearNLP's labels, grouped by what their loss does to a sentence. Any other joins the first group.
_ROLES = (
    "dep appos parataxis intj meta", "ROOT", "nsubj nsubjpass csubj csubjpass", "nsubj:pron expl",
    "dobj dative", "attr acomp oprd", "pobj pcomp", "ccomp", "xcomp", "aux", "auxpass", "neg",
    "det predet poss", "amod nmod", "nummod quantmod", "compound", "prep agent",
    "advmod npadvmod", "advcl", "relcl acl", "mark", "cc preconj", "conj", "prt",
)  # fmt: skip
_ROLE_OF = {label: role for role, labels in enumerate(_ROLES) for label in labels.split()}
_ARC_WIDTH, _ROLE_WIDTH, _CHANNELS = 96, 64, 12
_UNKNOWN = -100  # What cross_entropy skips.

SEVERED = 4 * _CHANNELS


class Parse(NamedTuple):
    heads: Tensor  # Logits [nodes, nodes] of each word's head. A root is its own head.
    roles: Tensor  # Logits [nodes, roles].
    severed: Tensor  # [nodes, nodes, SEVERED]


class Parser(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.widths = [_ARC_WIDTH] * 2 + [_ROLE_WIDTH] * 2 + [_CHANNELS] * 2
        self.read = nn.Linear(width, sum(self.widths))
        self.reach = nn.Embedding(2 * LINK_KINDS + 1, 1)
        self.role = nn.Linear(_ROLE_WIDTH, len(_ROLES))
        self.channels = nn.Linear(len(_ROLES), _CHANNELS, bias=False)
        with torch.no_grad():
            kinds = torch.arange(LINK_KINDS)
            prior = -0.4 * (kinds // 6) - 12.0 * (kinds // 2 % 3 > 0)  # Near, and in one sentence.
            self.reach.weight[:, 0] = torch.cat([prior, prior, torch.zeros(1)])
            self.channels.weight.normal_(0, 0.6)
            self.read.weight[-2 * _CHANNELS :] *= 0.2

    def forward(self, states: Tensor, kinds: Tensor) -> Parse:
        dependent, head, own, of_head, as_dependent, as_head = self.read(states).split(
            self.widths, 1
        )
        places = torch.arange(states.shape[0], device=states.device)
        reach = torch.where(places[:, None] < places, kinds, kinds.T + LINK_KINDS)
        reach = torch.where(places[:, None] == places, 2 * LINK_KINDS, reach)
        heads = dependent @ head.T / 3 + self.reach(reach)[..., 0]
        chances = heads.softmax(-1)
        roles = self.role((own + chances @ of_head).relu())
        as_dependent = as_dependent + self.channels(roles.softmax(-1))
        return Parse(heads, roles, _severed(chances[..., None] * (as_dependent[:, None] + as_head)))


def _severed(arcs: Tensor) -> Tensor:
    """For each link, the sums of the arcs that leave its gap and that enter it, on either side."""
    both = torch.cat([arcs, arcs.transpose(0, 1)], dim=-1)  # [end in the gap, end outside, ...]
    up_to = both.cumsum(1)
    from_on = up_to[:, -1:] - up_to + both
    places = torch.arange(arcs.shape[0], device=arcs.device)
    is_ahead = (places[:, None] < places)[..., None].to(arcs.dtype)
    to_left = up_to.transpose(0, 1) * is_ahead  # [link's start, word after it, ...]
    to_right = from_on * is_ahead  # [word, link's end after it, ...]
    before = to_right.cumsum(0)
    return torch.cat([to_left.cumsum(1) - to_left, before[-1:] - before], dim=-1)


def parse_loss(parse: Parse, passage: Passage, arcs: Sequence[Arc]) -> Tensor:
    """The summed cross-entropy of each word's head and role. A word may span several tokens."""
    starts = [word.start for word in passage.words]

    def node_at(offset: int) -> int:
        node = bisect_right(starts, offset)
        return node if node and offset < passage.words[node - 1].end else 0

    heads, roles = [_UNKNOWN] * len(parse.heads), [_UNKNOWN] * len(parse.heads)
    for offset, head_offset, label in arcs:
        node, head = node_at(offset), node_at(head_offset)
        if not (node and head) or heads[node] != _UNKNOWN or (node == head) != (label == "ROOT"):
            continue
        if passage.sentence_of[node - 1] == passage.sentence_of[head - 1]:
            heads[node], roles[node] = head, _ROLE_OF.get(label, 0)
    targets = torch.tensor([heads, roles], device=parse.heads.device)
    loss = cross_entropy(parse.heads, targets[0], reduction="sum")
    return loss + cross_entropy(parse.roles, targets[1], reduction="sum")
