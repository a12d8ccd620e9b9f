"""Writing a chain out as text, and pricing each link at exactly what it adds."""

import re
from collections.abc import Container, Sequence

import numpy as np
from numpy.typing import NDArray

from gistfit.engines.base import Candidate
from gistfit.engines.compress.knapsack import Link
from gistfit.engines.compress.links import Links
from gistfit.engines.compress.passage import JOINTS, SPACE, STOP, Passage
from gistfit.limits.budget import Budget
from gistfit.options import Style
from gistfit.runtime.pieces import Ints
from gistfit.text.words import Enclosure

_SHORT_QUOTE_WORDS = 4
_EACH_JOINT = np.arange(len(JOINTS))[:, None]
_UNCLOSED_EXCLAMATION = re.compile(r"¡(?![^.?¡]*!)")
_ALWAYS_CAPITAL = re.compile(r"I(?:['’].*)?|Sie|Ihr\w*")
_ORDINARY_WORD = re.compile(r"[^\W\d_]+(?:[-/'’][^\W\d_]+)*")


def is_short_quote(enclosure: Enclosure) -> bool:
    """Return whether this is a title or a quoted phrase, which is kept whole or not at all."""
    return not enclosure.is_bracket and enclosure.size <= _SHORT_QUOTE_WORDS


class Writer:
    """`common_words` are those that take a capital only at the start of a sentence."""

    def __init__(self, passage: Passage, common_words: Container[str]) -> None:
        self._passage, self._common_words = passage, common_words
        self._words = passage.words
        self._spaced = grammar.spaced_marks if (grammar := passage.source.grammar) else frozenset()
        self._joints = [self._spelt(joint.strip()) + " " for joint in JOINTS]
        self._is_cased = passage.lowered != [word.text for word in self._words]

    def costs(self, budget: Budget, style: Style, links: Links) -> Ints:
        """Return the cost [joints, links] of each link. A bracket pays for its closing."""
        cost, sources, targets = budget.cost, links.sources, links.targets
        marks = {mark: cost(self._spelt(mark)) for mark in ("", *",.:;?!")}
        stops = [self._stop(index) for index in range(len(self._words))]
        joints = np.zeros((len(JOINTS), links.nodes), np.int64)
        joints[:, 1:-1].T[:] = [marks[joint.strip()] for joint in JOINTS]
        joints[STOP, 1:-1] = [marks[stop] for stop in stops]
        words = np.array([0, *(max(1, cost(" " + word.text)) for word in self._words), 0])
        costs: Ints = joints.take(sources, axis=1) + words[targets]
        firsts = targets.searchsorted(np.arange(links.nodes)).tolist()  # The links into each node.
        lasts = sources[firsts[-1] :].tolist()
        costs[:, firsts[-1] :] = [marks[self._ending(node - 1, style)] for node in lasts]
        for node, word in enumerate(self._words, 1):
            for enclosure in word.enclosures:
                if enclosure.start == word.start:
                    into = slice(firsts[node], firsts[node + 1])
                    opens = _opens(enclosure, sources[into], node, _EACH_JOINT)
                    costs[:, into] += opens * cost(enclosure.opener + enclosure.closer)
        return costs

    def write(self, chain: Sequence[Link], style: Style) -> Candidate:
        parts: list[str] = []
        spans: list[tuple[int, int]] = []
        opened: list[Enclosure] = []
        previous, starts = 0, self._passage.sentence_starts
        for node, joint in chain:
            word = self._words[node - 1]
            while opened and opened[-1] not in word.enclosures:
                parts.append(opened.pop().closer)
            if previous and joint == STOP:
                parts.append(self._spelt(self._stop(previous - 1)) + " ")
            elif previous:
                parts.append(self._joints[joint])
            for enclosure in word.enclosures:
                if enclosure.start == word.start and _opens(enclosure, previous, node, joint):
                    opened.append(enclosure)
                    parts.append(enclosure.opener)
            starts_now, started = not previous or joint == STOP, node - 1 in starts
            parts.append(self._cased(node - 1, starts_now) if starts_now or started else word.text)
            follows_on = node == previous + 1 and not started
            spans.append((spans.pop()[0] if follows_on else word.start, word.end))
            previous = node
        parts += [enclosure.closer for enclosure in reversed(opened)]
        text = "".join(parts) + self._spelt(self._ending(previous - 1, style))
        return Candidate(_UNCLOSED_EXCLAMATION.sub("", text), tuple(spans))

    def _spelt(self, mark: str) -> str:
        return " " + mark if mark in self._spaced else mark

    def _stop(self, index: int) -> str:
        """Return what ends a sentence on this word. A question stays a question."""
        word = self._words[index]
        if self._passage.asks[index]:
            return "?"
        if word.text.endswith((".", "!", "?")):
            return ""
        return word.mark if word.mark in ("!", "?") else "."

    def _ending(self, index: int, style: Style) -> str:
        if self._words[index].text.startswith(("http://", "https://")):
            return ""  # Some readers of links would take a stop for part of it.
        if style == "sentence":
            return self._stop(index)
        return "?" if self._passage.asks[index] or self._words[index].mark == "?" else ""

    def _cased(self, index: int, starts_sentence: bool) -> str:
        """Return the word, recased if it gained or lost the start of a sentence."""
        text, started = self._words[index].text, self._passage.opens_sentence(index)
        if not self._is_cased or not _ORDINARY_WORD.fullmatch(text) or text[1:] != text[1:].lower():
            return text
        is_common = self._passage.is_function_word(text) or text.lower() in self._common_words
        changed = text
        if starts_sentence and (is_common or not started):
            changed = text[0].upper() + text[1:]
        elif started and is_common and not starts_sentence and not self._may_be_name(index):
            changed = text.lower()
        return changed if len(changed) == len(text) else text

    def _may_be_name(self, index: int) -> bool:
        word = self._words[index]
        if self._passage.is_function_word(word.text):
            return _ALWAYS_CAPITAL.fullmatch(word.text) is not None
        return self._passage.is_part_of_name(index)


def _opens(
    enclosure: Enclosure, previous: int | Ints, node: int, joint: int | Ints
) -> bool | NDArray[np.bool_]:
    """Return whether a link, or each of many, writes the marks of this enclosure.

    A bracket is written only after the word that it glosses, and a long quotation's marks only
    after something that introduces it.
    """
    if enclosure.is_bracket:
        return (previous > 0) & (previous == node - 1) & (joint == SPACE)
    return (previous > 0) | is_short_quote(enclosure)
