"""The flags of `gistfit train`."""

import argparse
from pathlib import Path

from gistfit.cli.arguments import Parser, add_options, amount, count
from gistfit.cli.corpus_arguments import add_columns
from gistfit.engines.table import ENGINES
from gistfit.options import Options

_OWN_FLAGS = {
    "compress": {"init", "batch_tokens", "head_rate", "documents", "layers", "unsupervised"}
    | {"teacher", "imitation_steps", "replays", "rank"},
    "best": {"init", "batch_tokens", "head_rate", "rank"},
    "nacc": {"init", "batch_tokens", "head_rate", "published", "unsupervised", "max"},
    "dlc": {"batch_examples", "input_characters", "rank", "preset", "generated_only"},
    "rewrite": {"init", "batch_examples", "head_rate", "input_characters", "rank"},
}
_ONLY_UNSUPERVISED = ("headlines", "search_words", "search_characters", "favour_lead")


def parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser(
        "gistfit train",
        "Train a model on your own texts, and write a folder for --model.",
        "Run the same command again to resume from the last checkpoint.",
    )
    add = parser.add_argument
    add("engine", choices=tuple(_OWN_FLAGS))
    add("files", type=Path, nargs="+", metavar="FILE", help="JSON Lines or CSV; dlc takes two")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER")
    add("--validation", type=Path, metavar="FILE", help="rows by which to keep the best weights")
    add(
        "--init",
        metavar="FOLDER",
        help='a model to go on from, or "shipped", which compress and best take if given no --base',
    )
    add("--base", metavar="NAME", help="a BERT-like encoder, a ModernBERT or a causal model")
    add("--unsupervised", action="store_true", help="compress and nacc: use the texts alone")
    add("--credits", type=Path, metavar="FILE", help="Markdown for the card: the data's rights")
    add_columns(parser)
    add = parser.add_argument_group("schedule: it ends at the first bound reached").add_argument
    add("--epochs", type=amount, metavar="N", help="default: 3, or 1 for dlc and rewrite")
    add("--steps", type=count, metavar="N")
    add("--minutes", type=amount, metavar="N", help="of training, over all resumptions")
    add("--rate", type=amount, metavar="X", help="the peak rate of the encoder or adapter")
    add("--head-rate", type=amount, metavar="X", help="that of the head or the countdown")
    add("--warmup-steps", type=count, metavar="N", help="for dlc it is always 5%% of the run")
    add("--batch-tokens", type=count, metavar="N", help="compress, best, nacc (default: 1024)")
    add("--batch-examples", type=count, metavar="N", help="for dlc and rewrite")
    add("--validate-every", type=count, metavar="N", help="steps")
    add("--dropout", type=float, default=0.1, metavar="X", help="of the encoder (default: 0.1)")
    add("--seed", type=int, metavar="N", help="default: 0")
    add_options(parser, ["device"])
    parser.set_defaults(device=Options().device)
    add("--threads", type=count, metavar="N", help="default: one for each core")
    add = parser.add_argument_group("compress").add_argument
    add("--documents", type=Path, metavar="FILE", help="more pairs, for the sentence ranker alone")
    add(
        "--layers", type=count, metavar="N", help="keep only the encoder's lowest layers, for speed"
    )
    add("--teacher", metavar="FOLDER", help="the model to distil (default: the shipped best)")
    add(
        "--imitation-steps",
        type=count,
        metavar="N",
        help="only imitate it at first (default: none)",
    )
    add("--replays", type=int, metavar="N", help="earlier batches after each new one (default: 3)")
    add = parser.add_argument_group("nacc").add_argument
    add("--published", action="store_true", help="the paper's network and schedule, from scratch")
    add("--max", type=count, metavar="N", help="the limit that validation decodes to (default: 50)")
    add("--headlines", type=Path, metavar="FILE", help="unpaired headlines to guide the search")
    add("--search-words", type=count, metavar="N", help="words in a target (default: 8)")
    add("--search-characters", type=count, metavar="N", help="search by characters instead")
    add("--favour-lead", action="store_true", help="weigh a text's first words more in the search")
    add = parser.add_argument_group("dlc and rewrite").add_argument
    add("--input-characters", type=count, metavar="N", help="narrow texts to this (default: 1000)")
    add(
        "--rank",
        type=count,
        metavar="N",
        help="of an adapter (dlc 8, rewrite 16, best 32, compress none)",
    )
    add("--preset", choices=("small", "paper"), help="dlc: its base and schedule (default: small)")
    add("--generated-only", action="store_true", help="dlc: leave the prompt to the base alone")
    arguments = parser.parse_intermixed_args(argv)
    _check(parser, arguments)
    return arguments


def _check(parser: Parser, arguments: argparse.Namespace) -> None:
    unused = sorted(set().union(*_OWN_FLAGS.values()) - _OWN_FLAGS[arguments.engine])
    spec = ENGINES[arguments.engine]
    searches = arguments.unsupervised and not spec.has_reranker  # A reranker has a teacher instead.
    for name in (*unused, *(() if searches else _ONLY_UNSUPERVISED)):
        if getattr(arguments, name):
            users = [engine for engine, names in _OWN_FLAGS.items() if name in names]
            user = " and ".join(users) or "--unsupervised with nacc"
            parser.error(f"--{name.replace('_', '-')} is only for {user}")
    if spec.has_reranker and arguments.rank and not arguments.base:
        parser.error(
            f"--rank needs --base for {spec.name}, since a trained model has its own or none"
        )
    if spec.blends_adapters and len(arguments.files) != 2:
        parser.error(f"{spec.name} takes two files: the pairs for Short, then those for Long")
    if not 0 <= arguments.dropout < 1 or min(arguments.seed or 0, arguments.replays or 0) < 0:
        parser.error("--dropout must be from 0 to under 1, and --seed and --replays at least 0")
    new_network = arguments.rank or (arguments.base and not spec.takes_base_copy)
    if new_network and (arguments.init or arguments.published):
        parser.error("--base and --rank cannot go with --init or --published")
