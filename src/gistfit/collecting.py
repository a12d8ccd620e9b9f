"""Sparing gistfit's own processes most of Python's search for cycles of garbage."""

import atexit
import gc

_YOUNG_OBJECTS = 10_000  # Python 3.11 searches after 700, which a single text far exceeds.


def collect_seldom() -> None:
    """Set the whole process's collector, which is for a command or a worker, not the library."""
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # The system frees an ended process at once, with no search.
