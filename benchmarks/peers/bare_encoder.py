"""The encoder that `compress` is built on, bare and in float32, as fast as ONNX Runtime runs it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

BARE_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
_BATCH = 16  # Larger ones are no faster, and have more padding.
_MASKED = -10_000.0


def exported(source: Path) -> Path:
    """Return the graph of the model in `source`. It is made once, in Hugging Face's cache."""
    from huggingface_hub import cached_assets_path

    graph = cached_assets_path("gistfit-benchmarks", BARE_ENCODER, source.name) / "model.onnx"
    if not graph.exists():
        _export(source, unfinished := graph.with_suffix(".partial"))
        unfinished.rename(graph)
    return graph


def run_bare_encoder(graph: str, tokenizer_file: str, texts: list[str]) -> int:
    """Return how many it encoded. Each core takes whole batches, of texts of like length."""
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    from gistfit.parallel import usable_cores

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, settings, ["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(tokenizer_file)
    tokenizer.no_padding()
    rows = sorted((encoding.ids for encoding in tokenizer.encode_batch(texts)), key=len)

    def encode(first: int) -> int:
        batch = rows[first : first + _BATCH]
        ids = np.array([row + [0] * (len(batch[-1]) - len(row)) for row in batch], np.int64)
        return len(session.run(None, {"ids": ids})[0])

    with ThreadPoolExecutor(usable_cores()) as pool:
        return sum(pool.map(encode, range(0, len(rows), _BATCH)))


def _export(source: Path, graph: Path) -> None:
    """ONNX Runtime fuses the graph as it loads. Its optimiser for transformers makes it slower."""
    import torch
    from transformers import AutoModel

    class Encoder(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.bert = AutoModel.from_pretrained(source, attn_implementation="eager")

        def forward(self, ids: torch.Tensor) -> Any:
            mask = _MASKED * (ids[:, None, None] == 0).float()
            return self.bert.encoder(self.bert.embeddings(input_ids=ids), mask)[0]

    torch.onnx.export(
        Encoder().eval(),
        (torch.ones(2, 8, dtype=torch.long),),
        graph,
        input_names=["ids"],
        dynamic_axes={"ids": {0: "texts", 1: "pieces"}},
        opset_version=17,
        dynamo=False,
    )
