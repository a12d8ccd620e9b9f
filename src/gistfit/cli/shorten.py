"""`gistfit --max N`: shorten standard input, files or literal text."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from gistfit import __version__
from gistfit.cli.arguments import Parser, add_options, chosen_options, tell
from gistfit.cli.lines import answer_lines
from gistfit.cli.texts import add_texts, check_sources, json_names, read_texts, text_labels
from gistfit.engines.loading import engine_spec
from gistfit.options import Options
from gistfit.pipeline.review import unsaid_reason
from gistfit.result import Result
from gistfit.summarizer import Summarizer, check_variants

_EPILOG = """examples:
  gistfit --max 60 -t "The ferry to Holm Island is cancelled on Friday because ..."
  gistfit --for seo-description --json article.html
  gistfit --for ad-headline --variants 5 --about "Trail Boot" page.html
  gistfit --for sms --prefix "Alert: " --keep Friday < notice.txt

other commands, each with its own --help:
  gistfit count         only measure
  gistfit destinations  list what --for takes
  gistfit batch         shorten a column of a table
  gistfit check         list a table's overlong, blank and repeated values
  gistfit subtitles     make an SRT or WebVTT file readable
  gistfit review        check and fix a table's lines in the page
  gistfit serve         run the HTTP API and the page
  gistfit mcp           offer summarize, count and more to an agent
  gistfit train         train a model on your own texts
  gistfit evaluate      score engines and baselines with ROUGE
  gistfit curate        write the data that the dlc engine trains on
  gistfit calibrate     fit the curve from a dlc model's weight to its length"""


def run(argv: list[str]) -> int:
    parser = Parser("gistfit", "Shorten text to a hard length limit.", _EPILOG)
    add_texts(parser)
    add = parser.add_argument
    add("--max", type=int, metavar="N", help="the limit; in characters, by default")
    add("--json", action="store_true", help="print the whole result, one JSON object a line")
    add("--ladder", action="store_true", help="print every distinct summary up to the limit")
    add("--thread", action="store_true", help="split into numbered posts, and drop nothing")
    add("--each-line", action="store_true", help="answer each line of the input as it arrives")
    add("--variants", type=int, metavar="N", help="print up to N lines that say different things")
    add_options(parser)
    add("--version", action="version", version=f"gistfit {__version__}")
    arguments = parser.parse_intermixed_args(argv)
    if arguments.max is None and arguments.destination is None:
        parser.error("give a limit with --max, or a destination with --for")
    if arguments.variants is not None:
        check_variants(arguments.variants)
    summarizer = Summarizer(**chosen_options(arguments))
    options = Options(**chosen_options(arguments))
    summarizer.check(arguments.max)
    if arguments.ladder + arguments.thread + arguments.each_line + bool(arguments.variants) > 1:
        parser.error("give only one of --ladder, --thread, --each-line and --variants")
    if arguments.each_line:
        check_sources(parser, arguments)
        return answer_lines(summarizer, arguments, is_slow=engine_spec(options).is_slow)
    texts = read_texts(parser, arguments)
    if options.rules.takes_timed_cues and _are_timed(texts):
        return _mend_subtitles(parser, arguments)
    if arguments.thread:
        threads = [summarizer.thread(text, arguments.max) for text in texts]
        return _print_threads(threads, json_names(arguments), arguments.json)
    return _print_groups(_results(summarizer, texts, arguments), arguments, options)


def _print_groups(
    groups: Iterator[list[Result]], arguments: argparse.Namespace, options: Options
) -> int:
    named = zip(groups, text_labels(arguments), json_names(arguments), strict=True)
    for number, (results, label, name) in enumerate(named):
        if not results:
            tell(f"{label}warning: no finished text fits in the limit")
        if number and arguments.variants and not arguments.json:
            print()
        for place, result in enumerate(results, 1):
            if arguments.json:
                numbered = {"variant": place} if arguments.variants else {}
                print(json.dumps(name | numbered | asdict(result), ensure_ascii=False))
                continue
            _print(result, label)
            if not arguments.ladder and (reason := unsaid_reason(result, options.review_below)):
                tell(f"{label}worth a look: {reason}")
    return 0


def _results(
    summarizer: Summarizer, texts: list[str], arguments: argparse.Namespace
) -> Iterator[list[Result]]:
    """Return the results of each text in turn: its rungs, its variants, or its one summary."""
    if arguments.ladder:
        return (summarizer.ladder(text, arguments.max) for text in texts)
    if arguments.variants:
        return (summarizer.variants(text, arguments.max, arguments.variants) for text in texts)
    if len(texts) == 1:
        return ([summarizer.summarize(text, arguments.max)] for text in texts)
    return ([result] for result in summarizer.many(texts, arguments.max))


def _are_timed(texts: list[str]) -> bool:
    from gistfit.subtitles.cues import has_cues  # Other runs start faster without its package.

    return any(map(has_cues, texts))


def _mend_subtitles(parser: Parser, arguments: argparse.Namespace) -> int:
    from gistfit.cli.subtitles import mend_file

    is_one_file = len(arguments.files) == 1 and Path(arguments.files[0]).is_file()
    if not is_one_file or arguments.max or arguments.json or arguments.ladder or arguments.variants:
        parser.error("these are timed subtitles; mend them with gistfit subtitles")
    return mend_file(arguments.files[0], None, arguments.encoding, chosen_options(arguments))


def _print_threads(
    threads: list[list[Result]], names: list[dict[str, object]], as_json: bool
) -> int:
    """A post may hold blank lines, so a rule parts it from the next."""
    if as_json:
        for posts, name in zip(threads, names, strict=True):
            print(json.dumps([name | asdict(post) for post in posts], ensure_ascii=False))
    else:
        print("\n---\n".join(post.text for posts in threads for post in posts))
    return 0


def _print(result: Result, label: str) -> None:
    print(result.text)
    for note in result.notes:
        tell(label + note)
    for warning in result.warnings:
        tell(f"{label}warning: {warning}")
