"""The table of features."""

from pathlib import Path
from typing import Any, NamedTuple

from by_feature import inputs
from by_feature.formats import POSTS, save_document, save_table
from by_feature.inputs import LIMIT, Texts, joined, laid_out, rows, several
from gistfit.caching import cached_property
from gistfit.limits.units import UNITS

VARIANTS = 5


class Feature(NamedTuple):
    """`action` names a method of each interface that has the feature.

    `options` are named as in HTTP. `suffix` is that of the feature's documents or of its table.
    """

    action: str
    texts: Texts
    options: dict[str, Any]
    suffix: str = ""
    limit_grows: bool = False


_SENTENCES = several("google_compression", 20)
_PASSAGES = joined("cnndm", 6, 100)
_ON_POLICE = joined("cnndm", 6, 100, having="^.{,300} police ")
_DOCUMENTS = laid_out("\n\n".join, 3, 1000)
_IN_SIX_LANGUAGES = several("debian_descriptions_intl", 6, having=r" (und|que|les) ")
_UNIT_LIMITS = {"words": 25, "pixels": 1400}  # About as much as 160 characters.
_FORMATS = {"csv": ".csv", "tsv": ".tsv", "jsonl": ".jsonl", "json": ".json"}
_FORMATS |= {"excel": ".xlsx", "parquet": ".parquet"}

FEATURES = {
    "sentences": Feature("summarize", _SENTENCES, {"max": LIMIT}),
    "articles": Feature("summarize", joined("cnndm", 6, 700), {"max": 280}),
    "wide-limit": Feature("summarize", joined("cnndm", 6, 100), {"max": 50}, limit_grows=True),
    "ladder": Feature("ladder", joined("cnndm", 3, 100), {"max": 160}),
    "wide-ladder": Feature("ladder", joined("cnndm", 1, 100), {"max": 200}, limit_grows=True),
    "variants": Feature("variants", several("products", 4, "(?s).{400}"), {"for": "ad-headline"}),
    "keep": Feature("summarize", _ON_POLICE, {"max": 160, "keep": "police"}),
    "about": Feature("summarize", _ON_POLICE, {"max": 160, "about": "Police inquiry"}),
    **{
        f"unit-{unit}": Feature(
            "summarize", _PASSAGES, {"max": _UNIT_LIMITS.get(unit, 160), "unit": unit}
        )
        for unit in UNITS
    },
    "html": Feature("summarize", laid_out(inputs.page, 3, 1000), {"max": 160}, ".html"),
    "markdown": Feature("summarize", laid_out(inputs.markdown, 3, 1000), {"max": 160}, ".md"),
    "pdf": Feature("document", _DOCUMENTS, {"max": 280}, ".pdf"),
    "word": Feature("document", _DOCUMENTS, {"max": 280}, ".docx"),
    "subtitles": Feature("subtitles", inputs.subtitles, {}, ".srt"),
    "retiming": Feature("subtitles", inputs.subtitles, {"retime": True}, ".srt"),
    "thread": Feature("thread", joined("cnndm", 3, 200), {"for": "x"}),
    "alerts": Feature("summarize", several("alerts", 8, "(?s).{200}"), {"for": "push"}),
    "posts": Feature("summarize", several("reviews", 8, "(?s)^.{400,600}$"), {"for": "x"}),
    "chat-titles": Feature("summarize", inputs.chats, {"for": "title"}),
    "languages": Feature("summarize", _IN_SIX_LANGUAGES, {"max": 100}),
    "best": Feature("summarize", joined("cnndm", 2, 40), {"max": LIMIT, "engine": "best"}),
    **{name: Feature("table", rows(1000), {"max": LIMIT}, end) for name, end in _FORMATS.items()},
    "post-folder": Feature("table", rows(200), {"max": LIMIT, "into": "summary"}, POSTS),
    "unique": Feature("table", rows(1000, has_twins=True), {"max": LIMIT, "unique": True}, ".csv"),
    "check": Feature("check", rows(2000), {"max": LIMIT}, ".csv"),
    "review": Feature("review", rows(1000), {"max": LIMIT}, ".csv"),
}


class Case:
    """A feature at one size, with a folder for its files."""

    def __init__(self, feature: Feature, seed: str, size: int, folder: Path) -> None:
        folder.mkdir()
        self.action, self.folder, self._suffix = feature.action, folder, feature.suffix
        self.texts, self.options = feature.texts(seed, size), dict(feature.options)
        if feature.limit_grows:
            self.options["max"] *= size
        is_table = feature.action in ("table", "check", "review")
        self.table = save_table(self.texts, folder / f"in{self._suffix if is_table else '.jsonl'}")
        documents = [] if is_table else enumerate(self.texts)
        suffix = self._suffix or ".txt"
        self.files = [save_document(text, folder / f"{at}{suffix}") for at, text in documents]

    @cached_property
    def keywords(self) -> dict[str, Any]:
        """The options as the library names them, less those that only `batch` has."""
        names = (name for name in self.options if name not in ("into", "unique"))
        return {"destination" if name == "for" else name: self.options[name] for name in names}

    @cached_property
    def flags(self) -> list[str]:
        named = self.options.items()
        return [f"--{name}" if value is True else f"--{name}={value}" for name, value in named]
