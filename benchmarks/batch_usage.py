"""The memory and CPU time of a command and of every process that it starts. For Linux."""

import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

BATCH = ("-m", "gistfit", "batch", "--quiet")


class Usage(NamedTuple):
    megabytes: float  # The sum of each process's peak.
    cpu_seconds: float


def usage_of(*arguments: object) -> Usage:
    """Run Python with these arguments. Ray's workers are never waited for, so they are polled."""
    seen: dict[int, Usage] = {}
    line = [sys.executable, *map(str, arguments)]
    with psutil.Popen(line, stderr=subprocess.PIPE, text=True) as command:
        while command.poll() is None:
            for process in [command, *command.children(recursive=True)]:
                with suppress(psutil.Error, OSError):
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    if peak := re.search(r"VmHWM:\s*(\d+)", status):
                        seen[process.pid] = Usage(int(peak[1]) / 1024, sum(process.cpu_times()[:2]))
            time.sleep(0.2)
        if command.returncode:
            raise SystemExit(command.stderr.read())
    return Usage(*map(sum, zip(*seen.values(), strict=True)))
