"""The flags of the commands that read a corpus of texts and their summaries."""

import argparse

from gistfit.cli.arguments import Parser
from gistfit.cli.once import Once
from gistfit.files.pairs import Columns


def add_columns(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "--column",
        action=Once,
        default="text",
        metavar="NAME",
        help="holds the text (default: text)",
    )
    add(
        "--summary-column",
        action="append",
        metavar="NAME",
        help="holds a summary or a list of them (default: summary, summaries); may be repeated",
    )


def chosen_columns(arguments: argparse.Namespace) -> Columns:
    return Columns(arguments.column, tuple(arguments.summary_column or Columns.summaries))
