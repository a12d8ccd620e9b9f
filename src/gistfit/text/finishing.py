"""How a line that a language model wrote should end."""

import re
from collections.abc import Iterator
from typing import Literal

from gistfit.text.defects import visible_defects
from gistfit.text.source import Source

SENTENCE_END = r"""[.!?]["'”’)\]]*"""
_SENTENCE_END = re.compile(rf"{SENTENCE_END}$")
_HEADLINE_END = re.compile(r"""[\w.!?%"'”’)\]+#`]$""")


def is_finished(line: str, style: Literal["headline", "sentence"]) -> bool:
    """Whether `line` may stop here. U+FFFD is a character that a token split in two."""
    ending = _SENTENCE_END if style == "sentence" else _HEADLINE_END
    is_sound = ending.search(line[-8:]) and "\ufffd" not in line and not line.endswith("...")
    return bool(is_sound) and not visible_defects(line) and styled(line, style) == line


def styled(line: str, style: Literal["headline", "sentence"]) -> str:
    """Models end a headline with a full stop however they are asked. That of "U.S." stays."""
    source = Source(line)
    last = source.words(source.sentences[-1])[-1:] if source.sentences else []
    has_stop = last and last[0].after == "."
    return line[:-1] if style == "headline" and has_stop else line


def before_repeat(line: str) -> str | None:
    """The line less its last sentence, if that repeats an earlier one."""
    sentences = Source(line).sentences if _SENTENCE_END.search(line[-8:]) else []
    said = [line[sentence.start : sentence.end] for sentence in sentences]
    return line[: sentences[-2].end] if said and said[-1] in said[:-1] else None


def whole_sentence_openings(line: str) -> Iterator[str]:
    """The line less its last sentence, then less its last two, and so on."""
    for sentence in reversed(Source(line).sentences[:-1]):
        if _SENTENCE_END.search(line[: sentence.end]):
            yield line[: sentence.end]
