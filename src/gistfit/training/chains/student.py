"""The student: an encoder under a head that scores links, and a small reranker of chains."""

from torch import Tensor, nn
from torch.nn.functional import embedding

from gistfit.engines.compress.passage import TRAITS
from gistfit.training.chains.links import LinkHead, around_words
from gistfit.training.chains.reranker import ChainReader, VerdictHead, WordVectors
from gistfit.training.encoder import Encoder

_LINK_HIDDEN = 96


class TextReader(nn.Module):
    """The part that runs once for each text."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.traits = nn.Embedding(TRAITS, encoder.width)
        self.links = LinkHead(encoder.width, _LINK_HIDDEN)
        self.word_vectors = WordVectors(encoder.width)
        nn.init.zeros_(self.traits.weight)

    def words(
        self, vectors: Tensor, traits: Tensor, anchors: Tensor, mask: Tensor | None = None
    ) -> Tensor:
        """Return the states around each word, [texts, nodes, 3, width]."""
        return around_words(PieceReader(self)(vectors, traits, mask), anchors)


class PieceReader(nn.Module):
    """The encoder of a `TextReader`, with the same weights by the same names."""

    def __init__(self, reader: TextReader) -> None:
        super().__init__()
        self.encoder, self.traits = reader.encoder, reader.traits

    def forward(self, vectors: Tensor, traits: Tensor, mask: Tensor | None = None) -> Tensor:
        """Return states [texts, pieces, width]."""
        states: Tensor = self.encoder(vectors + self.traits(traits).sum(-2), mask)
        return states


class LinkReader(nn.Module):
    """The rest of a `TextReader`, for one text and the links that are open in it."""

    def __init__(self, reader: TextReader) -> None:
        super().__init__()
        self.links, self.word_vectors = reader.links, reader.word_vectors

    def forward(
        self,
        states: Tensor,
        anchors: Tensor,
        marks: Tensor,
        sources: Tensor,
        targets: Tensor,
        kinds: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Return scores [styles, joints, links], and the reranker's word vectors."""
        words = embedding(anchors, states)[None]
        scores = self.links.listed(words, marks[None], sources, targets, kinds)
        return scores.permute(1, 2, 0), self.word_vectors(words)


class Student(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.pieces = nn.Embedding(len(encoder.table), encoder.width, _weight=encoder.table)
        self.text_reader = TextReader(encoder)
        self.chain_reader = ChainReader()
        self.verdict_head = VerdictHead()
