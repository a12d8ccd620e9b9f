"""Names, numbers, units and wording that the source lacks."""

import re
from collections.abc import Sequence

from gistfit.meaning.names import is_new_name
from gistfit.meaning.quantities import SCALES, Quantity, find_quantities
from gistfit.text.function_words import is_function_word
from gistfit.text.source import Source
from gistfit.text.stems import content_stems

_WORD = re.compile(r"[^\W\d_]+")
_OPENING = re.compile(r"""(?:^|[.!?:]["”’)]? )["“‘(]?$""")
_LEAST_SHARED = 1 / 3


def new_names(text: str, evidence: Sequence[str]) -> list[str]:
    """Capitalised words that no evidence has, unless only their place gave them the capital."""
    unknown = {word.lower() for word in _WORD.findall(text) if word[0].isupper()}
    for each in evidence:
        unknown.difference_update(map(str.lower, _WORD.findall(each)))
        if not unknown:
            return []
    words = list(_WORD.finditer(text))
    capitalised = {word[0].lower(): word for word in words if word[0][0].isupper()}
    names = [word for key, word in capitalised.items() if key in unknown]
    is_title = all(word[0][0].isupper() for word in words if len(word[0]) > 4)

    def is_ordinary(word: re.Match[str]) -> bool:
        if not (is_title or _OPENING.search(text[: word.start()][-4:])):
            return is_function_word(word[0]) and not word[0][1:].isupper()
        return not is_new_name(word[0], evidence[-1])

    return [f'"{word[0]}" is not in the source' for word in names if not is_ordinary(word)]


def wrong_quantities(text: str, evidence: Sequence[str]) -> list[str]:
    """Numbers that no evidence has, or has only with other units."""
    unsettled = [each for each in find_quantities(text) if each.number != "1" or not each.is_spelt]
    known: list[Quantity] = []
    for each in evidence:
        if unsettled:
            numbers = {quantity.number for quantity in unsettled}
            known = [quantity for quantity in find_quantities(each) if quantity.number in numbers]
            unsettled = [said for said in unsettled if not any(_agree(said, k) for k in known)]
    numbers = {quantity.number for quantity in known}
    return [
        f'"{said.text}" has another unit in the source'
        if said.number in numbers
        else f'"{said.text}" is not in the source'
        for said in unsettled
    ]


def foreign_wording(summary: Source, source: Source) -> list[str]:
    """A translation, a refusal or an answer to the text, in place of a summary of it."""
    if summary.is_latin != source.is_latin:
        return ["it is in another script"]
    said = content_stems(summary.text)
    if source.is_latin and len(said & content_stems(source.text)) < _LEAST_SHARED * len(said):
        return ["most of its words are not in the source"]
    return []


def _agree(said: Quantity, known: Quantity) -> bool:
    """A summary may leave out a unit such as "minutes", but not one that scales the number."""
    scaled_alike = known.units & SCALES <= said.units
    return said.number == known.number and said.units <= known.units and scaled_alike
