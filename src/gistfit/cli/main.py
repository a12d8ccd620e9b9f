"""The entry point. It picks a command, and turns errors into one line and an exit status."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from gistfit.cli.arguments import tell
from gistfit.collecting import collect_seldom
from gistfit.errors import FitError, GistfitError

COMMANDS = (
    "batch calibrate check count curate destinations evaluate mcp review serve subtitles train"
).split()


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # Otherwise the process is another program's.
        collect_seldom()
    arguments = list(sys.argv[1:] if argv is None else argv)
    command = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "shorten"
    if sys.stdout is None:
        tell("error: standard output is closed")
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would otherwise turn a text's own "\r\n" into "\r\r\n".
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        status: int = import_module(f"gistfit.cli.{command}").run(arguments)
        sys.stdout.flush()
        return status
    except GistfitError as error:
        tell(f"error: {error}")
        return 1 if isinstance(error, FitError) else 2
    except BrokenPipeError:
        # The reader has gone. Without this, Python complains again while it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        tell(f"error: {where}{error.strerror or error}")
        return 2
    except KeyboardInterrupt:
        tell("interrupted")
        return 130
