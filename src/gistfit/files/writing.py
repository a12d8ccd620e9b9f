"""Writing a file so that it appears whole or not at all, and no other file is touched."""

import errno
import glob
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from gistfit.files.checksums import checksum

_PARTIAL = ".gistfit-partial"
_NAME_START = 40  # So many characters of an output's name leave room for more in any file system.


def is_stream(output: Path) -> bool:
    """Whether the output is a pipe or a device, as /dev/stdout is even when sent to a file."""
    is_named_so = str(output) == "-" or output.parent.as_posix() in ("/dev", "/dev/fd")
    return is_named_so or output.is_fifo() or output.is_char_device()


@contextmanager
def writing(output: Path) -> Iterator[BinaryIO]:
    """A file that replaces `output` if the block ends well. A stream, or "-", is written as is."""
    if str(output) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_stream(output):
        with output.open("ab") as file:
            yield file
    else:
        with _replacing(output) as file:
            yield file


def write_whole(output: Path, content: bytes) -> None:
    with writing(output) as file:
        file.write(content)


def remove_partials(output: Path) -> None:
    """Remove what killed writers of this output left. No other writer of it may be running."""
    target = _target_of(output)
    for path in target.parent.glob(f"{glob.escape(_partial_start(target))}*{_PARTIAL}"):
        path.unlink(missing_ok=True)


@contextmanager
def _replacing(output: Path) -> Iterator[BinaryIO]:
    target = _target_of(output)
    if target.exists() and not os.access(target, os.W_OK):  # A rename would not ask.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(output))
    partial = target.with_name(_partial_start(target) + os.urandom(4).hex() + _PARTIAL)
    is_made = False
    try:
        with partial.open("xb") as file:  # "x" opens nothing that exists, and follows no link.
            is_made = True
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if error.filename == str(partial) or (is_full and not error.filename):
            error.filename = str(output)
        raise
    finally:
        if is_made:
            partial.unlink(missing_ok=True)


def _target_of(output: Path) -> Path:
    """The file that the output names. A link that the user gave as the output stays a link."""
    return Path(os.path.realpath(output))


def _partial_start(target: Path) -> str:
    """How the names of this file's partial files begin, and no other file's."""
    return f".{target.name[:_NAME_START]}.{checksum(os.fsencode(target.name))}-"
