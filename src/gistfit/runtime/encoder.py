"""Running `compress`'s encoder: one text at a time on a CPU, and in batches on a GPU."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from gistfit.runtime.graphs import LENGTHS, Graph
from gistfit.runtime.pieces import MAX_PIECES, Floats, Ints

Encode = Callable[[Floats, Ints], Floats]
"""Returns the states [pieces, width] of one text, from its pieces' vectors and traits."""

_SHORTEST_ROW = 32


def open_encoder(path: Path, device: str) -> Encode:
    graph = Graph(path, device, in_batches=True)
    if LENGTHS not in graph.inputs:
        return lambda vectors, traits: graph.run(vectors=vectors[None], traits=traits[None])[0]
    from gistfit.runtime.gathering import Gatherer

    gatherer = Gatherer(partial(encode_together, graph))
    return lambda vectors, traits: gatherer.run((vectors, traits))


def encode_together(graph: Graph, texts: Sequence[tuple[Floats, Ints]]) -> list[Floats]:
    """Return the states of each text.

    A GPU picks its kernels, and so its rounding, by the shape of a batch. So each batch is padded
    to `MAX_PIECES` pieces in all, in rows whose length only a text's own length decides.
    """
    by_row: dict[int, list[int]] = defaultdict(list)
    for number, (vectors, _) in enumerate(texts):
        by_row[max(_SHORTEST_ROW, 1 << (len(vectors) - 1).bit_length())].append(number)
    states: dict[int, Floats] = {}
    for row, numbers in by_row.items():
        rows = MAX_PIECES // row
        for first in range(0, len(numbers), rows):
            batch = numbers[first : first + rows]
            padded = _run_padded(graph, [texts[number] for number in batch], (rows, row))
            states |= {n: each[: len(texts[n][0])] for n, each in zip(batch, padded, strict=False)}
    return [states[number] for number in range(len(texts))]


def _run_padded(
    graph: Graph, texts: Sequence[tuple[Floats, Ints]], shape: tuple[int, int]
) -> Floats:
    vectors, traits = (np.zeros((*shape, each.shape[1]), each.dtype) for each in texts[0])
    lengths = np.ones(shape[0], np.int32)  # An empty row still needs a piece to attend to.
    for row, (own_vectors, own_traits) in enumerate(texts):
        lengths[row] = length = len(own_vectors)
        vectors[row, :length], traits[row, :length] = own_vectors, own_traits
    return graph.run(vectors=vectors, traits=traits, **{LENGTHS: lengths})
