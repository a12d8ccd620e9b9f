"""A text that already has its prefix or suffix does not get a second one."""

import re

_SEPARATOR = r"\s*(?:[|·•»:]+|\s[-–—/~>]+\s)\s*"
# An affix with no name in it, such as "> ", may well be the text's own.
_PREFIX = re.compile(r"\W*+(.*\w\w)\W++", re.DOTALL)
_SUFFIX = re.compile(r"\W++(.*\w\w)\W*+", re.DOTALL)
_LONGEST_AFFIX = 1000


def is_only_name(text: str, prefix: str, suffix: str) -> bool:
    """Return whether the text is just an affix's name, as a home page's title often is."""
    if not (prefix or suffix):
        return False
    names = _PREFIX.fullmatch(prefix), _SUFFIX.fullmatch(suffix)
    return any(name and name[1].casefold() == text.strip().casefold() for name in names)


def without_affixes(text: str, prefix: str, suffix: str) -> tuple[int, str]:
    """Return the text less these, or their names beside another separator, and its offset."""
    start, end = 0, len(text)
    before, after = _PREFIX.fullmatch(prefix), _SUFFIX.fullmatch(suffix)
    if not (before or after):
        return 0, text
    # A site may put its name at either end of a title, or more than once.
    name = "(?i:{})".format("|".join(re.escape(each[1]) for each in (before, after) if each))
    # Before a colon the name is the title's subject, unless the prefix will say it.
    lead = f"{re.escape(prefix)}|{name}" if before else f"{name}(?!:)"
    if own := re.match(rf"{lead}{_SEPARATOR}(?<=\s)", text):
        start = own.end()
    exact = f"{re.escape(suffix)}|" if after else ""
    pattern = rf"(?:{exact}(?<!\s){_SEPARATOR}{name}){{1,3}}\s*\Z"
    if own := re.compile(pattern).search(text, max(start, end - len(suffix) - _LONGEST_AFFIX)):
        end = own.start()
    return (start, text[start:end]) if text[start:end].strip() else (0, text)
