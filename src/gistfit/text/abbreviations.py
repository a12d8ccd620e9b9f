"""Which full stops belong to a word instead of ending a sentence."""

import re

# These lead into the next word, so no sentence ends on one.
LEADING = frozenset(
    """adm approx bzw ca capt cf cmdr col cpl dr e.g eg gen gov hon i.e ie incl insp lt maj messrs
    mr mrs ms mt pres prof rep rev sen sgt supt v viz vs z.b""".split()
)
_TRAILING = frozenset(
    """a.k.a al ala apr ariz assn aug ave blvd bros calif co colo conn corp dec dept esp est etc
    feb fla fri ft inc jan jr jul jun kan ky ltd md mich minn mio mrd neb nev nov oct okla ph.d
    rd sep sept sr st tenn thu thur thurs tue tues univ va vt wis wyo""".split()
)
# Ordinary words too, and abbreviations only before a number: "No. 5", but "He said no."
_NUMBERING = frozenset("art ch ext fig mar no nos nr pp ref sec tel ver vol".split())
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]|[A-Z]")


def is_abbreviation(stem: str, following: str) -> bool:
    """Whether the full stop between `stem` and the text `following` it is part of `stem`."""
    lowered = stem.lower()
    if lowered in _NUMBERING:
        return following.lstrip()[:1].isdigit()
    return lowered in LEADING or lowered in _TRAILING or bool(_INITIALS.fullmatch(stem))


def leads_on(word: str) -> bool:
    """Whether `word` is an abbreviation, such as "Dr." or "e.g.", that needs a word after it."""
    return word.endswith(".") and word[:-1].lower() in LEADING
