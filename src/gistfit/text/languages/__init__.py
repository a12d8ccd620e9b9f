"""The words that hold the guarantees in languages other than English.

Each language is one TOML file here, named by its ISO 639-1 code, with these lists:

- `function_words`: no line ends on one of these.
- `conditions`: a clause that opens with one of these is never dropped from its claim.
- `leading`: abbreviations that need a word after them, so that they end no sentence.
- `trailing`: abbreviations that end a sentence only before a capital.
- `before_ordinals`, `after_ordinals`: the words that show "3." to mean "3rd", if it can.
- `elisions`: words that are written as the start of the next, such as "l'".
- `units`: words that stay with the number before them. A number in groups, "1 200", stays whole.
- `spaced_marks`: punctuation that takes a space before it.

These lists give a sentence its ties. An entry may have several words, or be an elision:

- `negations`, `doubts`: each stays with the rest of its clause.
- `late_negations`: these may follow their verb, and so stay with the whole clause.
- `opening_negations`: these deny only as a sentence's first word.
- `second_negations`: these complete a negation that opened earlier in the clause, if one did.
- `privatives` and `restrictives`, such as "without" and "only", stay with the next content word.
- `bounds`: these stay with the number that follows.
- `ifs`, `exceptions`: each stays with the whole sentence. `opening_ifs` do so only at its start.
- `clause_openers` end the clause before them, and `complementizers` carry it on past a comma.
- `idioms`: in these, a word of the lists above governs nothing.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gistfit.caching import cached_property
from gistfit.text.function_words import FUNCTION_WORDS, normal

_WORD = re.compile(r"(?<![\w/.@'’-])[^\W\d_]++(?![\w/@-]|\.\w)")
_NUMBER_AND_STOP = re.compile(r"(?<![\w.,:])(?:(?P<before>\w{1,9})\s)?\d\d?\.(?=\s(?P<after>\w+))")
_LETTER = "\u01c2"  # It has no case, and is not the letter that masks a placeholder.


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The words of one language, or of several that a text could equally be in."""

    codes: frozenset[str] = frozenset()
    function_words: frozenset[str] = frozenset()
    conditions: frozenset[str] = frozenset()
    leading: frozenset[str] = frozenset()
    trailing: frozenset[str] = frozenset()
    before_ordinals: frozenset[str] = frozenset()
    after_ordinals: frozenset[str] = frozenset()
    elisions: frozenset[str] = frozenset()
    units: frozenset[str] = frozenset()
    spaced_marks: frozenset[str] = frozenset()
    negations: frozenset[str] = frozenset()
    late_negations: frozenset[str] = frozenset()
    opening_negations: frozenset[str] = frozenset()
    second_negations: frozenset[str] = frozenset()
    doubts: frozenset[str] = frozenset()
    restrictives: frozenset[str] = frozenset()
    privatives: frozenset[str] = frozenset()
    bounds: frozenset[str] = frozenset()
    ifs: frozenset[str] = frozenset()
    opening_ifs: frozenset[str] = frozenset()
    exceptions: frozenset[str] = frozenset()
    clause_openers: frozenset[str] = frozenset()
    complementizers: frozenset[str] = frozenset()
    idioms: frozenset[str] = frozenset()

    def mask_abbreviations(self, text: str) -> str:
        """Return a text of the same length, in which each abbreviation is one word with no stop."""
        if not self.codes:
            return text
        if self.before_ordinals or self.after_ordinals:
            text = _NUMBER_AND_STOP.sub(self._mask_ordinal, text)
        return self._abbreviations.sub(lambda m: m[0][0] + _LETTER * (len(m[0]) - 1), text)

    def cannot_end_line(self, word: str) -> bool:
        """Whether a line that ended on this word, or masked abbreviation, would be unfinished."""
        word = word.rstrip(",;:")
        is_letter = len(word) == 1 and word.isupper()  # As in "vitamina A".
        is_function_word = not self.function_words.isdisjoint(self.parts(word)[::2])
        return word.endswith(_LETTER) or (is_function_word and not is_letter)

    def parts(self, word: str) -> tuple[str, ...]:
        """Return a word in lower case, and then its two parts if it opens with an elision."""
        key = normal(word).lstrip("¿¡")
        first, apostrophe, rest = key.partition("'")
        return (key, first + apostrophe, rest) if first + apostrophe in self.elisions else (key,)

    def _mask_ordinal(self, match: re.Match[str]) -> str:
        before, after = (match["before"] or "").lower(), match["after"].lower()
        is_ordinal = before in self.before_ordinals or after in self.after_ordinals
        return match[0][:-1] + _LETTER if is_ordinal else match[0]

    def _evidence(self, sample: str, words: list[str]) -> int:
        spaced = sum(map(sample.__contains__, self._spaced_abbreviations))
        return spaced + sum(map(self.function_words.__contains__, words))

    @cached_property
    def _spaced_abbreviations(self) -> list[str]:
        """Such as "z. B."."""
        return [each for each in self.leading if " " in each]

    @cached_property
    def _abbreviations(self) -> re.Pattern[str]:
        def any_of(abbreviations: frozenset[str]) -> str:
            longest_first = sorted(abbreviations, key=len, reverse=True)
            spellings = (re.escape(each).replace(r"\ ", r"\s?") for each in longest_first)
            return f"(?i:{'|'.join(spellings) or '(?!)'})"

        goes_on = r"(?=\s+[\da-zß-ÿ(])"
        return re.compile(
            rf"(?<![\w.'’])(?:{any_of(self.leading)}|{any_of(self.trailing)}{goes_on})"
        )


NO_LEXICON = Lexicon()


def likeliest_lexicon(sample: str) -> Lexicon:
    """Return the language with the most function words here. It is empty if English has as many."""
    words = _WORD.findall(sample.lower())
    english = sum(map(FUNCTION_WORDS.__contains__, words))
    # If all the languages together have no more such words than English, then none of them has.
    if _merged(lexicons())._evidence(sample, words) <= english:
        return NO_LEXICON
    counts = {lexicon: lexicon._evidence(sample, words) for lexicon in lexicons()}
    most = max(counts.values())
    if most <= english:
        return NO_LEXICON
    return _merged(tuple(lexicon for lexicon, count in counts.items() if count == most))


def lexicon_named(code: str) -> Lexicon | None:
    return next((lexicon for lexicon in lexicons() if code in lexicon.codes), None)


@cache
def lexicons() -> tuple[Lexicon, ...]:
    return tuple(map(_read, sorted(Path(__file__).parent.glob("*.toml"))))


def _read(path: Path) -> Lexicon:
    import tomllib  # Plain English never needs it.

    lists = tomllib.loads(path.read_text("utf-8"))
    words = {
        name: frozenset(" ".join(entry.split()) for entry in each.split(","))
        for name, each in lists.items()
    }
    return Lexicon(frozenset({path.stem}), **words)


@cache
def _merged(tied: tuple[Lexicon, ...]) -> Lexicon:
    names = Lexicon.__dataclass_fields__
    return Lexicon(**{n: frozenset().union(*(getattr(each, n) for each in tied)) for n in names})
