"""Regular expressions that most runs never use."""

import re
from collections.abc import Callable
from functools import cache


def on_first_use(pattern: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    """A long pattern, or a wide range of characters, takes milliseconds to compile."""
    return cache(lambda: re.compile(pattern, flags))
