"""Write the mixture that `rewrite.sh` trains on, to the folder given."""

import random
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from corpora import Row, read, shuffled, write

from gistfit.text.source import Source
from gistfit.text.stems import content_stems
from gistfit.training.inputs import INPUT_CHARACTERS, model_input

chance = random.Random(0)


def one_for_each_limit(row: Row) -> Row:
    """A cut or a rewrite, by the toss of a coin. The cuts teach it to keep the source's words."""
    both = zip(row["cuts"], row["summaries"], strict=True)
    return {"text": row["text"], "summaries": [chance.choice(pair) for pair in both]}


def supported(corpus: str, least_share: float) -> Iterator[Row]:
    """Each narrowed text, with those sentences of its summary that it bears out."""
    for row in shuffled(read(corpus)):
        text, summary = model_input(row["text"], INPUT_CHARACTERS), Source(row["summaries"][0])
        known = content_stems(text)
        lines = [
            line
            for line in map(summary.line, summary.sentences)
            if len(content_stems(line) & known) >= least_share * len(content_stems(line))
        ]
        # A later sentence may lean on the first, as "He denies it" does.
        has_first = lines[:1] == [summary.line(summary.sentences[0])]
        if has_first and len(lines) >= min(2, len(summary.sentences)):
            yield {"text": text, "summaries": list(dict.fromkeys([lines[0], " ".join(lines)]))}


folder = Path(sys.argv[1])
ladders = [one_for_each_limit(row) for row in shuffled(read("ladders"))[:1200]]
news = [*islice(supported("cnndm", 0.75), 280), *islice(supported("xsum", 0.6), 140)]
# This corpus has no training file. The rest of its validation file is left for tuning.
dialogues = [row for row in read("dialogsum", "validation")[:300] if len(row["text"]) <= 1000]
write(folder / "texts.jsonl", ladders + news + dialogues[:180])
write(folder / "validation.jsonl", map(one_for_each_limit, read("ladders", "validation")[:20]))
