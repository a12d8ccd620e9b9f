"""Marks of state, such as "RESOLVED:" and "[TEST]", without which a message says something else."""

import re
from collections.abc import Iterator, Sequence

from gistfit.meaning.tie import Tie, needed_before
from gistfit.text.patterns import on_first_use
from gistfit.text.words import Word

_STATES = r"""(?:
      (?:auto-?)?resolved|recover(?:ed|y)|restored|cleared|fixed|solved|closed|mitigated|completed?
    | ended|lifted|expired|all[ ]clear|false[ ]alarm|ok|firing|acknowledged|investigating|monitoring
    | test(?:ing)?|drill|exercise|simulat(?:ion|ed)|rehearsal|dry[ -]run|demo|sample|example
    | stag(?:e|ing)|sandbox|dev|qa|uat|(?:pre|non)-?prod|beta|preview|draft|wip|rfc|propos(?:al|ed)
    | do[ ]not[ ]merge|planned|scheduled|cancell?(?:ed|ation)|postponed|rescheduled|withdrawn|sold
    | sold[ ]out|retracted|correct(?:ion|ed)|superseded|deprecated|obsolete|outdated|reverted
    | unconfirmed|rumou?r|satire|parody|opinion|myth|false|debunked|hoax|scam
    | ad|advert(?:isement)?|sponsored|promoted|gifted|paid[ ]partnership
)"""
STATE = re.compile(rf"\b{_STATES}\b", re.VERBOSE | re.IGNORECASE)
DISCLOSURE = re.compile(
    r"(?<!\S)#(?:ad|ads|advert\w*|sponsored|gifted|affiliate|paid\w*|promo)\b", re.IGNORECASE
)
# A state in brackets, as a field's value or as the last word, or a sentence that gives it.
_LATE_MARKER = on_first_use(
    rf"""(?<!\w) (?: (?<=[(\[]){_STATES}(?=[)\]][.!]?\s*$) | (?<=\[){_STATES}(?=\])
      | (?:(?<=status:[ ])|(?<=state:[ ])|(?<=status=)|(?<=state=)){_STATES}\b
      | (?<=[.!|–—-][ ])(?-i:(?=[A-Z]{{4}})){_STATES}(?=[.!]?\s*\Z) | (?<!\S)[#](?:test|drill)\b
      | \bthis[ ](?:message[ ])?(?:is|was)[ ](?:only[ ]|just[ ])?
        (?: an?[ ](?:test|drill|exercise|simulation|false[ ]alarm)(?:[ ](?:message|alert|only))?
          | not[ ]an?[ ](?:real|actual)[ ](?:alert|alarm|emergency|incident) )(?=[.!,]|$) )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_LIGHT = re.compile(r"\s*([✅🟢]\ufe0f?|:white_check_mark:|:large_green_circle:)\s*")
_TAG = re.compile(
    rf"""[^\w\s\[(<*#]{{0,4}}\s*
    (?: \[(?P<bracketed>[^\[\]\n]{{1,40}})\]:? | \((?P<rounded>[^()\n]{{1,30}})\):?
      | <(?P<angled>{_STATES})>:? | (?P<repeated>(?P<once>{_STATES})(?:,?[ ](?P=once)\b)+)[.!:]*
      | \*{{1,3}}(?P<starred>[^*\n]{{1,30}})\*{{1,3}}:?
      | (?P<label>(?:[\w-]+[ ]){{0,3}}[\w-]+)(?::|[ ][-–—|])(?=\s)
      | (?P<shouted>(?-i:(?=[A-Z]{{3}})(?!BETA[ ]|DEV[ ]))  # These two also open names.
        {_STATES}(?:[ ]{_STATES})*(?-i:(?<=[A-Z])))
        (?:[.!]+|(?=\s+(?-i:[A-Z][a-z ])))
      | (?P<disclosure>{DISCLOSURE.pattern.replace("#", "[#]")})
    )\s*""",
    re.VERBOSE | re.IGNORECASE,
)
_MOST_TAGS = 4


def opening_marker_end(text: str) -> int:
    """Return where the tags that open a text end, through the last that is a state. Else 0."""
    light = _LIGHT.match(text)
    # One green mark says that all is well again, and several are a list's bullets.
    position = end = light.end() if light and text.count(light[1]) == 1 else 0
    for _ in range(_MOST_TAGS):
        if not (tag := _TAG.match(text, position)):
            break
        position, said = tag.end(), tag[str(tag.lastgroup)]
        states = list(STATE.finditer(said))
        # "Fire drill:" is a state, and "Test results:" is a topic.
        is_topic = tag["label"] and states and states[-1].end() < len(said) and not said.isupper()
        end = position if tag["disclosure"] or (states and not is_topic) else end
    return end


def late_markers(text: str) -> list[str]:
    """Return each marker of state that does not open the text."""
    return [marker[0] for marker in _LATE_MARKER().finditer(text)]


def marker_ties(words: Sequence[Word]) -> Iterator[Tie]:
    """A marker that opens a sentence stays with all the rest of it."""
    for index, word in enumerate(words[:3]):
        is_set_apart = word.mark == ":" or (word.enclosures and word.enclosures[0].opener == "[")
        if is_set_apart and STATE.fullmatch(word.text):
            yield needed_before("marker", index, len(words))
