"""Governors that new writing lost or gained. It has no spans, so claims are matched by stems."""

import re
from collections.abc import Iterator, Sequence

from gistfit.meaning.tie import Kind, Tie
from gistfit.meaning.ties import find_ties
from gistfit.text.sentences import Sentence
from gistfit.text.source import Source
from gistfit.text.stems import content_stems
from gistfit.text.words import Word

# Other ways in which new writing carries each kind.
_PARAPHRASES: dict[Kind, re.Pattern[str]] = {
    "denial": re.compile(
        r"(?:cancel|suspend|postpon|fail|lack|miss|stop|halt|block|prevent|non-).*|clos(?:e[sd]?|ure)"
        r"|ban(?:s|ned)?|off(?:line)?|out|down|unavailable|no|.*-free"
    ),
    "doubt": re.compile(r"can|likely|possible|potential(?:ly)?|(?:risk|expect|accus|claim).*"),
    "condition": re.compile(r"when(?:ever)?|provided|until|should|otherwise"),
    "bound": re.compile(r"about|around|max(?:imum)?|min(?:imum)?|within|above|below|[<>~].*|.*\+"),
    "attribution": re.compile(r"sa(?:ys?|id)|according|(?:claim|accus|alleg|insist|argu).*"),
    "wish": re.compile(
        r"(?:want|hop|tr[yi]|seek|plan|aim|urg|ask|call|propos|threat).*|[ws]h?ould"
    ),
}
_MOST_ORIGINS = 3


def dropped(tie: Tie, words: Sequence[Word]) -> str:
    """Return the fault of a summary that breaks this tie."""
    if tie.kind == "subject":
        return f'"{words[tie.landing[0]].text}" has another subject in the source'
    return f"{_name(tie, words)} was dropped"


def changed_claims(summary: Source, source: Source) -> list[str]:
    """Return the faults of each sentence, against the source sentences nearest to it."""
    stems = {each: content_stems(source.text[each.start : each.end]) for each in source.sentences}
    faults: list[str] = []
    for sentence in summary.sentences:
        words, said = summary.words(sentence), content_stems(summary.line(sentence))
        origins = [source.words(each) for each in _origins(said, stems)]
        faults += _dropped(words, said, origins)
        if not any(_carries(origin, "denial") for origin in origins):
            added = (tie for tie in find_ties(words) if tie.kind == "denial")
            faults += [f"{_name(tie, words)} is not in the source" for tie in added]
    return faults


def _origins(said: set[str], stems: dict[Sentence, set[str]]) -> Iterator[Sentence]:
    """The few sentences that between them account for most of what is said."""
    for _ in range(_MOST_ORIGINS):
        best = max(stems, key=lambda sentence: len(stems[sentence] & said), default=None)
        if best is None or not stems[best] & said:
            return
        yield best
        said = said - stems[best]


def _dropped(words: list[Word], said: set[str], origins: list[list[Word]]) -> Iterator[str]:
    for origin in origins:
        for tie in find_ties(origin):
            if tie.kind not in _PARAPHRASES:
                continue
            inside = origin[tie.governed.start : tie.governed.stop]
            outside = {id(word) for word in inside}
            others = (word.text for each in origins for word in each if id(word) not in outside)
            asserted = content_stems(" ".join(others))
            # Only words that occur nowhere else show that this very claim was repeated.
            claim = [s for word in inside for s in sorted(content_stems(word.text) - asserted)]
            shared = said.intersection(claim)
            is_repeated = claim and (claim[0] in said or len(shared) >= min(3, len(claim) / 2 + 1))
            if is_repeated and not _carries(words, tie.kind):
                yield dropped(tie, origin)


def _carries(words: Sequence[Word], kind: Kind) -> bool:
    return any(tie.kind == kind for tie in find_ties(words)) or any(
        _PARAPHRASES[kind].fullmatch(word.key) for word in words
    )


def _name(tie: Tie, words: Sequence[Word]) -> str:
    return f'the {tie.kind} "{words[tie.needed].key}"'
