"""Shortening a text of which some sentences are ignored, or matter less than the others."""

from collections.abc import Callable
from contextlib import suppress

import gistfit
from gistfit.batch.rows.outcome import Outcome
from gistfit.batch.rows.plan import Plan, Target
from gistfit.batch.rows.sentence_choice import Sentences
from gistfit.errors import FitError
from gistfit.options import MOST_PHRASES, Options

Shorten = Callable[[Target, str], Outcome]

_CROWDED_OUT = "had no room for all that most rows repeat"


def shorten_by_priority(plan: Plan, target: Target, text: str, shorten: Shorten) -> Outcome | None:
    """The outcome without what is dropped or crowded out, or None if nothing else is left."""
    if not (target.boilerplate or plan.ignored):
        return shorten(target, text)
    sentences = Sentences(text, target.options)
    dropped = sentences.matching(lambda each: any(p.search(each) for p in plan.ignored))
    shared = sentences.matching(target.boilerplate.__contains__) - dropped
    if plan.boilerplate == "drop":
        dropped, shared = dropped | shared, set()
    crowded_out = sentences.crowded_out(shared, dropped, target.limit)
    rest, options = sentences.without(dropped | crowded_out)
    if text and not rest:
        return None
    outcome = shorten(target.with_options(options), rest)
    if outcome.status == "unchanged" and rest != text:
        outcome = outcome._replace(status="compressed")
    if not crowded_out:
        return outcome
    if (
        sentences.takes_shared_back
        and outcome.confidence is None
        and _is_half_empty(outcome, target)
    ):
        outcome = _filled_up(sentences, dropped, crowded_out, target, shorten) or outcome
    return outcome._replace(
        needs_review=outcome.needs_review
        or outcome.confidence is None,  # No model judged the loss.
        remarks=(*outcome.remarks, _CROWDED_OUT),
    )


def _is_half_empty(outcome: Outcome, target: Target) -> bool:
    bare = target.options | {"prefix": "", "suffix": ""}
    count = gistfit.count(outcome.text or "", target.limit, **bare)
    return 2 * count.length < (count.limit or 0)


def _filled_up(
    sentences: Sentences, dropped: set[int], crowded_out: set[int], target: Target, shorten: Shorten
) -> Outcome | None:
    """A summary that keeps all that had room, and as much of the crowded-out as then fits."""
    text, options = sentences.without(dropped)
    left_out = dropped | crowded_out
    own = (each.rstrip(".!?") for at, each in enumerate(sentences.spellings) if at not in left_out)
    phrases = (*Options(keep=options.get("keep", ())).keep, *own)
    if len(phrases) <= MOST_PHRASES:
        with suppress(FitError):
            outcome = shorten(target.with_options(options | {"keep": phrases}), text)
            return None if outcome.needs_review else outcome
    return None
