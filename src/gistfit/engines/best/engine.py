"""`best`: where `compress` is unsure, the language model has a say in the order of its chains."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from gistfit.engines.base import Candidate, Engine
from gistfit.engines.compress.engine import LONGEST_CHAIN
from gistfit.engines.rewrite.critic import reranked
from gistfit.engines.rewrite.model import Prompt, RewriteModel
from gistfit.faithfulness import find_faults
from gistfit.limits.budget import Budget
from gistfit.options import Options, Style
from gistfit.text.phrases import has_phrases
from gistfit.text.source import Source

SURE = 0.9  # At this confidence, compress's first choice stands and no language model runs.
CHAINS = 10
# Each beside the chain's own score, and chosen on readers' marks.
CRITIC_WEIGHT = 60.0
LIKELIHOOD_WEIGHT = 0.5  # For a `rewrite` model that has no critic.
_MOST_EXAMINED = 40


class BestEngine:
    name = "best"

    def __init__(self, compress: Engine, load_judge: Callable[[], RewriteModel]) -> None:
        self.compress, self._load_judge = compress, load_judge
        self._judge: RewriteModel | None = None
        self._lock = threading.Lock()

    @property
    def judge(self) -> RewriteModel:
        """It loads when a text first needs it."""
        with self._lock:
            self._judge = self._judge or self._load_judge()
        return self._judge

    def is_published(self, options: Options) -> bool:
        return False

    def read(self, source: Source, largest: Budget, options: Options) -> "BestReading":
        return BestReading(self, source, largest, options)


class BestReading:
    def __init__(
        self, engine: BestEngine, source: Source, largest: Budget, options: Options
    ) -> None:
        self._engine, self._source, self._phrases = engine, source, tuple(options.keep)
        self._reading = engine.compress.read(source, largest, options)
        self._prompts: dict[str, Prompt] = {}

    def propose(self, budget: Budget, style: Style) -> Iterator[Candidate]:
        if self._source.is_english and budget.characters(self._source.text) <= LONGEST_CHAIN:
            chains = self.chains(budget, style)
            first = next(chains, None)
            if first and (first.confidence or 0) < SURE:
                yield from self._reranked([first, *islice(chains, CHAINS - 1)], budget, style)
        yield from self._reading.propose(budget, style)

    def chains(self, budget: Budget, style: Style) -> Iterator[Candidate]:
        """Those of compress's candidates that the pipeline would accept, best first."""
        fitting = (
            each
            for each in self._reading.propose(budget, style)
            if budget.fits(each.text) and has_phrases(each.text, self._phrases)
        )
        for each in islice(fitting, _MOST_EXAMINED):
            if not find_faults(self._source, each.text, each.spans):
                yield each

    def prompt(self, chains: Sequence[Candidate]) -> Prompt:
        judge, text = self._engine.judge, self._source.text.strip()
        if len(text) > judge.input_characters:
            text = _sentences_used(self._source, chains)
        if text not in self._prompts:
            self._prompts[text] = judge.read(text)
        return self._prompts[text]

    def _reranked(self, chains: list[Candidate], budget: Budget, style: Style) -> list[Candidate]:
        if len(chains) == 1:
            return chains
        prompt, room = self.prompt(chains), budget.characters(self._source.text)
        lines = [each.text for each in chains]
        if critic := self._engine.judge.critic:
            verdicts = critic.verdicts(prompt.readout(lines, room, style))
            return reranked(chains, verdicts, CRITIC_WEIGHT)
        judged = (
            each._replace(score=each.score + LIKELIHOOD_WEIGHT * said)
            for each, said in zip(chains, prompt.likelihoods(lines, room, style), strict=True)
        )
        return sorted(judged, key=lambda each: -each.score)


def _sentences_used(source: Source, chains: Sequence[Candidate]) -> str:
    """As much of a long text as the language model needs to judge these chains."""
    starts, numbers = [sentence.start for sentence in source.sentences], set[int]()
    for start, end in (span for chain in chains for span in chain.spans):
        numbers.update(range(max(0, bisect_right(starts, start) - 1), bisect_left(starts, end)))
    return " ".join(source.line(source.sentences[number]) for number in sorted(numbers))
