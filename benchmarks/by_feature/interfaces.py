"""The five interfaces. Each has a method for every action that it offers.

A method returns the lines that each text got. `cpu_seconds` counts the interface's own processes.
"""

import base64
import json
import re
import resource
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE
from typing import Any

import httpx
import psutil

import gistfit
from by_feature.features import VARIANTS, Case
from by_feature.formats import read_summaries
from gistfit.subtitles import mend_subtitles

Lines = list[list[str]]

_GISTFIT = (sys.executable, "-m", "gistfit")
_POLL = 0.5  # Seconds between two requests for a review's progress.


class Library:
    cpu_seconds = staticmethod(time.process_time)

    def summarize(self, case: Case) -> Lines:
        return [[gistfit.summarize(text, **case.keywords).text] for text in case.texts]

    def document(self, case: Case) -> Lines:
        texts = map(gistfit.read_document, case.files)
        return [[gistfit.summarize(text, **case.keywords).text] for text in texts]

    def ladder(self, case: Case) -> Lines:
        return self._each(gistfit.ladder, case)

    def variants(self, case: Case) -> Lines:
        return self._each(gistfit.variants, case, count=VARIANTS)

    def thread(self, case: Case) -> Lines:
        return self._each(gistfit.thread, case)

    def subtitles(self, case: Case) -> Lines:
        return [[mend_subtitles(text, **case.keywords).text] for text in case.texts]

    def _each(self, call: Any, case: Case, **more: Any) -> Lines:
        return [[each.text for each in call(text, **case.keywords, **more)] for text in case.texts]


class _Process:
    """A new process for each run."""

    def cpu_seconds(self) -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def _run(self, *arguments: object, status: int = 0) -> str:
        done = subprocess.run([*_GISTFIT, *map(str, arguments)], capture_output=True, text=True)
        if done.returncode != status:
            raise RuntimeError(f"exit status {done.returncode}: {done.stderr}")
        return done.stdout


class Command(_Process):
    def summarize(self, case: Case, *flags: str) -> Lines:
        lines = defaultdict(list)
        for line in self._run("--json", *case.flags, *flags, *case.files).split("\n")[:-1]:
            printed = json.loads(line)
            for result in printed if isinstance(printed, list) else [printed]:
                lines[result.get("file")].append(result["text"])
        return list(lines.values())

    document = summarize

    def ladder(self, case: Case) -> Lines:
        return self.summarize(case, "--ladder")

    def variants(self, case: Case) -> Lines:
        return self.summarize(case, f"--variants={VARIANTS}")

    def thread(self, case: Case) -> Lines:
        return self.summarize(case, "--thread")

    def subtitles(self, case: Case) -> Lines:
        return [[self._run("subtitles", *case.flags, file)] for file in case.files]

    def check(self, case: Case) -> Lines:
        """Return the values that it passed."""
        printed = self._run("check", case.table, "--column=text", "--json", *case.flags, status=1)
        problems = map(json.loads, printed.split("\n")[:-1])
        overlong = {each["value"] for each in problems if each["kind"] == "overlong"}
        return [["overlong" if text in overlong else text] for text in case.texts]

    def review(self, case: Case) -> Lines:
        flags = ["--column=text", "--output-column=summary", "--no-browser", *case.flags]
        with ExitStack() as stack:
            _, client, address = _served(stack, case.folder, "review", case.table, *flags)
            return _reviewed(client, re.search("id=([0-9a-f]+)", address)[1], case)


class Batch(_Process):
    def summarize(self, case: Case, *flags: str) -> Lines:
        output = case.table.with_stem("out")
        self._run("batch", case.table, "-o", output, "--threads=1", "--quiet", *case.flags, *flags)
        return read_summaries(output)

    table = summarize

    def variants(self, case: Case) -> Lines:
        return self.summarize(case, f"--variants={VARIANTS}")


class _Server:
    """Processes that stay for the whole run, one for each engine. A request has one text."""

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        self._stack, self._folder, self._started = stack, folder, {}

    def cpu_seconds(self) -> float:
        parents = [psutil.Process(process.pid) for process, *_ in self._started.values()]
        family = [each for parent in parents for each in (parent, *parent.children(recursive=True))]
        # This is Linux's id of a process's CPU clock. psutil counts only hundredths of a second.
        return sum(time.clock_gettime(~each.pid << 3 | 2) for each in family)

    def summarize(self, case: Case) -> Lines:
        return self._each("summarize", case)

    def variants(self, case: Case) -> Lines:
        return self._each("variants", case, count=VARIANTS)

    def thread(self, case: Case) -> Lines:
        return self._each("thread", case)

    def _each(self, action: str, case: Case, **more: Any) -> Lines:
        server = self._server(case)
        answers = (self._ask(server, action, case.options | more | {"text": t}) for t in case.texts)
        return [[r["text"] for r in (a if isinstance(a, list) else [a])] for a in answers]

    def _server(self, case: Case) -> Any:
        if (engine := case.options.get("engine", "compress")) not in self._started:
            self._started[engine] = self._start(f"--engine={engine}")
        return self._started[engine][1]

    def _start(self, flag: str) -> tuple[Any, ...]:
        """Return a process, and what `_ask` reaches it by."""
        raise NotImplementedError

    def _ask(self, server: Any, action: str, fields: dict[str, Any]) -> Any:
        raise NotImplementedError


class Http(_Server):
    def ladder(self, case: Case) -> Lines:
        return self._each("ladder", case)

    def review(self, case: Case) -> Lines:
        """Drop the table on the page, as its script does."""
        client, content = self._server(case), case.table.read_bytes()
        upload = self._ask(client, "reviews/uploads", {"size": len(content)})
        route = f"reviews/uploads/{upload['id']}"
        for offset in range(0, len(content), upload["part"]):
            data = base64.b64encode(content[offset : offset + upload["part"]]).decode()
            self._ask(client, route, {"offset": offset, "data": data})
        review = self._ask(client, f"{route}/finish", {"name": case.table.name})["id"]
        choices = {"column": "text", "into": "summary", "is_new": True} | case.options
        self._ask(client, f"reviews/{review}/choose", choices)
        return _reviewed(client, review, case)

    def _start(self, flag: str) -> tuple[Any, ...]:
        return _served(self._stack, self._folder, "serve", flag, "--max-body=100000000")

    def _ask(self, server: httpx.Client, action: str, fields: dict[str, Any]) -> Any:
        return server.post(action, json=fields).raise_for_status().json()


class Mcp(_Server):
    def _start(self, flag: str) -> tuple[Any, ...]:
        process = _started(self._stack, "mcp", flag, stdin=PIPE, stdout=PIPE)
        client = {"name": "breadth", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self._send(process, id=1, method="initialize", params=hello)
        process.stdout.readline()
        self._send(process, method="notifications/initialized")
        return process, process

    def _ask(self, server: Any, action: str, fields: dict[str, Any]) -> Any:
        arguments = {name: value for name, value in fields.items() if name != "engine"}
        call = {"name": action, "arguments": arguments}
        self._send(server, id=1, method="tools/call", params=call)
        if (result := json.loads(server.stdout.readline())["result"]).get("isError"):
            raise RuntimeError(result["content"])
        return result["structuredContent"].get("result", result["structuredContent"])

    def _send(self, process: Any, **message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)


def _started(stack: ExitStack, *arguments: object, **pipes: Any) -> Any:
    line = [*_GISTFIT, *map(str, arguments)]
    process = stack.enter_context(subprocess.Popen(line, encoding="utf-8", **pipes))
    stack.callback(process.terminate)
    return process


def _served(stack: ExitStack, folder: Path, *arguments: object) -> tuple[Any, httpx.Client, str]:
    """Return a server that is ready, a client for its API, and the address that it printed."""
    flags = ["--port=0", "--workers=1", f"--reviews={folder / 'reviews'}"]
    process = _started(stack, *arguments, *flags, stderr=PIPE)
    if not (found := re.search(r"(http://[\d.:]+)\S*", said := process.stderr.readline())):
        raise RuntimeError(said)
    client = httpx.Client(base_url=f"{found[1]}/v1/", timeout=None, trust_env=False)
    return process, stack.enter_context(client), found[0]


def _reviewed(client: httpx.Client, review: str, case: Case) -> Lines:
    """Wait for a review's last row, list the rows, and return the lines of its download."""
    while True:
        status = client.get(f"reviews/{review}").raise_for_status().json()
        counts = status["reviewed"][0]["counts"]
        if status["error"] or counts["judged"] == counts["rows"]:
            break
        time.sleep(_POLL)
    client.post(f"reviews/{review}/order", json={"name": "summary"}).raise_for_status()
    output = case.table.with_stem("out")
    download = client.post(f"reviews/{review}/download", json={}).raise_for_status()
    output.write_bytes(download.content)
    return read_summaries(output)
