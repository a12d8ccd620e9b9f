"""Telling a sender's own words from the mail that they quote."""

import re
from collections.abc import Iterator

from gistfit.markup.tracing import Edit, Traced

_WROTE = r"(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|geschreven|skrev)"
# "On 4 May, Ann <ann@example.org> wrote:", which may be wrapped.
_ATTRIBUTION = re.compile(
    rf"^(?:(?:On|Am|Le|El|Em|Il|Op|Den) [^\n]{{0,200}}\n(?=[^\n]{{0,80}}{_WROTE}))?"
    r"(?!>)(?=[^\n:]*+\n?:)"  # A line with no colon is passed over at once.
    rf"[^\n]{{0,200}}\b{_WROTE}(?: [^\n:]{{1,100}})?\s?:[ \t]*$",
    re.MULTILINE,
)
_DATED = re.compile(
    r"\w@\w|\A(?:On|Am|Le|El|Em|Il|Op|Den) .*\d(?::\d\d|\d{3}.*\d|.*\d{4})", re.DOTALL
)
_SEPARATOR = re.compile(
    r"""^[ \t]*(?:-{2,20}[ ]?(?:(?:original|forwarded)[ ]message|forwarded[ ]by[ ][^\n]{1,100}?
          | (?:ursprüngliche|weitergeleitete)[ ]nachricht | message[ ](?:d'origine|transféré)
          | mensaje[ ](?:original|reenviado) | mensagem[ ](?:original|encaminhada)
          | messaggio[ ](?:originale|inoltrato) | (?:oorspronkelijk|doorgestuurd)[ ]bericht
        )[ ]?-{2,30} | begin[ ]forwarded[ ]message:)[ \t]*$""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_SENT = r"Sent|Gesendet|Envoyé|Enviad[oa](?: el| em)?|Inviato|Verzonden"
_SUBJECT = r"Subject|Betreff|Objet|Asunto|Assunto|Oggetto|Onderwerp"
_OTHER_FIELDS = r"To|Cc|CC|Bcc|Reply-To|Date|Importance|An|Datum|À|Para|Fecha|Data|A|Aan"
_HEADERS = re.compile(
    r"^(?:[_-]{8,80}\n{1,3})?\**(?:From|Von|De|Da|Van)\s?:[^\n]*+"
    rf"(?:\n{{1,2}}\**(?:{_SENT}|{_SUBJECT}|{_OTHER_FIELDS})\s?:[^\n]*+){{2,8}}",
    re.MULTILINE,
)
_HAS_SUBJECT = re.compile(rf"\n\**(?:{_SUBJECT})\s?:")
_IS_MAIL = re.compile(rf"\w@\w|\n\**(?:{_SENT})\s?:")
_MARKED_LINES = re.compile(r"(?:^ {0,3}>[^\n]*+\n?)++", re.MULTILINE)
# A bound such as "> 5 mg" and Python's prompt are no quotations.
_QUOTED_WORDS = re.compile(r"^ {0,3}(?!>>> )>[> ]*+[^\d=$£€\s]", re.MULTILINE)
_MARK = re.compile(r"^ {0,3}> ?", re.MULTILINE)
_NOT_OWN_WORDS = re.compile(
    r"^-- \n.*|^(?:(?:Sent from|Get Outlook for) [^\n.]{1,40}|(?i:fyi|see below)\W?)$",
    re.DOTALL | re.MULTILINE,
)
_MAYBE_MAIL = re.compile(
    rf"^(?: {{0,3}}>|\s?--|\**(?:From|Von|De|Da|Van)\s?:)|{_WROTE}|forwarded", re.MULTILINE
)
_DEEPEST = 5  # Levels of quotation that are opened in search of someone's words.


def own_words(source: Traced) -> Traced:
    """Return what the sender wrote, or if that is nothing, what the quoted sender wrote."""
    for _ in range(_DEEPEST):
        text = source.text
        if not _MAYBE_MAIL.search(text):
            break
        own = source.edit(_without_quotes(text))
        if own is source:
            break
        own = own.sub(_NOT_OWN_WORDS, lambda _: "")
        if any(map(str.isalpha, own.text)):
            return own
        opened = _open_quote(source)
        if not any(map(str.isalpha, opened.text)):
            break
        source = opened
    return source


def _without_quotes(text: str) -> Iterator[Edit]:
    history = _history(text)
    end = history[0] if history else len(text)
    done = 0
    for quote in _MARKED_LINES.finditer(text, 0, end):
        start = _quote_start(text, done, quote)
        if start is not None:
            yield start, quote.end(), "\n"
        done = quote.end()
    yield end, len(text), ""


def _quote_start(text: str, earliest: int, quote: re.Match[str]) -> int | None:
    """Return where marked lines start with their attribution, or None if they are the sender's."""
    if not _QUOTED_WORDS.search(quote[0]):
        return None
    end = earliest + len(text[earliest : quote.start()].rstrip())
    for attribution in _ATTRIBUTION.finditer(text, earliest, end):
        if attribution.end() == end:
            return attribution.start()
    # After "The error is:" or "Features:", the lines complete the sender's sentence.
    return None if text.endswith(":", earliest, end) else quote.start()


def _history(text: str) -> tuple[int, int] | None:
    """Return the span of the first heading under which earlier mail follows with no marks."""
    attributions = (
        each
        for each in _ATTRIBUTION.finditer(text)
        if _DATED.search(each[0]) and not text[each.end() : each.end() + 8].lstrip().startswith(">")
    )
    headers = (
        each
        for each in _HEADERS.finditer(text)
        if _HAS_SUBJECT.search(each[0]) and _IS_MAIL.search(each[0]) and _opens_a_part(each)
    )
    firsts = (next(attributions, None), next(headers, None), _SEPARATOR.search(text))
    return min((each.span() for each in firsts if each), default=None)


def _opens_a_part(headers: re.Match[str]) -> bool:
    """Whether these are not the mail's own headers, which have only other headers above them."""
    above = headers.string[: headers.start()].lstrip("\n")
    return bool(above) and (above.endswith("\n\n") or not re.match(r"[\w-]+: |From ", above))


def _open_quote(source: Traced) -> Traced:
    """Return the quoted mail as a text of its own."""
    text = source.text
    if history := _history(text):
        rest = source.edit([(0, history[1], "")])
    else:
        first = _MARKED_LINES.search(text)
        rest = source.edit([(0, first.start() if first else 0, "")])
    if rest.text.lstrip().startswith(">"):
        rest = rest.sub(_MARK, lambda _: "")
    headers = _HEADERS.match(rest.text, len(rest.text) - len(rest.text.lstrip("\n")))
    return rest.edit([(0, headers.end(), "")]) if headers else rest
