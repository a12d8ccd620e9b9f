"""The share of outputs on everyday test files that are visibly broken, cut, or hold markup.

Usage: GISTFIT_DATA=CORPORA python benchmarks/everyday_defects.py   # faulty lines go to stderr
"""

import re
import sys

from samples import shuffled

import gistfit
from gistfit.text.defects import visible_defects

LIMITS = (60, 155)
MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|&#?\w+;|\*\*|\]\(|^#+ ")

print("| Corpus | Outputs | Broken, cut or with markup |\n|---|--:|--:|")
for corpus in ("alerts", "products", "commits", "reviews"):
    texts = [pair.text for pair in shuffled(corpus)]
    results = [result for limit in LIMITS for result in gistfit.Summarizer().many(texts, limit)]
    faulty = [
        result.text
        for result in results
        if result.how == "cut" or visible_defects(result.text) or MARKUP.search(result.text)
    ]
    print(*faulty, sep="\n", file=sys.stderr)
    print(f"| `{corpus}` | {len(results)} | {len(faulty) / len(results):.1%} |")
