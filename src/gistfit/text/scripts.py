"""Scripts that put no spaces between words."""

from gistfit.text.patterns import on_first_use

# Chinese and Japanese characters, with their punctuation and full-width forms.
UNSPACED = r"\u2e80-\u2fdf\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff"
_WRAP = on_first_use(rf"(?<=[{UNSPACED}])\s*\n\s*(?=[{UNSPACED}])")
_UNSPACED = on_first_use(f"[{UNSPACED}]")


def is_unspaced(character: str) -> bool:
    return not character.isascii() and bool(_UNSPACED().match(character))


def has_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_UNSPACED().search(text))


def on_one_line(text: str) -> str:
    """With single spaces, and none where a line broke inside Chinese or Japanese."""
    may_wrap = "\n" in text and has_unspaced(text)
    return " ".join((_WRAP().sub("", text) if may_wrap else text).split())


def join_lines(lines: list[str]) -> str:
    return on_one_line("\n".join(lines))
