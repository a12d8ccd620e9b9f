"""Chat messages, in the shapes of OpenAI's API, as a transcript."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeGuard

from gistfit.errors import InputError
from gistfit.markup.cleaning import Markup, clean
from gistfit.options import Messages
from gistfit.pipeline.forms.base import Line
from gistfit.text.size import check_text
from gistfit.text.source import Source

_UNSEEN = ("system", "developer", "tool", "function")
_TEXT_PARTS = ("text", "input_text", "output_text")
# A block's language, and the function or class that its first line defines or calls.
_FENCE = re.compile(
    r"^```(?P<language>[\w+#]*)\s*\n(?:(?:async|export|def|function|fn|func|class) )*"
    r"(?:(?P<name>[\w.]+)\()?",
    re.MULTILINE,
)
_LONGEST_INITIALS = 3
# A statement outside a block. Four plain words in a row make a line prose.
_STATEMENT = re.compile(
    r"^(?=.*[;{] *$)(?=.*(?:\w\(|[=*]))(?!.*(?: [a-z]+){4} ).*|^ *[})\]]+;? *$", re.MULTILINE
)


class Chat(NamedTuple):
    """A transcript with a line for each turn. `asked` are the user's turns.

    `code` names the code that a turn lost, by the turn's start.
    """

    text: str
    turns: list[Line]
    asked: list[Line]
    code: Mapping[int, str] = {}


def are_messages(value: object) -> TypeGuard[Messages]:
    if not isinstance(value, list | tuple) or not value:
        return False
    return all(isinstance(each, Mapping) for each in value)


def messages_in(payload: object) -> Messages | None:
    """Return the messages of a parsed request's body, or of a bare list of them."""
    listed = payload.get("messages") if isinstance(payload, dict) else payload
    is_chat = are_messages(listed) and any({"role", "content"} <= set(each) for each in listed)
    return listed if is_chat and are_messages(listed) else None


def chat_of(messages: Messages, markup: Markup) -> Chat:
    from gistfit.pipeline.forms.courtesy import substance  # Prose starts faster without it.

    seen = list(_seen(messages))
    check_text("".join(content for *_, content in seen))
    lines: list[str] = []
    turns: list[Line] = []
    asked: list[Line] = []
    code: dict[int, str] = {}
    for role, name, content in seen:
        plain = clean(content, markup, excerpt=True).text
        prose = _STATEMENT.sub("", plain)
        source = Source(prose if prose != plain and substance(Source(prose)) else plain)
        sentences = source.sentences
        if said := " ".join(source.line(s, finished=s is not sentences[-1]) for s in sentences):
            lead = f"{name}: "
            start = (turns[-1].end + 1 if turns else 0) + len(lead)
            lines.append(lead + said)
            turns.append(Line(start, start + len(said), lead, " "))
            asked += turns[-1:] * (role == "user")
            if fence := _FENCE.search(content):
                code[start] = _code_name(fence)
    return Chat("\n".join(lines), turns, asked, code)


def _code_name(fence: re.Match[str]) -> str:
    """Return a name such as "Python add()" or "CSS"."""
    tag, name = fence["language"], fence["name"]
    language = tag.upper() if len(tag) <= _LONGEST_INITIALS else tag.capitalize()
    return f"{language} {name}()".strip() if name else language


def _seen(messages: Messages) -> Iterator[tuple[str, str, str]]:
    """Yield the role, name and text of each message that both sides of the chat can see."""
    for number, message in enumerate(messages, 1):
        role, content, name = (message.get(key) for key in ("role", "content", "name"))
        if role is None and "type" in message:  # A tool's call, or a model's reasoning.
            continue
        if not isinstance(role, str) or not role.strip():
            raise InputError(f'message {number} has no "role"')
        if role in _UNSEEN:
            continue
        if isinstance(content, list | tuple):
            content = "\n\n".join(filter(None, map(_text_of, content)))
        if not isinstance(content, str | None):
            raise InputError(f'"content" of message {number} must be a string or a list of parts')
        speaker = name if isinstance(name, str) and name.strip() else role.capitalize()
        yield role, " ".join(speaker.split()), content or ""


def _text_of(part: object) -> str:
    """Return a part's text. Pictures, sound and files have none."""
    if isinstance(part, Mapping) and part.get("type") in _TEXT_PARTS:
        part = part.get("text")
    return part if isinstance(part, str) else ""
