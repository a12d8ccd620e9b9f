"""A student as the files of a model folder, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gistfit.engines.compress.knapsack import Link
from gistfit.engines.compress.passage import SPACE, Passage, describe
from gistfit.engines.compress.reranker import CHAIN_READER, VERDICT_HEAD, chain_steps
from gistfit.engines.compress.scoring import LINK_HEAD
from gistfit.engines.compress.verdicts import ASK_FEATURES
from gistfit.runtime.folder import GRAPH, ModelFolder
from gistfit.runtime.graphs import PieceTable
from gistfit.runtime.reranking.adapter import ADAPTER
from gistfit.text.source import Source
from gistfit.training.chains.student import LinkReader, PieceReader, Student
from gistfit.training.encoder import Encoder
from gistfit.training.export import checkpoint_weights, export_graph, graph_weights, load_weights

_EXAMPLE = "The exporter traces one example. Its sizes must all differ, and be more than two."
_PARTS = {
    GRAPH: "text_reader",
    LINK_HEAD: "text_reader",
    CHAIN_READER: "chain_reader",
    VERDICT_HEAD: "verdict_head",
}
_RERANKER = ("text_reader.word_vectors.", "chain_reader.", "verdict_head.")
# The first part of each name in a format-1 folder, and where that weight belongs.
_FORMAT_1_PLACES = dict.fromkeys(("encoder", "traits"), "text_reader.") | dict.fromkeys(
    ("leaving", "arriving", "marks", "kinds", "link", "kind_bonus"), "text_reader.links."
)


def piece_table(student: Student) -> PieceTable:
    vectors = student.pieces.weight.detach().cpu().numpy()
    return PieceTable.quantize(student.text_reader.encoder.tokenizer, vectors)


@torch.no_grad()
def student_files(student: Student) -> dict[str, bytes]:
    """Return the four graphs and the piece table of a student that is on the CPU."""
    pieces, source = piece_table(student.eval()), Source(_EXAMPLE)
    features = describe(Passage.of(source, source.sentences), pieces.tokenizer)
    piece_reader, link_reader = PieceReader(student.text_reader), LinkReader(student.text_reader)
    text = _tensors(vectors=pieces.vectors(features.ids)[None], traits=features.traits[None])
    sources, targets = np.triu_indices(len(features.kinds), 1)
    links = {"states": piece_reader(**text)[0]} | _tensors(
        anchors=features.anchors,
        marks=features.marks,
        sources=sources,
        targets=targets,
        kinds=features.kinds[sources, targets].astype(np.int64),
    )
    steps = chain_steps([Link(node, SPACE) for node in range(1, 7)], features.kinds)
    chain = {"vectors": link_reader(**links)[1]}
    chain |= _tensors(steps=steps[None, None], styles=np.zeros((1, 1), np.int64))
    summaries = student.chain_reader(**chain)[0].repeat(3, 1)
    asks = {"summaries": summaries, "asks": torch.zeros(len(summaries), ASK_FEATURES)}
    chain_axes = {"vectors": [1], "steps": [2], "styles": []}
    return {
        GRAPH: export_graph(piece_reader, text, {name: [1] for name in text}),
        LINK_HEAD: export_graph(link_reader, links, {name: [0] for name in links}),
        CHAIN_READER: export_graph(student.chain_reader, chain, chain_axes),
        VERDICT_HEAD: export_graph(student.verdict_head, asks, {name: [0] for name in asks}),
        **pieces.files(),
    }


def _tensors(**arrays: NDArray[Any]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def load_student(
    folder: ModelFolder, dropout: float = 0.0, layers: int | None = None
) -> tuple[Student, bool]:
    """Return a folder's student, and whether its reranker came too or is still untrained."""
    stored = folder.settings["layers"]
    encoder = Encoder(folder.settings["base"], dropout, min(layers or stored, stored), folder)
    student = Student(encoder)
    table = PieceTable.load(folder).vectors(np.arange(student.pieces.num_embeddings))
    weights = {"pieces.weight": torch.from_numpy(table)} | _stored_weights(folder)
    has_reranker = any(name.startswith("chain_reader.") for name in weights)
    new = () if has_reranker else (*_RERANKER, "text_reader.links.dropped.")
    load_weights(student, weights, folder, new)
    return student, has_reranker


def _stored_weights(folder: ModelFolder) -> dict[str, Tensor]:
    """Return the checkpoint's weights, or failing that the int8 graphs', by a `Student`'s names."""
    # A checkpoint holds an adapter apart from the matrices, and the graph holds them merged.
    weights = None if folder.has(ADAPTER) else checkpoint_weights(folder)
    if folder.format == 1:
        return _migrated(weights or graph_weights(folder.read(GRAPH)))
    if weights:
        return {name.removeprefix("student."): weight for name, weight in weights.items()}
    return {
        f"{part}.{name}": weight
        for file, part in _PARTS.items()
        if folder.has(file)
        for name, weight in graph_weights(folder.read(file)).items()
    }


def _migrated(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return the encoder and link head of format 1. Its parse head has no place, and is lost."""
    return {
        place + name: weight
        for name, weight in weights.items()
        if (place := _FORMAT_1_PLACES.get(name.partition(".")[0]))
    }
