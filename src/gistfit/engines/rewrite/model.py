"""The base model with its countdown adapter. `rewrite` writes with it, and `best` judges."""

from collections.abc import Sequence

from gistfit.engines.causal.branches import Branches
from gistfit.engines.causal.decoder import open_decoder
from gistfit.engines.causal.drafting import Drafter
from gistfit.engines.causal.tokens import MOST_NEW_TOKENS
from gistfit.engines.rewrite.countdown import ADAPTED, ADAPTER, LONGEST, REQUEST, read_countdown
from gistfit.engines.rewrite.predictions import Predictions
from gistfit.models.folder import ModelFolder
from gistfit.options import Style


class RewriteModel:
    def __init__(self, folder: ModelFolder, device: str = "auto") -> None:
        content, base = folder.read(ADAPTER), folder.settings["base"]
        self.input_characters = int(folder.settings["input_characters"])
        self.decoder = open_decoder(base, ADAPTED, device)
        self.adapter = read_countdown(content, base, self.decoder.sizes)

    def read(self, text: str) -> "Prompt":
        return Prompt(Branches(self.decoder, self.adapter, REQUEST.format(text=text)))


class Prompt:
    """One pass over a text, which serves every candidate, room and style, one at a time."""

    def __init__(self, branches: Branches) -> None:
        self._branches, self.drafter = branches, Drafter(branches.prompt)

    def predictions(self, room: float, style: Style) -> Predictions:
        return Predictions(self._branches, min(room, LONGEST), style)

    def likelihoods(self, lines: Sequence[str], room: float, style: Style) -> list[float]:
        """Each line's log-likelihood, with its end, as the summary for `room` characters."""
        encoded = [tuple(self._branches.tokens.encode(line)[:MOST_NEW_TOKENS]) for line in lines]
        return self.predictions(room, style).likelihoods(encoded)
