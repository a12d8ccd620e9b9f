"""The places that text goes to, and the rule of each."""

from dataclasses import dataclass
from typing import Literal

Certainty = Literal["documented", "conservative", "estimate", "convention"]


@dataclass(frozen=True)
class Destination:
    """A limit, its unit, and the style of what is written there.

    Attributes:
        certainty: "documented" follows the owner's rule or reference code. "conservative" takes
            the largest plausible count, since the owner names no unit. "estimate" is measured
            from outside, and drifts. "convention" is enforced by nothing.
    """

    name: str
    description: str
    limit: int
    unit: str
    style: Literal["headline", "sentence"]
    certainty: Certainty


# fmt: off
_ALL = (
    ("sms", "One text message; 70 if a character needs UCS-2",
     160, "sms", "sentence", "documented"),
    ("x", "A post on X; a link counts 23, and an emoji 2",
     280, "x", "sentence", "documented"),
    ("bluesky", "A post on Bluesky, also within 3,000 bytes",
     300, "graphemes", "sentence", "documented"),
    ("mastodon", "A post on Mastodon; a link counts 23",
     500, "mastodon", "sentence", "documented"),
    ("seo-title", "A search result's title, in Arial 20 px",
     580, "pixels", "headline", "estimate"),
    ("seo-description", "A search result's description, in Arial 14 px",
     920, "pixels", "sentence", "estimate"),
    ("ad-headline", "A Google Ads headline; a wide character counts 2",
     30, "double-width", "headline", "conservative"),
    ("ad-description", "A Google Ads description; a wide character counts 2",
     90, "double-width", "sentence", "conservative"),
    ("app-subtitle", "An App Store subtitle",
     30, "utf16", "headline", "conservative"),
    ("play-short", "A Google Play short description",
     80, "utf16", "sentence", "conservative"),
    ("git-subject", "A commit's subject line",
     50, "chars", "headline", "convention"),
    ("subtitle", "One subtitle, in two lines of 42",
     84, "chars", "sentence", "documented"),
)
# fmt: on
DESTINATIONS = {row[0]: Destination(*row) for row in _ALL}  # type: ignore[arg-type]

FONT_SIZES = {"seo-title": 20, "seo-description": 14}
MULTILINE = frozenset(["sms", "x", "bluesky", "mastodon", "subtitle"])
BLUESKY_BYTES = 3000
SUBTITLE_WIDTH, SUBTITLE_LINES = 42, 2
