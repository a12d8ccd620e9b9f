"""`rewrite`: from a text to candidates."""

from collections.abc import Iterator

import torch

from gistfit.engines.base import Candidate, Shortener, narrowed
from gistfit.engines.causal.base_model import BaseModel
from gistfit.engines.rewrite.countdown import ADAPTER, LONGEST, Branches, Countdown
from gistfit.engines.rewrite.search import Search
from gistfit.engines.rewrite.wording import Prices, Wording
from gistfit.limits.budget import Budget
from gistfit.models.folder import ModelFolder
from gistfit.options import Options, Style
from gistfit.text.source import Source

# At higher prices the model copies until the room runs out, and stops short of the point.
# If a search leaves nothing faithful, the next keeps nearer the source and starts with less room.
_SEARCHES = ((Prices(new_word=0.3, new_pair=0.15), 1.0), (Prices(new_word=2.0, new_pair=1.0), 0.85))
_LEAST_INPUT_PER_UNIT = 3


class RewriteEngine:
    name = "rewrite"

    def __init__(self, folder: ModelFolder, compress: Shortener) -> None:
        content, self.compress = folder.read(ADAPTER), compress
        self.input_characters = int(folder.settings["input_characters"])
        self.base = BaseModel(folder.settings["base"])
        self.adapter = Countdown.load(self.base, content).to(self.base.device, self.base.dtype)

    def is_published(self, options: Options) -> bool:
        return False

    def read(self, source: Source, largest: Budget, options: Options) -> "RewriteReading":
        return RewriteReading(self, source, largest)


class RewriteReading:
    def __init__(self, engine: RewriteEngine, source: Source, largest: Budget) -> None:
        self._engine, self._source = engine, source
        room = max(engine.input_characters, _LEAST_INPUT_PER_UNIT * min(largest.limit, LONGEST))
        self._text = narrowed(source.text, room, engine.compress)
        self._branches: Branches | None = None

    def propose(self, budget: Budget, style: Style) -> Iterator[Candidate]:
        if not self._source.is_english:
            return
        base, wording = self._engine.base, Wording(self._text)
        warnings = (f"rewrite aims at {LONGEST} characters at most",) * (budget.limit > LONGEST)
        for prices, told in _SEARCHES:
            with base.lock, torch.inference_mode():
                if self._branches is None:
                    self._branches = Branches(base, self._engine.adapter, self._text)
                texts = Search(base, wording, budget, style, prices, told).run(self._branches)
            yield from (Candidate(text, (), "rewritten", warnings) for text in texts)
