"""The classes of English words that carry grammar instead of content. Each is listed here once."""

from gistfit.text.abbreviations import leads_on


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


# These determiners can also stand alone, as in "copy these".
_LONE_DETERMINERS = word_set("another any each her some that these those")
DETERMINERS = _LONE_DETERMINERS | word_set("a an the my your his its our their whose every such no")
# These prepositions can also finish a verb, as in "signs in".
_PARTICLES = word_set("above across along around before behind below by in near on over through")
PREPOSITIONS = _PARTICLES | word_set(
    """about according after against amid among as at beneath beside between beyond despite during
    except for from including into like of onto per regarding since than throughout to toward
    towards under until upon versus via with within without"""
)
_STANDING_ALONE = _LONE_DETERMINERS | _PARTICLES
# After one of these comes a clause that stands by itself, with a subject of its own.
CLAUSE_CONJUNCTIONS = word_set("although because but though whereas while")
CONDITIONALS = word_set("if unless")
RELATIVES = word_set("that which who")
CONJUNCTIONS = CLAUSE_CONJUNCTIONS | CONDITIONALS | RELATIVES
CONJUNCTIONS |= word_set(
    "and either how neither nor or so what when whenever where whether whom why"
)
BE = word_set("am are be been being is was were")
HAVE = word_set("had has have")
DO = word_set("did do does")
MODALS = word_set("can could may might must shall should will would")
AUXILIARIES = BE | HAVE | DO | MODALS
NEGATIONS = word_set("cannot neither never no nobody none nor not nothing without")
# These stand for something that the text has named before.
PRONOUNS = word_set("he her him his it its she their them they this these")

_DANGLING = DETERMINERS | PREPOSITIONS | CONJUNCTIONS | AUXILIARIES
_DANGLING |= word_set(
    """also cannot having not very i we he she they i'm i'd i'll i've we're we'll we've you're
    you'll you've they're he's she's it's that's there's let's aren't can't couldn't didn't doesn't
    don't hadn't hasn't haven't isn't shouldn't wasn't weren't won't wouldn't 's n't
    & + = < > / $ £ €"""
)
FUNCTION_WORDS = _DANGLING | PRONOUNS
FUNCTION_WORDS |= word_set(
    """all both here however just many me more most much now off only other out same then there too
    up us you yet"""
)


def normal(word: str) -> str:
    return word.lower().replace("’", "'")


def is_function_word(word: str) -> bool:
    return normal(word) in FUNCTION_WORDS


def is_dangling(word: str) -> bool:
    """Whether a line that ended on `word` would look unfinished."""
    # "vitamin A", "World War I" and "9 May" end well, and so do "5 AM" and "the WHO".
    if word in ("A", "I", "May", "AM", "WHO"):
        return False
    return normal(word) in _DANGLING or leads_on(word)


def needs_following(word: str, following: str) -> bool:
    """Whether a line cannot end on `word`, given the word after it in its phrase, if any."""
    if not is_dangling(word):
        return False
    takes_noun = following and (not is_dangling(following) or normal(following) in DETERMINERS)
    return bool(takes_noun) or normal(word) not in _STANDING_ALONE


def is_negation(word: str) -> bool:
    return normal(word) in NEGATIONS or negates_verb(word)


def negates_verb(word: str) -> bool:
    key = normal(word)
    return key in ("cannot", "never", "not") or key.endswith("n't")
