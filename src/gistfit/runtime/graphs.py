"""Running a model folder's graph with ONNX Runtime."""

import io
import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.lib.format import read_array_header_1_0, read_magic
from numpy.typing import NDArray
from tokenizers import Tokenizer

from gistfit.runtime.devices import start_session
from gistfit.runtime.folder import GRAPH, ModelFolder
from gistfit.runtime.pieces import Ints

TOKENIZER = "tokenizer.json"
PIECE_TABLE = "pieces.npy"
LENGTHS = "lengths"  # The input that tells a batched graph where each row's padding starts.


def _prepared(
    graph: bytes | Path, in_batches: bool, is_on_cpu: bool
) -> tuple[bytes | Path, onnxruntime.SessionOptions]:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1
    settings.enable_mem_pattern = False  # It would keep a plan for every shape that it meets.
    if is_on_cpu and isinstance(graph, Path) and _is_in_utf_8(graph):
        return graph, settings
    content = graph.read_bytes() if isinstance(graph, Path) else graph
    if is_on_cpu:
        return content, settings
    from gistfit.runtime.float_graph import in_floats

    return in_floats(content, LENGTHS if in_batches else None), settings


def _is_in_utf_8(path: Path) -> bool:
    """Return whether ONNX Runtime can open the path, which it spells in UTF-8 in any locale."""
    return os.fsencode(path) == str(path).encode(errors="replace")


class Graph:
    """On a CPU, it reads one text at a time on one thread.

    Int8 activations are scaled over a whole batch, so a batch would make each summary depend on
    its neighbours. With `in_batches`, an encoder on a GPU gains the input `LENGTHS`, if it can.
    """

    def __init__(
        self, graph: bytes | Path, device: str = "cpu", *, in_batches: bool = False
    ) -> None:
        """A session keeps any bytes that it is given, so a large graph should come as a path."""
        self._session = start_session(device, partial(_prepared, graph, in_batches))
        self.inputs = frozenset(each.name for each in self._session.get_inputs())

    @classmethod
    def load(cls, folder: ModelFolder, device: str) -> "Graph":
        return cls(folder.checked_path(GRAPH), device)

    def run(self, **inputs: NDArray[Any]) -> NDArray[np.float32]:
        return self.outputs(**inputs)[0]

    def outputs(self, **inputs: NDArray[Any]) -> list[NDArray[np.float32]]:
        outputs: list[NDArray[np.float32]] = self._session.run(None, inputs)
        return outputs


class PieceTable:
    """A tokenizer, and its pieces' frozen vectors as int8 with one scale a row."""

    def __init__(self, tokenizer: Tokenizer, rows: NDArray[np.void]) -> None:
        self.tokenizer, self._rows = tokenizer, rows

    @classmethod
    def load(cls, folder: ModelFolder) -> "PieceTable":
        content = folder.read(PIECE_TABLE)
        header = io.BytesIO(content)  # np.load would copy every row.
        read_magic(header)
        rows = np.frombuffer(content, read_array_header_1_0(header)[2], offset=header.tell())
        return cls(Tokenizer.from_buffer(folder.read(TOKENIZER)), rows)

    @classmethod
    def quantize(cls, tokenizer: Tokenizer, vectors: NDArray[np.float32]) -> "PieceTable":
        rows = np.zeros(len(vectors), [("scale", "<f4"), ("values", "i1", vectors.shape[1])])
        rows["scale"] = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
        rows["values"] = np.rint(vectors / rows["scale"][:, None])
        return cls(tokenizer, rows)

    def files(self) -> dict[str, bytes]:
        table = io.BytesIO()
        np.save(table, self._rows)
        return {PIECE_TABLE: table.getvalue(), TOKENIZER: self.tokenizer.to_str().encode()}

    def vectors(self, ids: Ints) -> NDArray[np.float32]:
        rows = self._rows[ids]
        vectors: NDArray[np.float32] = rows["values"] * rows["scale"][:, None]
        return vectors
