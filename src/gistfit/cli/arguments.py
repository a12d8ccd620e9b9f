"""Flags that several commands share."""

import argparse
import math
import sys
from collections.abc import Collection, Iterable
from typing import Any, NoReturn, cast

from gistfit.engines.table import ENGINES, choices_of
from gistfit.errors import OptionError
from gistfit.files.tables.base import Reading
from gistfit.options import OPTIONS, Keywords

STANDARD_INPUT = 0


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str | None = None) -> None:
        super().__init__(
            prog,
            description=description,
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,  # An abbreviation would break when a later flag shares it.
        )

    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message} (see {self.prog} --help)")


def add_options(
    parser: Parser, names: Iterable[str] = OPTIONS, repeatable: Collection[str] = ()
) -> None:
    """Add the flags of these options. Those that one engine alone reads stand under its name."""
    groups: dict[str, argparse._ActionsContainer] = {}
    for spec in ENGINES.values():
        groups |= dict.fromkeys(spec.options, parser.add_argument_group(f"the {spec.name} engine"))
    for name in names:
        option = OPTIONS[name]
        settings: dict[str, Any] = {"action": "store_true"}
        if option.kind is not bool:
            settings = {
                "action": "append" if option.kind is list or name in repeatable else "store",
                "type": str if option.kind is list else option.kind,
                "choices": choices_of(option) or None,
                "metavar": option.metavar or ("N" if option.kind is int else None),
            }
        meaning = option.description + "; may be repeated" * (settings["action"] == "append")
        flags = ["--" + each.replace("_", "-") for each in (option.alias, name) if each]
        groups.get(name, parser).add_argument(*flags, dest=name, help=meaning, **settings)


def chosen_options(arguments: argparse.Namespace) -> Keywords:
    given = vars(arguments)
    names = [name for name in OPTIONS if given.get(name) is not None]
    return cast(Keywords, {name: given[name] for name in names})


def add_encoding(parser: Parser) -> None:
    default = "default: that of a byte order mark, or else UTF-8"
    parser.add_argument("--encoding", type=encoding, help=f"of the input ({default})")


def add_reading(parser: Parser) -> None:
    """Add the flags that say how a table is to be read."""
    add = parser.add_argument
    add("--sheet", metavar="NAME", help="of a workbook (default: the first visible one that suits)")
    add("--header-row", type=count, metavar="N", help="default: the first under any title")
    add("--quoting", choices=("csv", "none"), help="in CSV and TSV: whether quotes enclose cells")
    add_encoding(parser)


def chosen_reading(arguments: argparse.Namespace) -> Reading:
    return Reading(*(getattr(arguments, name) for name in Reading._fields))


def encoding(name: str) -> str:
    try:
        "".encode(name)
        return name
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)


def amount(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be a number above 0, not {text!r}")
    return float(text)


def tell(message: str) -> None:
    """One line on standard error, which is where everything but results goes."""
    print("gistfit:", " ".join(message.splitlines()), file=sys.stderr)
