"""The reasoning that a language model writes before its answer."""

import re
from collections.abc import Iterator

from gistfit.markup.tracing import Edit, Traced

_NAME = r"(?:think(?:ing)?|reasoning|thought)"
_TAG = re.compile(
    rf"(?=[<\[])(?:(?P<opening><{_NAME}>|\[THINK\])"
    rf"|</{_NAME}>|\[/THINK\]|<\|channel\|>final<\|message\|>)",
    re.IGNORECASE,
)
# A tag in code, in quotation marks or in the middle of a sentence is only being talked about.
_BEFORE_MENTION = re.compile(r"""(?:[^\W\d_] |[`(]|(?<!\S)["'“‘])\Z""")
_AFTER_MENTION = re.compile(r" (?:tag|block|token)s?\b")


def strip_reasoning(source: Traced) -> Traced:
    """Return the text without its reasoning, even where one of the two tags is missing."""
    if not _TAG.search(source.text):
        return source
    stripped = source.edit(_removals(source.text))
    if stripped is source:
        return source
    return stripped.edit([(0, len(stripped.text) - len(stripped.text.lstrip()), "")])


def _removals(text: str) -> Iterator[Edit]:
    opened: int | None = None
    done, in_mention = 0, False
    for tag in _TAG.finditer(text):
        start, end = tag.span()
        if opened is None and (
            _BEFORE_MENTION.search(text, max(0, start - 2), start)
            or _AFTER_MENTION.match(text, end)
            or (in_mention and not tag["opening"])
        ):
            in_mention = bool(tag["opening"])
        elif tag["opening"]:
            opened = start if opened is None else opened
        else:
            # Some servers put the opening tag in the prompt, so only the closing one comes back.
            yield done if opened is None else opened, end, "\n\n"
            opened, done = None, end
    if opened is not None:
        yield opened, len(text), ""
