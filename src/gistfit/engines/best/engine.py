"""`best`: where `compress` is unsure, the critic chooses among its chains and a few new lines."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from gistfit.engines.base import Candidate, Engine
from gistfit.engines.compress.engine import LONGEST_CHAIN
from gistfit.engines.rewrite.critic import reranked
from gistfit.engines.rewrite.engine import write_anew
from gistfit.engines.rewrite.model import Prompt, RewriteModel
from gistfit.faithfulness import find_faults
from gistfit.limits.budget import Budget
from gistfit.options import Options, Style
from gistfit.text.phrases import has_phrases
from gistfit.text.source import Source

# All chosen on readers' marks of validation texts.
SURE = 0.9  # At this confidence, compress's first choice stands and no language model runs.
GOOD_ENOUGH = 0.8  # At this confidence of the critic's, the model does not try to write anew.
CHAINS = 10
_CLEARLY = 0.1
_PER_MERIT, _PER_LIKELIHOOD = 60.0, 0.5  # Their worth in a chain's own score.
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
                yield from self._judged([first, *islice(chains, CHAINS - 1)], budget, style)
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

    def _prompt(self, chains: Sequence[Candidate]) -> Prompt:
        judge, text = self._engine.judge, self._source.text.strip()
        if len(text) > judge.input_characters:
            text = _sentences_used(self._source, chains)
        if text not in self._prompts:
            self._prompts[text] = judge.read(text)
        return self._prompts[text]

    def _judged(self, chains: list[Candidate], budget: Budget, style: Style) -> Iterator[Candidate]:
        """The chains in the critic's order, after any new line that it clearly prefers."""
        prompt, critic = self._prompt(chains), self._engine.judge.critic
        lines, room = [each.text for each in chains], budget.characters(self._source.text)
        if critic is None:
            yield from _by_likelihood(chains, prompt.likelihoods(lines, room, style))
            return
        verdicts = critic.verdicts(prompt.readout(lines, room, style))
        ranked = reranked(
            [each._replace(score=each.score / _PER_MERIT) for each in chains], verdicts
        )
        if (ranked[0].confidence or 0) < GOOD_ENOUGH:
            least = verdicts[lines.index(ranked[0].text)].merit + _CLEARLY
            written = write_anew(prompt, critic, budget, style, searches=1)
            yield from (each for each in written if each.score > least and each.text not in lines)
        yield from ranked


def _by_likelihood(chains: Sequence[Candidate], likelihoods: Sequence[float]) -> list[Candidate]:
    judged = (
        each._replace(score=each.score + _PER_LIKELIHOOD * said)
        for each, said in zip(chains, likelihoods, strict=True)
    )
    return sorted(judged, key=lambda each: -each.score)


def _sentences_used(source: Source, chains: Sequence[Candidate]) -> str:
    """As much of a long text as the language model needs to judge these chains."""
    starts, numbers = [sentence.start for sentence in source.sentences], set[int]()
    for start, end in (span for chain in chains for span in chain.spans):
        numbers.update(range(max(0, bisect_right(starts, start) - 1), bisect_left(starts, end)))
    return " ".join(source.line(source.sentences[number]) for number in sorted(numbers))
