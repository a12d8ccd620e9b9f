"""Telling a transcript, with a "Name:" before each turn, from a text with labelled fields."""

import re
from collections import Counter
from collections.abc import Sequence

from gistfit.pipeline.forms.base import Line
from gistfit.pipeline.forms.messages import Chat
from gistfit.text.function_words import word_set
from gistfit.text.language import english_words
from gistfit.text.source import Source

_TIME = r"[\[(]?\d[\d:/.,\- ]{3,20}(?: ?[AaPp][Mm])?[\])]?"
_TURN = re.compile(
    rf"^[ \t]*(?:{_TIME} (?:- )?)?"
    r"(?P<name>@?[^\W\d][\w.'’-]{0,30}(?: (?:[A-Z][\w.'’-]*|\d)){0,2})"
    rf"(?: {_TIME}| \([\w ]{{1,20}}\))?:\s+(?=\S)",
    re.MULTILINE,
)
_STAMP = re.compile(r"\s*\[\d\d?:\d\d\] [^\W\d][a-z]")  # A log has seconds, or a level in capitals.
_ASKERS = word_set("user human customer client caller visitor patient me q")
_ANSWERERS = word_set("assistant ai bot agent support operator a")
_PEOPLE = word_set(
    """agent boss caller client coach counsel customer dad doctor guest host interviewer judge
    manager me mom mum nurse patient speaker student teacher user witness"""
)
_FIELDS = word_set(
    """abstract address amenities answer author benefit brand capacity care category cause cc color
    colour compatibility composition condition cons content cost date deadline delivery depth
    description detail diameter dimension direction disclaimer duration edit error example fabric
    feature finish fit fix flavor flavour frame from height highlight impact include ingredient
    instruction length lining location material measurement message model name note origin overview
    price priority problem pros ps quantity reason requirement result sent service severity shipping
    size sizing sku sole solution source spec specification state status step style subject summary
    time tip title tldr to topic type update usage venue voltage volume warning warranty weight
    width what when where who why how now earlier later today tomorrow yesterday monday tuesday
    wednesday thursday friday saturday sunday january february march july september october
    november december xs s m l xl xxl"""
)
_SPEECH = re.compile(r"\?|\b(?:i|you|we|me|my|our|let's|yes|no|ok|thanks)\b", re.IGNORECASE)
_LONGEST_TURN = 1000  # If nobody speaks twice, a longer one is an article under a credit.
_LONGEST_HEADING = 100  # More before the first label is a text that has a few labels in it.
_SPOKEN_SHARE = 0.25  # Of the turns. Labelled fields seldom say "I" or ask anything.


def find_chat(text: str) -> Chat | None:
    """Return the turns, or None if the text is no transcript."""
    every = list(_TURN.finditer(text)) if "\n" in text else []
    labels = [label for label in every if not _is_field(label["name"])]
    names = {label["name"].lower() for label in labels}
    if len(names) < 2 or len(labels) <= len(every) - len(labels):
        return None
    heading = text[: labels[0].start()].strip()
    if heading.count("\n") > 1 or len(heading) > _LONGEST_HEADING:
        return None
    ends = [*(label.start() for label in labels[1:]), len(text)]
    turns = [
        Line(label.end(), end, f"{label['name']}: ", " ")
        for label, end in zip(labels, ends, strict=True)
    ]
    asked = [turn for turn in turns if turn.lead[:-2].lower() in _ASKERS]
    if names & _ASKERS and names & _ANSWERERS:
        return Chat(text, turns, asked)
    is_stamped = len(names) < len(labels) and all(_STAMP.match(label[0]) for label in labels)
    if not (is_stamped or _is_talk(text, turns)):
        return None
    return Chat(
        text, turns, asked if turns[0] in asked else []
    )  # One who only replies asks nothing.


def _is_field(label: str) -> bool:
    """A field may be plural or numbered, as "Features" and "Edit2" are. An initial is none."""
    first, *others = (word.rstrip("0123456789") for word in label.lower().split())
    words = [word for word in (first, *others) if len(word) > 1] or [first]
    return any({word, word.removesuffix("s")} & _FIELDS for word in words if word != "ms")


def _is_talk(text: str, turns: Sequence[Line]) -> bool:
    """Return whether the labels are people's, and not fields such as "Stem:" and "Saddle:"."""
    counts = Counter(turn.lead[:-2] for turn in turns)
    said = [text[turn.start : turn.end].strip() for turn in turns]
    # If nobody speaks twice, a label over several lines is a section's heading.
    if len(counts) == len(turns) and any(
        "\n" in each or len(each) > _LONGEST_TURN for each in said
    ):
        return False
    firsts = {name: name.split()[0].lower() for name in counts}
    named = [n for n, first in firsts.items() if first not in english_words() or first in _PEOPLE]
    if len(named) == len(counts) and all(map(str.istitle, named)) and Source(text).is_english:
        return True
    people = {*named, *(name for name, count in counts.items() if count > 1)}
    spoken = sum(bool(_SPEECH.search(each)) for each in said)
    return 2 * len(people) >= len(counts) and spoken >= _SPOKEN_SHARE * len(turns)
