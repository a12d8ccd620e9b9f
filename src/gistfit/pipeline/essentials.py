"""What a message is for: an opening and phrases that its summary keeps without being asked."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gistfit.limits.destinations import Destination
from gistfit.meaning.markers import DISCLOSURE, late_markers, opening_marker_end
from gistfit.meaning.offers import small_print
from gistfit.text.patterns import on_first_use
from gistfit.text.phrases import phrase_pattern

LONGEST_MESSAGE = 2000  # A longer text is a document, which may merely mention a code or a state.

_CODE_NAME = (
    r"(?:(?:verification|security|confirmation|authentication|access|activation|recovery|reset"
    r"|log-?in|sign-?in|one[- ]time|2fa|pick-?up|collection|door|entry|promo|discount|your|use"
    r"|enter|following|this)(?:[ ](?!error|zip|post|area|status|exit|tax|source)\w+)?[ ]"
    r"(?:pass)?code|passcode|(?:one[- ]time|temporary)[ ]password|(?-i:PIN|OTP|Code(?=:))"
    r"|(?:verification|confirmation|booking|log-?in|sign-?in)[ ](?:number|reference|token))\b"
)
# Digits such as "482 913" or "G-482913", or letters with a digit among them, such as "K7Q2ZP".
_CODE = (
    r"(?<![\w$£€.,:/-](?<!: ))(?P<code>(?-i:(?:\d{3,4}[ -]\d{3,4}|\d\d \d\d \d\d)(?![ -]\d)"
    r"|(?:[A-Z]-)?\d{4,10}|(?=[A-Z-]*\d)[A-Z\d]{4,12}(?:-[A-Z\d]{3,6})?"
    r"|(?=\w*\d[a-z]+\d)[a-z\d]{5,12}))(?![\w%]|[.,:/-]\d|['’]s)"
)
# Capitals alone could be a shouted word, so they must follow the name and end the sentence.
_LETTER_CODE = r"(?P<code>(?-i:[A-Z]{4,12}(?:-[A-Z]{3,6})?))(?=[.,]|$| at checkout)"
_CODES = [
    on_first_use(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_CODE_NAME}(?:(?:[^.!?\n]|\.\w){{0,80}}?(?:\bis\b|:))?\W{{1,4}}{_CODE}",
        rf"{_CODE} (?:is|as) (?:your|the) [^.!?\n]{{0,40}}?\b(?:(?:pass)?code|password|PIN|OTP)\b",
        rf"\b(?:enter|use|type) {_CODE} to (?:sign|log|verify|confirm|reset|finish"
        r"|complete|continue)",
        rf"(?-i:(?=.?[a-z]|PIN|OTP))\b{_CODE_NAME}(?: is:?|:)? {_LETTER_CODE}",
    )
]
_LEAVE = r"(?:opt[ -]?out|unsub\w*|stop|cancel|end|quit)\b"
_LEAVE_LIST = r"(?:opt[ -]?out|unsub\w*|stop[ ](?:these[ ])?(?:messages|msgs|texts))\b"
_SEND = r"""\b(?:reply|te?xt|send|sms)[ ](?:with[ ])?["'“‘]?"""
_AFTER_KEYWORD = (
    r"""(?-i:[ ][A-Z]{3,12})?\b["'”’]?(?:[ ]to[ ]\d{4,12})?(?:[ ](?:at[ ])?any[ ]?time)?"""
)
# STOP is an opt-out by itself, and another keyword only where the text says so.
_OPT_OUT = on_first_use(
    rf"""(?:\bto[ ]{_LEAVE}[^.!?\n]{{0,30}}?,?[ ])?{_SEND}(?:stop(?:all)?|unsub\w*|opt-?out)
        {_AFTER_KEYWORD}(?:[ ](?:to|2)[ ]{_LEAVE})?
      | {_SEND}(?-i:[A-Z]{{1,12}}){_AFTER_KEYWORD}[ ](?:to|2)[ ]{_LEAVE_LIST}
      | \b(?-i:STOP)[ ]?(?:to|2|=)[ ]?(?:{_LEAVE}|\d{{5,12}}\b)
      | \b(?:to[ ])?{_LEAVE_LIST}[,:?]?[ ]
        (?: {_SEND}(?-i:[A-Z]{{1,12}}){_AFTER_KEYWORD} | call[ ]\+?\d[\d -]{{4,15}}\d
          | (?:at[ ]|visit[ ])?(?:https?://)?[\w.-]+\.[a-z]{{2,}}/\S*[^\s.,] )""",
    re.VERBOSE | re.IGNORECASE,
)
_KEYWORD = re.compile(r"\b(?:STOP|[A-Z]{3,}\b)")  # It marks an SMS, whatever the destination.
_LINK = re.compile(r"https?://\S*[^\s.,;:!?)]")
_SEVERITY = re.compile(r"""\bseverity ?[=:] ?["']?(\w+)""", re.IGNORECASE)
_ALERT_SUMMARY = re.compile(r"^\W*?summary ?[=:] ?(.{1,150}?)\.?$", re.IGNORECASE | re.MULTILINE)
_ALERT_NAME = re.compile(r"""\balertname ?[=:] ?["']?(\w+)""")
_SCOPE = r"(?:\([^()\n]{1,40}\))?!?: +"
_TYPE = "(?:build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)"
_COMMIT_OPENING = re.compile(
    rf"""(?:(?:fixup|squash|amend)! |(?:Revert|Reapply) (?=["“']))*(?:{_TYPE}{_SCOPE})?"""
)
_TICKET = r"(?:\[[^\[\]\n]{1,30}\]|(?:#|[A-Z]{2,10}-)\d+|:\w{2,30}:) +"
_ANY_LABEL = re.compile(
    rf"(?:[^\w\0-\xff]{{1,2}} )?(?:{_TICKET}|[\w./-]{{1,30}}{_SCOPE}|Revert ){{0,3}}"
)


class Essential(NamedTuple):
    phrase: str
    share: float = 1.0  # It stays only if it takes no more of the room.


def find_opening(text: str, phrases: Sequence[str], rules: Destination) -> str:
    """Return the start of a text that stays as it is: a marker of state, or a commit's prefix."""
    end = opening_marker_end(text)
    for pattern in (_COMMIT_OPENING, _ANY_LABEL)[: 1 + rules.keeps_label]:
        end = found.end() if (found := pattern.match(text, end)) else end
    if not end or not any(map(str.isalnum, text[end : end + LONGEST_MESSAGE])):
        return ""
    sides = text[:end], text[end:]
    return text[:end] if all(any(map(phrase_pattern(p).search, sides)) for p in phrases) else ""


def is_alert(text: str) -> bool:
    return len(text) <= LONGEST_MESSAGE and bool(_SEVERITY.search(text))


def find_essentials(text: str, rules: Destination) -> list[Essential]:
    """Return them most needed first: a state, a code, terms, an opt-out, an alert's gist."""
    if len(text) > LONGEST_MESSAGE:
        return []
    # A text with several states lists several things, and no one state governs it.
    states = {state.lower(): state for state in late_markers(text)}
    essentials = [Essential(state) for state in states.values() if len(states) == 1]
    codes = (pattern().search(text) for pattern in _CODES)
    if code := next(filter(None, codes), None):
        essentials.append(Essential(code["code"]))
    if disclosure := DISCLOSURE.search(text):
        essentials.append(Essential(disclosure[0]))
    essentials += [Essential(terms, share=0.75) for terms in small_print(text)]
    opt_out = _OPT_OUT().search(text)
    if opt_out and (rules.keeps_closing_link or _KEYWORD.search(opt_out[0])):
        essentials.append(Essential(opt_out[0], share=0.5))
        links = _LINK.findall(text, 0, opt_out.start()) if rules.keeps_closing_link else []
        essentials += [Essential(link, share=0.5) for link in links[-1:]]
    if severity := _SEVERITY.search(text):
        essentials.append(Essential(severity[1]))
        essentials += [Essential(gist, share=0.75) for gist in _ALERT_SUMMARY.findall(text)[:1]]
        essentials += [Essential(name, share=0.25) for name in _ALERT_NAME.findall(text)[:1]]
    return essentials
