"""A `compress` folder that lacks its encoder, and the whole one that the hub's weights make of it.

Its graph has no matrices or position table, and it has no piece table. `adapter.npz` holds the
low-rank factors to add to each matrix, as `down.MODULE` and `up.MODULE`.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import regex
from onnx import numpy_helper
from tokenizers import Tokenizer

from gistfit.runtime.float_graph import TRANSPOSED, quantized_weight
from gistfit.runtime.folder import CARD, GRAPH, ModelFolder, write_folder
from gistfit.runtime.graphs import PIECE_TABLE, TOKENIZER, PieceTable
from gistfit.runtime.hub.weights import HubModel, opened_files
from gistfit.runtime.reranking.adapter import read_adapter

_BODY, _POSITIONS = "encoder.body.", "embeddings.position_embeddings.weight"
_OTHER_SCRIPT = regex.compile(r"[^\p{Latin}\p{Common}\p{Inherited}µμ]")


def hollow_files(whole: ModelFolder) -> dict[str, bytes]:
    """Return the files of a folder that was trained with `--rank`, less all that its base has."""
    files = {name: whole.read(name) for name in whole.names if name not in (PIECE_TABLE, TOKENIZER)}
    model = onnx.load_from_string(files[GRAPH])
    for tensor in list(model.graph.initializer):
        name = tensor.name
        if name.startswith(_BODY) and (TRANSPOSED in name or name.endswith(_POSITIONS)):
            model.graph.initializer.remove(tensor)
    return files | {GRAPH: model.SerializeToString()}


def latin_pieces(tokenizer: dict[str, Any]) -> tuple[Tokenizer, list[int]]:
    """Return a unigram tokenizer less its pieces of other scripts, and the ids that it kept.

    Latin text is split as before, in less than half of the memory.
    """
    pieces = tokenizer["model"]["vocab"]
    kept = [number for number, (piece, _) in enumerate(pieces) if not _OTHER_SCRIPT.search(piece)]
    own = {
        "model": tokenizer["model"] | {"vocab": [pieces[number] for number in kept]},
        "added_tokens": [
            each | {"id": kept.index(each["id"])} for each in tokenizer["added_tokens"]
        ],
        "truncation": None,
        "padding": None,
    }
    return Tokenizer.from_str(json.dumps(tokenizer | own)), kept


def fill(hollow: ModelFolder, base: HubModel, source: dict[str, Path], folder: Path) -> None:
    """Write the whole folder, from the hollow one and the base's files."""
    files = {name: hollow.read(name) for name in hollow.names}
    model, adapter = onnx.load_from_string(files[GRAPH]), read_adapter(hollow)
    _, whole_tokenizer, tensors = opened_files(base, source)
    with tensors:
        arrays = {_BODY + _POSITIONS: tensors.get_tensor(_POSITIONS)}
        for name in (name.removeprefix("up.") for name in adapter if name.startswith("up.")):
            weight = tensors.get_tensor(f"{name}.weight")
            weight += adapter[f"up.{name}"] @ adapter[f"down.{name}"]
            arrays |= quantized_weight(f"{_BODY}{name}.weight{TRANSPOSED}", weight.T)
        tokenizer, kept = latin_pieces(whole_tokenizer)
        vectors = tensors.get_tensor("embeddings.word_embeddings.weight")[kept]
    model.graph.initializer.extend(
        numpy_helper.from_array(np.ascontiguousarray(array), name) for name, array in arrays.items()
    )
    files |= {GRAPH: model.SerializeToString(), **PieceTable.quantize(tokenizer, vectors).files()}
    card = (hollow.path / CARD).read_text("utf-8")
    write_folder(folder, hollow.engine, hollow.settings, hollow.history, files, card)
