"""Does a candidate say only what its source says?"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from gistfit.meaning.claims import changed_claims, dropped
from gistfit.meaning.terms import foreign_wording, new_names, wrong_quantities
from gistfit.meaning.tie import EARLIER, LATER, START
from gistfit.meaning.ties import ties_of
from gistfit.result import Span
from gistfit.text.sentences import Sentence
from gistfit.text.source import Source
from gistfit.text.stems import content_stems


def find_faults(source: Source, text: str, spans: Sequence[Span]) -> list[str]:
    """Return how `text` departs from the source. With no `spans`, it is taken for new writing."""
    sentences = source.sentences_under(spans)
    # The kept sentences nearly always settle a term, so a long source is seldom read again.
    evidence = [" ".join(source.text[each.start : each.end] for each in sentences), source.text]
    is_copied = text == evidence[0]
    faults = [] if is_copied else new_names(text, evidence) + wrong_quantities(text, evidence)
    if spans:
        return faults + list(dict.fromkeys(_broken_ties(source, sentences, text, sorted(spans))))
    summary = Source(text)
    return foreign_wording(summary, source) or faults + changed_claims(summary, source)


def _broken_ties(
    source: Source, sentences: Sequence[Sentence], text: str, spans: Sequence[Span]
) -> Iterator[str]:
    starts = [start for start, _ in spans]

    def covers(start: int, end: int) -> bool:
        index = bisect_right(starts, start) - 1
        return index >= 0 and spans[index][1] >= end

    previous = None  # The last word that is kept of an earlier sentence.
    for sentence in sentences:
        if covers(sentence.start, sentence.end):
            previous = source.text[sentence.start : sentence.end].rpartition(" ")[2]
            continue
        words = source.words(sentence)
        kept = {n: w.text for n, w in enumerate(words) if covers(w.start, w.start + 1)}
        said = {START: ""} | kept if previous is None else {EARLIER: previous} | kept
        for tie in ties_of(source, sentence):
            for before, after in pairwise([*said, LATER]):
                if before not in tie.leaving or after not in tie.landing:
                    continue
                if tie.allows_mark and f"{said[before]} {said[after]}".lower() not in text.lower():
                    continue
                if not _is_reworded(words[tie.needed].text, text, source, spans):
                    yield dropped(tie, words)
        previous = kept[max(kept)] if kept else previous


def _is_reworded(word: str, text: str, source: Source, spans: Sequence[Span]) -> bool:
    """Whether the summary has a form of `word` that no span gave it, as "denies" for "denied"."""
    copied = " ".join(source.text[start:end] for start, end in spans)
    return bool(content_stems(word) & content_stems(text) - content_stems(copied))
