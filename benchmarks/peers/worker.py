"""One job in a process of its own. It reads JSON from standard input, and prints one line of it."""

import json
import re
import sys
import time
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from peers.systems import SYSTEMS

FIRST_TEXT = (
    "The ferry to Holm Island will not run on Monday morning because of high winds in the strait, "
    "the operator said."
)


def run_system(name: str, tasks: dict[str, Any]) -> dict[str, Any]:
    write = SYSTEMS[name].load()
    write(FIRST_TEXT, 60)
    answer: dict[str, Any] = {"ready_at": time.time()}
    for task, (limit, texts) in tasks.items():
        outputs, seconds = [], []
        for text in texts:
            started = time.perf_counter()
            outputs.append(write(text, limit))
            seconds.append(time.perf_counter() - started)
        answer[task] = {"outputs": outputs, "seconds": seconds, "peak_mb": _peak_megabytes()}
    return answer


def _peak_megabytes() -> int:
    """Unlike getrusage's figure, this one leaves out the parent's memory."""
    status = Path("/proc/self/status").read_text()
    return round(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024)


if __name__ == "__main__":
    job = resolve_name(sys.argv[1])  # So a job imports only what it needs.
    print("\n" + json.dumps(job(**json.load(sys.stdin))))
