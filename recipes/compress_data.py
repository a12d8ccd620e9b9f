"""Write the mixtures that `compress.sh` trains on, to the folder given."""

import random
import re
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

from corpora import Row, read, shuffled, write

from gistfit.engines.compress.passage import SPACE, Passage
from gistfit.text.source import Source
from gistfit.text.words import words_of
from gistfit.training.compress.labels import find_chain

STRANDED = (
    "a an and as at be been by for from had has have in is of or that the to was with".split()
)
chance = random.Random(0)


def cuts(split: str) -> list[Row]:
    return [
        {"text": row["text"], "summaries": row["cuts"], "limits": row["limits"]}
        for row in read("ladders", split)
    ]


def with_slack(row: Row) -> Row:
    """These compressions were made to no limit, so they also teach when to stop short of one."""
    summary = row["summaries"][0]
    limit = int(len(summary) * chance.uniform(1, 1.5))
    return {"text": row["text"], "summaries": [summary], "limits": [limit]}


def usual_capitals() -> dict[str, str]:
    """The commonest spelling of each word inside a sentence."""
    rows = read("cnndm") + read("xsum") + read("google_compression")
    counts = Counter(w for row in rows for w in re.findall(r"(?<=[\w,] )[A-Za-z]+", row["text"]))
    return {word.lower(): word for word, _ in reversed(counts.most_common())}


def restored(row: Row, capitals: dict[str, str]) -> Row:
    """Undo the lower-casing, tokenising and masked numbers of `google_compression_lower`."""
    number = str(chance.choice([chance.randint(2, 30), chance.randint(2, 999)]))

    def restore(text: str) -> str:
        text = text.replace("-lrb- ", "(").replace(" -rrb-", ")").replace("##", number)
        text = re.sub(r"`` | ''", '"', text).replace("` ", "'").replace("$ ", "$")
        text = re.sub(r" (?=[.,;:!?%](?:[ \"]|$)|'(?:s|re|ve|ll|d|m)?(?: |$)|n't)", "", text)
        text = re.sub(
            r"(?<!['\w-])[a-z]+", lambda word: capitals.get(word[0], word[0].title()), text
        )
        return text[:1].upper() + text[1:]

    return {"text": restore(row["text"]), "summaries": [restore(row["summaries"][0])]}


def reads_well(row: Row) -> bool:
    """The compressions were made by a parser. Leave out its stranded words and lost commas."""
    source = Source(row["text"])
    passage = Passage.of(source, source.sentences)
    chain = find_chain(passage, words_of(row["summaries"][0]))
    if not chain or len(chain) < 3:
        return False
    kept = [passage.words[link.node - 1] for link in chain]
    lost_comma = any(
        after.node == before.node + 1 and word.mark and after.joint == SPACE
        for word, (before, after) in zip(kept, pairwise(chain), strict=False)
    )
    doubled = any(a.text[:4] == b.text[:4] for a, b in pairwise(kept))
    return not (lost_comma or doubled or kept[-1].text in STRANDED)


folder = Path(sys.argv[1])
capitals = usual_capitals()
known = [row for row in shuffled(read("google_compression_lower")) if "UNK" not in row["text"]]
news = [with_slack(row) for row in filter(reads_well, (restored(r, capitals) for r in known))]
cased = [with_slack(row) for row in filter(reads_well, read("google_compression"))]
write(folder / "deletions.jsonl", 2 * cuts("train") + cased + news[:100_000])
write(folder / "validation.jsonl", cuts("validation")[::2])

articles, mail = shuffled(read("cnndm")), shuffled(read("aeslc"))
abstracts, packages = shuffled(read("scitldr")), shuffled(read("debian_descriptions"))
write(folder / "documents.jsonl", articles[:3000] + mail + abstracts + packages[:1000])

# These summaries are not deletions. They teach what matters in a text, and little of its grammar.
subjects = [row for row in mail if len(row["summaries"][0]) >= 22]
headlines = shuffled(read("ap_headlines"))[:2000] + shuffled(read("reuters_headlines"))[:1500]
rewrites = articles[:1500] + subjects[:1500] + abstracts[:1400] + packages[:2000] + headlines
write(folder / "everyday.jsonl", 3 * cuts("train") + cased + news[-25_000:] + rewrites)
