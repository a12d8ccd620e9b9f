"""Opening a file as text. A byte order mark selects the encoding; nothing else is guessed."""

import codecs
import io
import os
from typing import TextIO

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}

File = str | os.PathLike[str] | int


def open_encoded(
    file: File, encoding: str | None = None, errors: str = "strict"
) -> tuple[TextIO, str, bytes]:
    """The text after any mark, with line ends as they are; its encoding; and the mark."""
    binary = open(file, "rb", closefd=not isinstance(file, int))  # noqa: SIM115
    mark = next(filter(binary.peek(4).startswith, _MARKS), b"")
    binary.read(len(mark))
    encoding = _MARKS.get(mark) or encoding or "utf-8"
    return io.TextIOWrapper(binary, encoding, errors, newline=""), encoding, mark


def open_text(file: File, encoding: str | None = None, errors: str = "strict") -> TextIO:
    return open_encoded(file, encoding, errors)[0]
