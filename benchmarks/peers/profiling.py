"""Where a call's time goes, and how near the encoder comes to the processor's int8 rate."""

import json
import re
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from gistfit.runtime.graphs import Graph
from peers.systems import ours

_PRODUCTS = re.compile(r"MatMul|Gemm|Attention")
_LAYERS, _WIDTH, _INNER = 12, 384, 1536
# In the int8 products alone: attention's four matrices, and the two that follow it.
_MULTIPLY_ADDS_A_PIECE = _LAYERS * (4 * _WIDTH**2 + 2 * _WIDTH * _INNER)
_MATRIX_SIDE, _MATRIX_TURNS = 1024, 100


class Call(NamedTuple):
    """One text's time on its thread, in seconds."""

    whole: float
    in_graphs: float
    in_encoder: float
    pieces: int


def graph_shares(engine: str, limit: int, texts: list[str]) -> list[float]:
    """Return the shares of time in matrix products, in other operators, and outside the graphs."""
    in_graphs = median(call.in_graphs / call.whole for call in _calls(engine, limit, texts))
    products = _product_share(engine, limit, texts)
    return [in_graphs * products, in_graphs * (1 - products), 1 - in_graphs]


def encoder_rate(limit: int, texts: list[str]) -> float:
    """Return the multiply-adds a second of `compress`'s encoder, over the whole of its graph."""
    calls = [call for call in _calls("compress", limit, texts) if call.pieces]
    return _MULTIPLY_ADDS_A_PIECE * median(call.pieces / call.in_encoder for call in calls)


def matrix_rate() -> float:
    """Return the multiply-adds a second of one large int8 product on one thread, at its best."""
    shape, chance = (_MATRIX_SIDE, _MATRIX_SIDE), np.random.default_rng(0)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["rows", "weights"], ["product"])],
        "product",
        [helper.make_tensor_value_info("rows", TensorProto.UINT8, shape)],
        [helper.make_tensor_value_info("product", TensorProto.INT32, shape)],
        [numpy_helper.from_array(chance.integers(-64, 64, shape, np.int8), "weights")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), settings, ["CPUExecutionProvider"]
    )
    rows, seconds = chance.integers(0, 256, shape, np.uint8), []
    for _ in range(_MATRIX_TURNS):
        started = time.thread_time()
        session.run(None, {"rows": rows})
        seconds.append(time.thread_time() - started)
    return _MATRIX_SIDE**3 / min(seconds)


def _calls(engine: str, limit: int, texts: list[str]) -> list[Call]:
    write, run, calls = ours(engine=engine), Graph.outputs, []
    runs: list[tuple[float, int]] = []  # Seconds, and the pieces that the encoder was given.

    def timed(graph: Graph, **inputs: Any) -> Any:
        started = time.thread_time()
        outputs = run(graph, **inputs)
        seconds = time.thread_time() - started
        runs.append((seconds, inputs["traits"][..., 0].size if "traits" in inputs else 0))
        return outputs

    with patch.object(Graph, "outputs", timed):
        for text in texts:
            runs.clear()
            started = time.thread_time()
            write(text, limit)
            calls.append(
                Call(
                    whole=time.thread_time() - started,
                    in_graphs=sum(seconds for seconds, _ in runs),
                    in_encoder=sum(seconds for seconds, pieces in runs if pieces),
                    pieces=sum(pieces for _, pieces in runs),
                )
            )
    return calls


def _product_share(engine: str, limit: int, texts: list[str]) -> float:
    """By ONNX Runtime's profiler, which adds too much time of its own to measure the rest."""
    open_session, sessions = onnxruntime.InferenceSession, []
    with TemporaryDirectory() as folder:

        def open_profiled(content: bytes, settings: Any, *rest: Any, **named: Any) -> Any:
            settings.enable_profiling = True
            settings.profile_file_prefix = f"{folder}/{len(sessions)}"
            sessions.append(open_session(content, settings, *rest, **named))
            return sessions[-1]

        with patch.object(onnxruntime, "InferenceSession", open_profiled):
            write = ours(engine=engine)
        for text in texts:
            write(text, limit)
        events = [
            e for each in sessions for e in json.loads(Path(each.end_profiling()).read_bytes())
        ]
    kernels = [event for event in events if event["name"].endswith("_kernel_time")]
    products = [each for each in kernels if _PRODUCTS.search(each["args"]["op_name"])]
    return sum(each["dur"] for each in products) / sum(each["dur"] for each in kernels)
