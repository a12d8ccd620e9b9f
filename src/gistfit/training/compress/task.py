"""The student's loss: labelled texts teach by their lines, and bare ones through a mentor."""

import random
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from gistfit.engines.compress.verdicts import CHAIN_SHARE, WORTH_SHARE, Verdict
from gistfit.evaluation import rouge
from gistfit.training.chains.batches import Batch, batches_of, collate
from gistfit.training.chains.confidence import Checked, can_calibrate, check_by_marks, joined
from gistfit.training.chains.examples import Example, passage_of
from gistfit.training.chains.knapsack import Asks, best_chains, chain_scores, log_partition
from gistfit.training.chains.losses import label_loss, mean_over
from gistfit.training.chains.reading import Reading, read_with_student, worth
from gistfit.training.chains.reranker import MASKED
from gistfit.training.chains.student import Student
from gistfit.training.compress import lessons
from gistfit.training.compress.lessons import Lesson
from gistfit.training.compress.mentors import Mentor, fit_linear
from gistfit.training.loop import mixed_precision

_DIVERGENCE, _IMITATION, _IN_STEP, _TASTE = 0.25, 4.0, 0.5, 0.5  # Each loss's weight.
_RIVALS_SIZE = 32  # What a bare text's rivals add to its share of a batch, in pieces.
_REMEMBERED_LESSONS, _LESSONS_BEFORE_REPLAYS = 2000, 30


@dataclass(frozen=True)
class Distilling:
    imitation_steps: int = 0  # At first the student only imitates states and link marginals.
    replays: int = 3


class Pupil(nn.Module):
    """A student, and a head that predicts the mentor's states. The head is not exported."""

    def __init__(self, student: Student, mentor_width: int) -> None:
        super().__init__()
        self.student = student
        self.imitation = nn.Linear(student.text_reader.encoder.width, mentor_width)


class CompressTask:
    body = ("student.text_reader.encoder.", "student.pieces.")

    def __init__(
        self,
        student: Student,
        mentor: Mentor | None,
        examples: Sequence[Example],
        validation: Sequence[Example],
        distilling: Distilling,
    ) -> None:
        """Bare texts need a `mentor`."""
        self._device = student.pieces.weight.device
        self.network = Pupil(student, mentor.width if mentor else 1).to(self._device)
        self.sizes = [len(e.spelt[0].ids) + (0 if e.lines else _RIVALS_SIZE) for e in examples]
        self._mentor, self._distilling = mentor, distilling
        self._examples, self._validation = examples, validation
        self._lessons: deque[tuple[Batch, Lesson]] = deque(maxlen=_REMEMBERED_LESSONS)

    @torch.no_grad()
    def fit_imitation(self) -> None:
        """Start the head where it does best. A random one would upset a trained encoder."""

        def states(batch: Batch) -> tuple[Tensor, Tensor]:
            with mixed_precision(self._device):
                words, goals = self._read(batch).words, self._consult(batch).words
            own, theirs = (lessons.own_states(each, batch) for each in (words, goals))
            return own, lessons.standardised(theirs)

        if bare := [each for each in self._examples if not each.lines]:
            head = self.network.eval().imitation
            weight, bias = fit_linear(map(states, batches_of(bare, self._device)))
            head.load_state_dict({"weight": weight, "bias": bias})

    def loss(self, batch: Sequence[int], step: int) -> Tensor:
        examples, losses = [self._examples[index] for index in batch], []
        for is_read in (True, False):
            if labelled := [
                e for e in examples if e.lines and self.is_read_by_mentor(e) == is_read
            ]:
                losses.append(len(labelled) * self._labelled(collate(labelled, self._device), step))
        if bare := [each for each in examples if not each.lines]:
            losses.append(len(bare) * self._distilled(collate(bare, self._device), step))
        return torch.stack(losses).sum() / len(examples)

    def replays(self, step: int) -> Iterator[Callable[[], Tensor]]:
        if len(self._lessons) > _LESSONS_BEFORE_REPLAYS:
            chosen = random.Random(step).choices(self._lessons, k=self._distilling.replays)
            yield from (partial(self._replayed, *each) for each in chosen)

    def validate(self) -> float | None:
        """Return the mean ROUGE-1 of the best chains, or with no summaries the AUC on marks."""
        batches = batches_of([each for each in self._validation if each.lines], self._device)
        if any(line.label.is_summary for each in self._validation for line in each.lines):
            return 100 * float(np.mean([f1 for batch in batches for f1 in self._overlaps(batch)]))
        marked = self._validation
        return 100 * self.check_by_marks(marked).auc() if can_calibrate(marked) else None

    def check_by_marks(self, examples: Sequence[Example]) -> Checked:
        read = partial(read_with_student, self.network.student)
        return check_by_marks(read, batches_of(examples, self._device))

    @torch.no_grad()
    def check_by_mentor(self, examples: Sequence[Example]) -> Checked:
        """Return the student's verdicts on rivals at new limits, with the mentor's confidence."""
        assert self._mentor
        parts, chance = [], random.Random(0)
        for batch in batches_of(examples, self._device):
            with mixed_precision(self._device):
                reading, asks = self._read(batch), lessons.draw_asks(batch, chance)
                lesson = lessons.make_lesson(batch, asks, reading.scores, self._consult(batch))
                verdicts = lessons.rerank_rivals(reading, lesson.chains, asks)
            parts.append((verdicts[lesson.is_real], lesson.verdicts[lesson.is_real]))
        own, theirs = joined(parts)
        chances = map(self._mentor.calibration.confidence, Verdict.each_of(theirs))
        return Checked(own, np.fromiter(chances, np.float32))

    def is_read_by_mentor(self, example: Example) -> bool:
        mentor = self._mentor
        return bool(mentor and (example.is_english or mentor.reads_any_language))

    def _read(self, batch: Batch) -> Reading:
        return read_with_student(self.network.student, batch, batch.pieces[0])

    @torch.no_grad()
    def _consult(self, batch: Batch) -> Reading:
        assert self._mentor
        return self._mentor.read(batch, batch.pieces[1])

    def _labelled(self, batch: Batch, step: int) -> Tensor:
        """Return the loss on labelled texts. The mentor keeps the reranker right on other lines."""
        reading, lines = self._read(batch), batch.lines
        verdicts = reading.rerank_lines(lines)
        loss = label_loss(reading, batch, verdicts)
        if not (self._mentor and self.is_read_by_mentor(batch.examples[0])):
            return loss
        # One weighted line of each text is its model, and lends its ask to the lesson.
        weights = lines.weights * (lines.chains > 0).any(-1)
        texts = torch.arange(len(weights), device=self._device)
        model = texts, (weights * torch.rand_like(weights)).argmax(1)
        drawn = lessons.draw_asks(batch, random.Random(step))
        for own, theirs in zip(drawn[:2], lines.asks[:2], strict=True):
            own[:, lessons.MIDDLE_ASK] = theirs[model]
        asks = Asks(drawn.styles, drawn.limits, max(drawn.largest, lines.asks.largest))
        lesson = lessons.make_lesson(batch, asks, reading.scores, self._consult(batch))
        on_rivals = lessons.rerank_rivals(reading, lesson.chains, asks)
        same = lessons.are_among(lesson.chains.flatten(1, 2), lines.chains.byte())
        is_new = lesson.is_real & ~same.any(-1).view_as(lesson.is_real)

        scores = chain_scores(reading.scores, lines.chains, lines.asks.styles)
        rival_scores = lessons.rival_scores(reading.scores, lesson.chains, asks)
        rivals = _merit_by_grade(rival_scores, on_rivals).masked_fill(~is_new, MASKED)
        field = [_merit_by_grade(scores, verdicts)[model][:, None], rivals[:, lessons.MIDDLE_ASK]]
        taste = mean_over(-torch.cat(field, 1).log_softmax(1)[:, 0], weights[model])
        return loss + _IN_STEP * lessons.reranker_loss(on_rivals, lesson, is_new) + _TASTE * taste

    def _distilled(self, batch: Batch, step: int) -> Tensor:
        reading, mentor = self._read(batch), self._consult(batch)
        asks = lessons.draw_asks(batch, random.Random(step))
        log_z = log_partition(reading.scores, batch.costs, batch.nodes, asks)
        divergence = lessons.divergence(reading.scores, log_z, mentor.scores, batch, asks)
        predicted = self.network.imitation(lessons.own_states(reading.words, batch))
        goals = lessons.standardised(lessons.own_states(mentor.words, batch))
        loss = _IMITATION * mse_loss(predicted.float(), goals)
        if step <= self._distilling.imitation_steps:
            return loss + divergence
        lesson = lessons.make_lesson(batch, asks, reading.scores, mentor)
        self._lessons.append((batch, lesson))
        return loss + _DIVERGENCE * divergence + lessons.lesson_loss(reading, log_z, lesson)

    def _replayed(self, batch: Batch, lesson: Lesson) -> Tensor:
        reading = self._read(batch)
        log_z = log_partition(reading.scores, batch.costs, batch.nodes, lesson.asks)
        return lessons.lesson_loss(reading, log_z, lesson)

    def _overlaps(self, batch: Batch) -> Iterator[float]:
        """Yield the ROUGE-1 of the best chain at each summary's limit, before any rule."""
        links = self._read(batch).scores
        best = best_chains(links, batch.costs, batch.nodes, batch.lines.asks, 1)[:, :, 0].tolist()
        for example, chains in zip(batch.examples, best, strict=True):
            words = passage_of(example.text).words
            for line, chain in zip(example.lines, chains, strict=False):
                if line.label.is_summary:
                    kept = (word.text for word in compress(words, chain[1:]))
                    yield rouge.score(" ".join(kept), [line.label.line]).rouge1.f1


def _merit_by_grade(scores: Tensor, verdicts: Tensor) -> Tensor:
    """Return `verdicts.merit`, with a gradient for the grade alone.

    A user's taste must be able to win the choice, and must not bend the chances in a confidence.
    """
    verdicts = torch.cat([verdicts[..., :-1].detach(), verdicts[..., -1:]], -1)
    return CHAIN_SHARE * scores.detach() + WORTH_SHARE * worth(verdicts)
