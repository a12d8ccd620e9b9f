"""`rewrite`: from a text to candidates."""

from collections.abc import Iterator, Sequence

from gistfit.engines.base import Candidate, Shortener, narrowed
from gistfit.engines.causal.branches import Branches
from gistfit.engines.causal.decoder import open_decoder
from gistfit.engines.causal.tokens import MOST_NEW_TOKENS
from gistfit.engines.rewrite.countdown import ADAPTED, ADAPTER, LONGEST, REQUEST, read_countdown
from gistfit.engines.rewrite.predictions import Predictions
from gistfit.engines.rewrite.search import Search
from gistfit.engines.rewrite.wording import Prices, Wording
from gistfit.limits.budget import Budget
from gistfit.models.folder import ModelFolder
from gistfit.options import Options, Style
from gistfit.text.source import Source

# At higher prices the model copies until the room runs out, and stops short of the point.
# If a search leaves nothing faithful, the next keeps nearer the source and starts with less room.
_SEARCHES = ((Prices(new_word=0.3, new_pair=0.15), 1.0), (Prices(new_word=2.0, new_pair=1.0), 0.85))
_LEAST_INPUT_PER_CHARACTER = 3


class RewriteEngine:
    name = "rewrite"

    def __init__(self, folder: ModelFolder, compress: Shortener, device: str = "auto") -> None:
        content, base, self.compress = folder.read(ADAPTER), folder.settings["base"], compress
        self.input_characters = int(folder.settings["input_characters"])
        self.decoder = open_decoder(base, ADAPTED, device)
        self.adapter = read_countdown(content, base, self.decoder.sizes)

    def is_published(self, options: Options) -> bool:
        return False

    def read(self, source: Source, largest: Budget, options: Options) -> "RewriteReading":
        return RewriteReading(self, source, largest)


class RewriteReading:
    def __init__(self, engine: RewriteEngine, source: Source, largest: Budget) -> None:
        self._engine, self._source = engine, source
        longest = min(largest.characters(source.text), LONGEST)
        room = max(engine.input_characters, _LEAST_INPUT_PER_CHARACTER * longest)
        self._text = narrowed(source.text, room, engine.compress)
        self._read: Branches | None = None

    def propose(self, budget: Budget, style: Style) -> Iterator[Candidate]:
        if not self._source.is_english:
            return
        wording, room = Wording(self._text), budget.characters(self._text)
        warnings = (f"rewrite aims at {LONGEST} characters at most",) * (room > LONGEST)
        for prices, told in _SEARCHES:
            predictions = Predictions(self._branches, told * min(room, LONGEST), style)
            texts = Search(predictions, wording, budget, style, prices).run()
            yield from (Candidate(text, (), "rewritten", warnings) for text in texts)

    def likelihoods(
        self, lines: Sequence[str], budget: Budget, style: Style
    ) -> list[tuple[float, int]]:
        """Each line's log-likelihood as the summary, and its tokens. Both count the end token."""
        tokens, room = self._branches.tokens, min(budget.characters(self._text), LONGEST)
        encoded = [tuple(tokens.encode(line)[:MOST_NEW_TOKENS]) for line in lines]
        totals = Predictions(self._branches, room, style).likelihoods(encoded)
        return [(total, len(line) + 1) for total, line in zip(totals, encoded, strict=True)]

    @property
    def _branches(self) -> Branches:
        """The one pass over the prompt."""
        if self._read is None:
            request = REQUEST.format(text=self._text)
            self._read = Branches(self._engine.decoder, self._engine.adapter, request)
        return self._read
