"""Write the mixtures that `nacc.sh` trains on, to the folder given."""

import sys
from pathlib import Path

from corpora import read, shuffled, write

folder = Path(sys.argv[1])
gigaword = read("gigaword") + read("gigaword_cased")
wire, business = read("ap_headlines"), shuffled(read("reuters_headlines"))
others = [
    *read("agnews_headlines"),
    *read("bbc2005_headlines"),
    *shuffled(read("us_politics_headlines"))[:6000],
    *shuffled(read("reuters21578_headlines"))[:5000],
]
write(folder / "broad.jsonl", 2 * gigaword + wire + business[:50000] + others)
write(folder / "wire.jsonl", gigaword + wire + business[50000:53000])
write(folder / "validation.jsonl", read("gigaword", "validation")[:400])
