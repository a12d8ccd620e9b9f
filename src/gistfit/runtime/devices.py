"""Starting an ONNX Runtime session on the device that was asked for."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import onnxruntime

from gistfit import forking
from gistfit.errors import OptionError

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"

Prepare = Callable[[bool], tuple[bytes | Path, onnxruntime.SessionOptions]]
"""Returns a graph and its settings: for the CPU if it is given True, and else for CUDA."""


def check_device(device: str) -> None:
    """Refuse a device that this install lacks, before any model is fetched for it."""
    if device == "cuda" and _CUDA not in onnxruntime.get_available_providers():
        raise OptionError("the device cuda needs onnxruntime-gpu in place of onnxruntime")
    if device == "cuda" and not find_spec("onnx"):
        raise OptionError("the device cuda needs the package onnx")


def may_use_cuda(device: str) -> bool:
    """Return whether sessions on this device try CUDA first."""
    is_listed = device != "cpu" and _CUDA in onnxruntime.get_available_providers()
    return is_listed and find_spec("onnx") is not None


def runs_on_cpu(session: onnxruntime.InferenceSession) -> bool:
    return _CUDA not in session.get_providers()


def start_session(device: str, prepare: Prepare) -> Any:
    """Return a session on that device. Only "auto" takes the CPU where CUDA cannot start."""
    check_device(device)
    if may_use_cuda(device):
        # onnxruntime-gpu lists CUDA even where it cannot start it, and may then use the CPU.
        lack = "a GPU and CUDA libraries that ONNX Runtime can start"
        try:
            session = _session(*prepare(False), [_CUDA, _CPU])  # The CPU runs what CUDA lacks.
            if not runs_on_cpu(session):
                return session
        except Exception as error:  # ONNX Runtime's own errors share no narrower kind.
            lack += f": {error}".partition("\n")[0][:200]
        if device == "cuda":
            raise OptionError(f"the device cuda needs {lack}")
    return _session(*prepare(True), [_CPU])


def _session(
    graph: bytes | Path, settings: onnxruntime.SessionOptions, providers: list[str]
) -> Any:
    onnxruntime.disable_telemetry_events()  # Windows's own event log heeds no variable.
    settings.log_severity_level = 3
    # Its own fallback to the CPU would print to standard output.
    session = onnxruntime.InferenceSession(graph, settings, providers, enable_fallback=0)
    session.disable_fallback()  # Older releases ignore the argument.
    forking.never_free_in_child(session)
    return session
