"""The pipeline for a text that may have a form: a post, a conversation or a machine's record."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from gistfit.caching import cached_property
from gistfit.engines.base import Engine
from gistfit.engines.loading import engine_spec
from gistfit.limits.budget import Budget
from gistfit.limits.titles import title_and_body
from gistfit.options import Keywords, Messages, Options, Style
from gistfit.pipeline.candidates import FALLBACK, Draft
from gistfit.pipeline.essentials import find_opening
from gistfit.pipeline.forms.base import Form
from gistfit.pipeline.forms.choosing import form_of, transcript
from gistfit.pipeline.forms.messages import are_messages, chat_of, messages_in
from gistfit.pipeline.forms.payloads import parsed
from gistfit.pipeline.steps import Pipeline
from gistfit.result import Result
from gistfit.text.phrases import has_phrases
from gistfit.text.size import check_text


class Passage(Pipeline):
    """A plain part of a text. Its drafts are one line, with spans into the part."""

    def finished(self, budget: Budget) -> Draft | None:
        if budget not in self._drafts:  # A ladder asks again at each of its limits.
            self._drafts[budget] = self._traced(self._prose_draft(budget))
        return self._drafts[budget]

    @cached_property
    def _drafts(self) -> dict[Budget, Draft | None]:
        return {}

    def or_cut(self, budget: Budget) -> Draft:
        return self.finished(budget) or self._last_resort(budget)

    def _traced(self, draft: Draft | None) -> Draft | None:
        if not draft:
            return None
        spans = tuple(part for span in draft.candidate.spans for part in self._source_spans(*span))
        return draft._replace(candidate=draft.candidate._replace(spans=spans))


class FormedPipeline(Pipeline):
    def __init__(
        self,
        text: str | Messages,
        largest: Budget,
        options: Options,
        load: Callable[[Options], Engine],
    ) -> None:
        messages = text if are_messages(text) else None
        if not messages:
            check_text(text)
        if isinstance(text, str) and options.markup == "auto" and '"role"' in text:
            messages = None if largest.fits(text) else messages_in(parsed(text))
        self._chat = chat_of(messages, options.markup) if messages else None
        if self._chat:
            text, options = self._chat.text, options.updated({"markup": "none", "prefix": ""})
        super().__init__(str(text), largest, options, load)
        self._passages: dict[Hashable, Passage] = {}

    def variants(self, budget: Budget, count: int) -> list[Result]:
        """A text that is put together from parts has one summary."""
        if self._form and (self._form.to_cut or self._form.draft(budget)):
            return [self.shorten(budget)]
        return super().variants(budget, count)

    def _finished_draft(self, budget: Budget) -> Draft | None:
        draft = None if self._chat else self._as_it_is(budget)
        if draft or (self._branch and not self._chat):
            return draft
        if form := self._form:
            draft = form.draft(budget)
            said = draft.candidate.text if draft else ""
            if said and budget.fits(said) and has_phrases(said, self._options.keep):
                return draft
            if form.to_cut:
                return None
        return self._prose_draft(budget)

    def _last_resort(self, budget: Budget) -> Draft:
        if not (self._form and self._form.to_cut) or self._options.keep:
            return super()._last_resort(budget)
        draft = self._passage(self._form.to_cut, budget, "headline").or_cut(budget)
        return draft._replace(candidate=draft.candidate._replace(spans=()))

    def _result(self, draft: Draft, budget: Budget) -> Result:
        result = super()._result(draft, budget)
        if self._chat:  # The caller gave no string for offsets to point into.
            how = "compressed" if result.how == "unchanged" else result.how
            result = replace(result, spans=(), how=how)
        if not self._options.rules.title_limit:
            return result
        title, body = title_and_body(result.text)
        return replace(result, title=title, body=body)

    @cached_property
    def _form(self) -> Form | None:
        options, plain = self._options, self._cleaned.text
        if self._chat and self._chat.turns:
            return transcript(self._chat, options.keep, options, self._draft_passage)
        if engine_spec(options).is_published(options) or not self._drafter.source.has_content:
            return None
        opening = find_opening(plain, options.keep, options.rules).strip()
        phrases = [
            *options.keep,
            *(each.phrase for each in self._essentials),
            *filter(None, [opening]),
        ]
        return form_of(self._text, self._cleaned, phrases, options, self._draft_passage)

    def _draft_passage(
        self, text: str, budget: Budget, style: Style, *, is_trial: bool = False
    ) -> Draft | None:
        return self._passage(text, budget, style, is_trial).finished(budget)

    def _passage(self, text: str, budget: Budget, style: Style, is_trial: bool = False) -> Passage:
        """Return the passage, which the model reads once for all limits."""
        is_stood_in = is_trial and engine_spec(self._options).is_slow
        largest = replace(budget, limit=max(budget.limit, self._largest.limit))
        if (key := (text, largest, style, is_stood_in)) not in self._passages:
            own = Keywords(markup="none", prefix="", suffix="", style=style)
            own |= FALLBACK if is_stood_in else {}
            self._passages[key] = Passage(text, largest, self._options.updated(own), self._load)
        return self._passages[key]
