"""Write the tables that counting needs. Needs fonttools, emoji, Node.js, and in the working folder
`npm install twitter-text@3.1.0`.

Usage: python recipes/count_tables.py LiberationSans-Regular.ttf src/gistfit/limits
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import emoji
from fontTools.ttLib import TTFont

ASK_REFERENCE = """
const x = require("twitter-text"), all = JSON.parse(require("fs").readFileSync(0));
console.log(JSON.stringify({
  domains: x.regexen.validGTLD.source + x.regexen.validCCTLD.source,
  emoji: all.filter(each => x.parseTweet(each).weightedLength == 2),
}));
"""

font, folder = TTFont(sys.argv[1]), Path(sys.argv[2])
by_width: dict[int, str] = {}
for code, glyph in sorted(font.getBestCmap().items()):
    width = font["hmtx"][glyph][0]
    by_width[width] = by_width.get(width, "") + chr(code)
widths = {"em": font["head"].unitsPerEm, "widths": dict(sorted(by_width.items()))}

# The reference also takes some sequences that have one variation selector too many or too few.
forms = {form for each in emoji.EMOJI_DATA for form in (each, each + "\ufe0f")}
sequences = sorted(each for each in forms if len(each) > 1)
answer = subprocess.run(
    ["node", "-e", ASK_REFERENCE], input=json.dumps(sequences), capture_output=True, text=True
)
known = json.loads(answer.stdout)
lists = re.findall(r"\(\?:\(\?:([^()]+)\)", known["domains"])
tables = {
    "domains": " ".join(sorted("|".join(lists).split("|"))),
    "emoji": " ".join(known["emoji"]),
}

for name, table in (("widths.json", widths), ("x_tables.json", tables)):
    (folder / name).write_text(json.dumps(table, ensure_ascii=False, indent=0) + "\n", "utf-8")
