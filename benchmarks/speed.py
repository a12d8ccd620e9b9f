"""Time and memory on one core, beside the bare encoder in eager torch.

Usage: GISTFIT_DATA=CORPORA python benchmarks/speed.py
"""

import gzip
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch
from transformers import AutoModel, AutoTokenizer

import gistfit
from gistfit.training.encoder import DEFAULT_BASE

# A fresh process, so that its peak memory holds no torch. VmHWM starts anew at exec.
_CHILD = """
import re, sys, time, gistfit
text, summarizer = sys.stdin.read(), gistfit.Summarizer()
summarizer.load()
started = time.perf_counter()
summarizer.summarize(text, 280)
seconds = time.perf_counter() - started
print(seconds, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def texts(corpus: str, split: str) -> list[str]:
    with gzip.open(Path(os.environ["GISTFIT_DATA"], corpus, f"{split}.jsonl.gz"), "rt") as lines:
        return [json.loads(line)["text"] for line in lines]


def bare_encoder() -> Callable[[str], object]:
    torch.set_num_threads(1)
    tokenizer, model = (each.from_pretrained(DEFAULT_BASE) for each in (AutoTokenizer, AutoModel))
    return torch.inference_mode()(lambda text: model(**tokenizer(text, return_tensors="pt")))


def time_sentences() -> None:
    systems: dict[str, Callable[[str], object]] = {
        "bare encoder, eager torch": bare_encoder(),
        "`compress`, end to end": lambda text: gistfit.summarize(text, 60),
        "`nacc`, end to end": lambda text: gistfit.summarize(text, 60, engine="nacc"),
    }
    times: dict[str, list[float]] = {name: [] for name in systems}
    # The systems take turns, so that a busy moment costs them all alike.
    for text in [text for text in texts("google_compression", "test") if len(text) > 60][:520]:
        for name, system in systems.items():
            started = time.perf_counter()
            system(text)
            times[name].append(1000 * (time.perf_counter() - started))
    print("| One sentence | Median ms | 95th percentile |\n|---|--:|--:|")
    for name, each in times.items():
        warm = sorted(each[20:])
        print(f"| {name} | {median(warm):.1f} | {warm[int(0.95 * len(warm))]:.1f} |")


def time_documents() -> None:
    words = "\n\n".join(texts("cnndm", "train")[:2000]).split(" ")
    print("\n| Words | Characters | Seconds | Peak MB |\n|--:|--:|--:|--:|")
    for count in (700, 7000, 70_000, 700_000):
        text = " ".join(words[:count])
        printed = subprocess.check_output([sys.executable, "-c", _CHILD], input=text, text=True)
        seconds, kilobytes = map(float, printed.split())
        print(f"| {count:,} | {len(text):,} | {seconds:.2f} | {kilobytes / 1024:.0f} |")


if __name__ == "__main__":
    time_sentences()
    time_documents()
