"""Writing measurements into a page of the docs, between its comment marks."""

import platform
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

_BLOCK = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def fill_blocks(page: str, blocks: Mapping[str, str]) -> str:
    return _BLOCK.sub(lambda match: f"{match[1]}{blocks[match[2]]}\n{match[3]}", page)


def processor_name() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return named[1] if named else platform.machine()


def figure(value: float) -> str:
    """About three digits."""
    return f"{value:,.{3 if abs(value) < 0.1 else 2 if value < 10 else 1 if value < 100 else 0}f}"


def table(header: list[str], rows: Iterable[list[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(header) - 1), *lines[1:]])
