"""An ONNX Runtime session for a large model, which uses every core for one text."""

import os
from functools import partial
from typing import Protocol

import onnxruntime

from gistfit.parallel import usable_cores
from gistfit.runtime.devices import start_session
from gistfit.runtime.hub.graph import GraphBuilder
from gistfit.runtime.hub.weights import Weights


class Build(Protocol):
    def __call__(self, *, in_integers: bool) -> GraphBuilder: ...


def open_session(weights: Weights, build: Build, device: str) -> onnxruntime.InferenceSession:
    return start_session(device, partial(_prepared, weights, build))


def _prepared(
    weights: Weights, build: Build, is_on_cpu: bool
) -> tuple[bytes, onnxruntime.SessionOptions]:
    settings, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
    threads = os.environ.get("OMP_NUM_THREADS", "")  # As Ray and job schedulers set it.
    settings.intra_op_num_threads = int(threads) if threads.isdecimal() else usable_cores()
    # The graph is already fused, and only its float form has constants to fold.
    settings.graph_optimization_level = (
        levels.ORT_DISABLE_ALL if is_on_cpu else levels.ORT_ENABLE_BASIC
    )
    settings.enable_mem_pattern = False  # No two runs have the same shapes.
    settings.add_session_config_entry("session.force_spinning_stop", "1")
    settings.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(weights.folder)
    )
    return build(in_integers=is_on_cpu).serialize(), settings
