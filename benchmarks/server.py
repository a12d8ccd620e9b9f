"""The server on loopback, beside `gistfit batch` and the library. It takes up to two minutes.

Usage: GISTFIT_DATA=CORPORA python benchmarks/server.py [SECONDS FOR EACH LOAD]
"""

import asyncio
import gzip
import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import psutil
from samples import SPANISH

import gistfit

LIMIT = 60
CLIENTS = 16
IDLE_TEXTS = 200
OVERLOAD = 10
FLOODERS = 256  # More connections than the workers and the queue hold together.
FEW_ROWS = 1000  # Enough that batch starts processes, as it does in a long run.
GISTFIT = [sys.executable, "-m", "gistfit"]


def sentences() -> list[str]:
    path = Path(os.environ["GISTFIT_DATA"], "google_compression", "test.jsonl.gz")
    with gzip.open(path, "rt") as lines:
        return [text for line in lines if len(text := json.loads(line)["text"]) > LIMIT]


class Client:
    """Bare HTTP on one connection, since the client shares its cores with the server."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def several(cls, port: int, count: int) -> list["Client"]:
        return [cls(*await asyncio.open_connection("127.0.0.1", port)) for _ in range(count)]

    async def summarize(self, text: str) -> tuple[int, bytes, float]:
        """The status, the body and the milliseconds taken."""
        started = time.perf_counter()
        body = json.dumps({"text": text, "max": LIMIT}).encode()
        self._writer.write(
            b"POST /v1/summarize HTTP/1.1\r\nHost: localhost\r\n"
            b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        head = await self._reader.readuntil(b"\r\n\r\n")
        answer = await self._reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        return int(head[9:12]), answer, 1000 * (time.perf_counter() - started)


async def time_idle(port: int, texts: list[str]) -> None:
    for text in texts:  # The server has seen them too, and has loaded all that they need.
        gistfit.summarize(text, LIMIT)
    (client,) = await Client.several(port, 1)
    library, server = [], []
    for text in texts:  # They take turns, so that a busy moment costs both alike.
        started = time.perf_counter()
        gistfit.summarize(text, LIMIT)
        library.append(1000 * (time.perf_counter() - started))
        server.append((await client.summarize(text))[2])
    added = [whole - bare for whole, bare in zip(server, library, strict=True)]
    print("| One sentence, idle | Median ms | 95th percentile |\n|---|--:|--:|")
    for name, times in {"library": library, "server": server, "added": added}.items():
        print(f"| {name} | {median(times):.1f} | {quantiles(times, n=20)[-1]:.1f} |")


async def time_clients(port: int, texts: list[str], seconds: float) -> tuple[list[str], float]:
    """The summaries that were written in the time, and their rate."""
    clients, waiting, summaries = await Client.several(port, CLIENTS), enumerate(cycle(texts)), {}
    started = time.perf_counter()

    async def work(client: Client) -> None:
        while time.perf_counter() < started + seconds:
            number, text = next(waiting)
            summaries[number] = json.loads((await client.summarize(text))[1])["text"]

    await asyncio.gather(*map(work, clients))
    rate = len(summaries) / (time.perf_counter() - started)
    return [summaries[number] for number in sorted(summaries)], rate


def run_batch(texts: Iterator[str]) -> tuple[list[str], float]:
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        line = [*GISTFIT, "batch", source, "-o", output, "--max", str(LIMIT)]
        started = time.perf_counter()
        subprocess.run(line, check=True, capture_output=True)
        seconds = time.perf_counter() - started
        return [json.loads(row)["summary"] for row in output.read_bytes().splitlines()], seconds


def time_batch(texts: list[str], rows: int) -> tuple[list[str], float]:
    """The summaries and their rate. The server's rate leaves out its start, so this does too."""
    _, start = run_batch(islice(cycle(texts), FEW_ROWS))
    summaries, seconds = run_batch(islice(cycle(texts), FEW_ROWS + rows))
    return summaries, rows / (seconds - start)


def compare_with_batch(texts: list[str], served: list[str], rate: float) -> None:
    summaries, batch_rate = time_batch(texts, len(served))
    same = sum(ours == theirs for ours, theirs in zip(served, summaries, strict=False))
    print("\n| | Sentences a second | Of batch's rate |\n|---|--:|--:|")
    print(f"| `batch` | {batch_rate:.0f} | |")
    print(f"| server, {CLIENTS} clients | {rate:.0f} | {rate / batch_rate:.0%} |")
    print(f"\n{same:,} of {len(served):,} summaries were the same.")


async def overload(port: int, pid: int, texts: list[str], rate: float, seconds: float) -> None:
    """Requests go out on a schedule, whether or not earlier ones have been answered."""
    idle: asyncio.Queue[Client] = asyncio.Queue()
    for client in await Client.several(port, FLOODERS):
        idle.put_nowait(client)
    times, memory = defaultdict(list), []

    async def send(client: Client, text: str) -> None:
        status, _, milliseconds = await client.summarize(text)
        times[status].append(milliseconds)
        idle.put_nowait(client)

    started = time.perf_counter()
    async with asyncio.TaskGroup() as group:
        for number, text in enumerate(cycle(texts)):
            elapsed = time.perf_counter() - started
            if elapsed >= len(memory) * seconds / 4:
                memory.append(megabytes(pid))
            if elapsed >= seconds:
                break
            if (early := number / (OVERLOAD * rate) - elapsed) > 0:
                await asyncio.sleep(early)
            group.create_task(send(await idle.get(), text))
    offered = sum(map(len, times.values())) / seconds
    taken = time.perf_counter() - started  # The queue's last answers come after the last request.
    print(f"\n| At {offered / rate:.1f} times capacity | A second | Median ms | 99th percentile |")
    print("|---|--:|--:|--:|")
    for status, each in sorted(times.items()):
        slowest = quantiles(each, n=100, method="inclusive")[-1]
        print(f"| {status} | {len(each) / taken:.0f} | {median(each):.1f} | {slowest:.1f} |")
    print(f"\nMB in all processes, before and after each quarter: {', '.join(map(str, memory))}")


def megabytes(pid: int) -> int:
    server = psutil.Process(pid)
    return sum(each.memory_info().rss for each in (server, *server.children())) // 2**20


@contextmanager
def warm_server(texts: list[str], seconds: float) -> Iterator[tuple[int, int]]:
    """The port and the process id of a server that has loaded all that it needs."""
    with subprocess.Popen([*GISTFIT, "serve", "--port", "0"], stderr=subprocess.PIPE) as server:
        try:
            port = int(server.stderr.readline().rpartition(b":")[2])
            for warming in ([SPANISH], texts):
                asyncio.run(time_clients(port, warming, seconds / 5))
            yield port, server.pid
        finally:
            server.terminate()


def rates(seconds: float) -> dict[str, float]:
    """Sentences a second through the server and through `batch`, for speed.py."""
    texts = sentences()
    with warm_server(texts, seconds) as (port, _):
        served, rate = asyncio.run(time_clients(port, texts, seconds))
    return {"served": rate, "batch": time_batch(texts, len(served))[1]}


def main(seconds: float) -> None:
    texts = sentences()
    with warm_server(texts, seconds) as (port, pid):
        served, rate = asyncio.run(time_clients(port, texts, seconds))
        asyncio.run(time_idle(port, texts[: min(len(served), IDLE_TEXTS)]))
        compare_with_batch(texts, served, rate)
        asyncio.run(overload(port, pid, texts, rate, seconds))


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 15)
