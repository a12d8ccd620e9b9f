"""Reading a text file whole, up to the longest text that gistfit takes."""

from typing import TextIO

from gistfit.errors import InputError
from gistfit.text.size import MAX_CHARACTERS


def read_text(file: TextIO, label: str) -> str:
    """All of an open file. A last line end does not count towards the maximum."""
    try:
        text = file.read(MAX_CHARACTERS + 3)
    except UnicodeError:
        raise not_in_encoding(file, label) from None
    if "\0" in text:
        raise InputError(f"{label} is binary or UTF-16; for UTF-16, add --encoding utf-16-le")
    if len(text) > MAX_CHARACTERS + 2:
        raise too_long(label)
    return text


def not_in_encoding(file: TextIO, label: str) -> InputError:
    expected = file.encoding.removesuffix("-sig").upper()
    return InputError(f"{label} is not {expected} text; name its encoding with --encoding")


def too_long(label: str) -> InputError:
    return InputError(f"{label} is over the maximum of {MAX_CHARACTERS:,} characters")
