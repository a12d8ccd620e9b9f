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
write(folder / "broad.jsonl", 2 * (gigaword + wire) + business[3000:] + others)
write(folder / "wire.jsonl", gigaword + wire + business[:3000])
write(folder / "validation.jsonl", read("gigaword", "validation")[:400])

# Without pairs: no sentence that is searched has its own headline among the guides.
searched, held_out = shuffled(read("gigaword"))[:9000], shuffled(read("gigaword"))[9000:]
sentences = searched + read("gigaword_cased") + wire[:4000]
guides = held_out + wire[4000:] + business + others
write(folder / "sentences.jsonl", ({"text": row["text"]} for row in sentences))
write(folder / "headlines.jsonl", ({"text": row["summaries"][0]} for row in guides))
