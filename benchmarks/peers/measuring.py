"""The measurements. Each starts fresh processes, one after another, and returns plain data."""

import compileall
import json
import os
import re
import subprocess
import sys
import time
from importlib import metadata
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from doc_tables import processor_name

import gistfit
from gistfit.evaluation.rouge import score
from gistfit.evaluation.systems import Case, cut_at_word
from gistfit.parallel import usable_cores
from peers.bare_encoder import BARE_ENCODER, exported
from peers.inputs import LIMITS, PROFILED_LIMITS, Row, read_inputs
from peers.installs import download, install_megabytes
from peers.systems import SYSTEMS
from peers.worker import FIRST_TEXT

_BULK_ROWS, _PROFILED_ROWS, _STARTS, _SERVED_SECONDS = 3000, 50, 7, 8
_PROFILED = {"compress": ("sentences", "paragraphs"), "nacc": ("sentences",)}
_COMMAND = ("-m", "gistfit")


class Bench:
    """`scale` multiplies every sample size."""

    def __init__(self, scale: float) -> None:
        self._scale, self._inputs = scale, read_inputs()
        compileall.compile_dir(Path(gistfit.__file__).parent, quiet=1)  # As pip does.

    def system(self, name: str) -> dict[str, Any]:
        system = SYSTEMS[name]
        measured: dict[str, Any] = {"install_mb": install_megabytes(system)}
        sizes = zip(LIMITS, system.sizes, strict=True)
        rows = {task: self._rows(task, size) for task, size in sizes if size}
        tasks = {task: (LIMITS[task], [row.text for row in rows[task]]) for task in rows}
        started = time.time()
        answer = _work("peers.worker:run_system", name=name, tasks=tasks)
        measured["cold_seconds"] = round(answer["ready_at"] - started, 3)
        return measured | {task: _scored(answer[task], rows[task], LIMITS[task]) for task in rows}

    def bulk(self) -> dict[str, Any]:
        """Whole commands, from start to exit, on every core."""
        texts = [row.text for row in self._rows("bulk", _BULK_ROWS)]
        folder = download(BARE_ENCODER)
        files = {"graph": str(exported(folder)), "tokenizer_file": f"{folder}/tokenizer.json"}
        started = time.perf_counter()
        _work("peers.bare_encoder:run_bare_encoder", **files, texts=texts)
        seconds = {"bare": time.perf_counter() - started}
        choices = {name: ["--engine", name] for name in ("compress", "nacc")}
        with TemporaryDirectory() as scratch:
            table = Path(scratch, "rows.jsonl")
            table.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
            batch = [*_COMMAND, "batch", str(table), "--max", str(LIMITS["sentences"])]
            for name, flags in choices.items():
                output = f"{scratch}/{name}.jsonl"
                seconds[name] = _timed(*batch, "-o", output, "--device", "cpu", *flags)
        return {"rows": len(texts), "seconds": seconds}

    def start(self) -> dict[str, float]:
        commands = {
            "onnxruntime": ["-c", "import onnxruntime"],
            "summary": [*_COMMAND, "--max", "60", "--device", "cpu", "-t", FIRST_TEXT],
            "fits": [*_COMMAND, "--max", "600", "-t", FIRST_TEXT],
            "help": [*_COMMAND, "--help"],
        }
        turns = range(self._size(_STARTS))
        times = [{name: _timed(*command) for name, command in commands.items()} for _ in turns]
        return {name: median(turn[name] for turn in times) for name in commands}

    def server(self) -> dict[str, float]:
        return _work("server:rates", seconds=_SERVED_SECONDS * self._scale)

    def profile(self) -> dict[str, Any]:
        return {
            engine: {t: self._profiled("graph_shares", t, engine=engine) for t in tasks}
            for engine, tasks in _PROFILED.items()
        }

    def int8(self) -> dict[str, float]:
        """Multiply-adds a second, on one thread."""
        rates = {task: self._profiled("encoder_rate", task) for task in ("sentences", "passages")}
        return rates | {"matrix": _work("peers.profiling:matrix_rate")}

    def _profiled(self, job: str, task: str, **arguments: str) -> Any:
        texts = [row.text for row in self._rows(task, _PROFILED_ROWS)]
        return _work(
            f"peers.profiling:{job}", limit=PROFILED_LIMITS[task], texts=texts, **arguments
        )

    def _rows(self, task: str, size: int) -> list[Row]:
        return self._inputs[task][: self._size(size)]

    def _size(self, size: int) -> int:
        return max(1, round(size * self._scale))


def describe_machine() -> dict[str, Any]:
    processor = Path("/proc/cpuinfo").read_text()
    packages = ("onnxruntime", "torch", "transformers", "sumy")
    return {
        "processor": processor_name(),
        "cores": usable_cores(),
        "has_vnni": "vnni" in processor,
        "versions": {package: metadata.version(package) for package in packages},
    }


def _scored(answer: dict[str, Any], rows: list[Row], limit: int) -> dict[str, Any]:
    """An overrun is counted, and then cut at a word before it is scored. No text is stored."""
    outputs = [output.strip() for output in answer["outputs"]]
    scores = [
        score(cut_at_word(Case(0, output, limit, ())), row.references)
        for output, row in zip(outputs, rows, strict=True)
        if row.references
    ]
    return {
        "ms": [float(f"{1000 * each:.4g}") for each in answer["seconds"]],
        "peak_mb": answer["peak_mb"],
        "overruns": sum(len(output) > limit for output in outputs),
        "rouge": [[round(100 * r.f1, 1) for r in (s.rouge1, s.rouge2, s.rougeL)] for s in scores],
    }


def _work(job: str, **arguments: Any) -> Any:
    printed = _python("-m", "peers.worker", job, given=json.dumps(arguments))
    return json.loads(printed.splitlines()[-1])


def _timed(*arguments: str) -> float:
    started = time.perf_counter()
    _python(*arguments)
    return time.perf_counter() - started


def _python(*arguments: str, given: str = "") -> str:
    """Run as for a user, whatever limits on threads and settings of malloc the caller has."""
    tuning = re.compile(r"\w+_NUM_THREADS|MALLOC_\w+")
    environment = {name: value for name, value in os.environ.items() if not tuning.fullmatch(name)}
    process = subprocess.run(
        [sys.executable, *arguments],
        input=given,
        text=True,
        capture_output=True,
        cwd=Path(__file__).parents[1],
        env=environment,
    )
    if process.returncode:
        sys.exit(f"python {' '.join(arguments)} failed:\n{process.stderr}")
    return process.stdout
