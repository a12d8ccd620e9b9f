"""Add a dependency parse to each row of JSON Lines. Needs spaCy and its en_core_web_lg.

Usage: python recipes/add_arcs.py CACHE FILE...   # each FILE is rewritten in place
"""

import json
import shelve
import sys
from pathlib import Path

import spacy
from spacy.tokens import Doc

LONGEST = 1100  # A longer text is narrowed before training, which would move the offsets.


def arcs(doc: Doc) -> list[tuple[int, int, str]]:
    pronouns = set("i you he she it we they this that these those who which".split())
    return [
        (
            token.idx,
            token.head.idx,
            "nsubj:pron" if "nsubj" in token.dep_ and token.lower_ in pronouns else token.dep_,
        )
        for token in doc
        if token.dep_ != "punct" and not token.is_space
    ]


parser = spacy.load("en_core_web_lg", enable=["tok2vec", "parser"])
with shelve.open(sys.argv[1]) as parses:
    for path in map(Path, sys.argv[2:]):
        rows = [json.loads(line) for line in path.open(encoding="utf-8")]
        texts = [t for t in {row["text"] for row in rows} if len(t) <= LONGEST and t not in parses]
        for text, doc in zip(texts, parser.pipe(texts, batch_size=32), strict=True):
            parses[text] = arcs(doc)
        rows = [row | {"arcs": parses.get(row["text"], [])} for row in rows]
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
