import pytest

from gistfit.text.defects import visible_defects, without_unpaired
from gistfit.text.finishing import before_repeat
from gistfit.text.sentences import MAX_SENTENCE_CHARACTERS, split_sentences
from gistfit.text.source import Source
from gistfit.text.words import words_of

WRAPPED = "This package holds a small library that reads and writes the files of\nNetCDF and HDF."


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Okafor of the U.S. office saw 3.5%, e.g. in St. Louis.", " ", "Costs fell."],
        ["It is sold in the U.S.", " ", "The price is low."],
        ["He said no.", " ", "See No. 5 instead."],
        ["Die Stadt investiert ca. 600 Mio. Euro.", " ", "Gut."],
        ['"Why?" she asked.', " ", "Nobody knew."],
        ["loved the color.", " ", "the fit is off"],
        ["Features", "\n- ", "Warm", "\n2. ", "Light", "\n\n", "made here"],
        ["Hi Ana,", "\n", "The call is off."],
        [WRAPPED],
        ["The toll rose to\n12.", " ", "Roads are shut."],
        ["Do not\n\nopen the gate"],
        ["What you can do", "\n", "Stay in."],
        ["欠航します。", "", "払い戻します。"],
    ],
)
def test_sentences(sentences):
    text = "".join(sentences)
    assert [text[s.start : s.end] for s in split_sentences(text)] == sentences[::2]


@pytest.mark.parametrize("space", " \t\xa0")
def test_an_endless_sentence_is_split_between_words(space):
    text = space.join(["alpha", "beta", "gamma"] * 200)
    sentences = split_sentences(text)
    assert max(s.end - s.start for s in sentences) <= MAX_SENTENCE_CHARACTERS
    assert [word.text for word in words_of(text)] == text.split()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Use -w, or --wide.", ["Use", "-w", "or", "--wide"]),
        ("Up 3.5% to $1,200.50 in U.S.", ["Up", "3.5%", "to", "$1,200.50", "in", "U.S."]),
        ("Call foo(a, b) on x[0].", ["Call", "foo(a, b)", "on", "x[0]"]),
        ("Return []fs.Entry now", ["Return", "[]fs.Entry", "now"]),
        ("Run `git add -p` (see https://a.example/b?c=1).", ["Run", "`git add -p`", "see", "https://a.example/b?c=1"]),
        ("The parents' 38.5\" 'big' bike", ["The", "parents'", '38.5"', "big", "bike"]),
        ("Open 9 - 5—mostly", ["Open", "9 - 5", "mostly"]),
        ("WHAT...Frost", ["WHAT", "Frost"]),
        ("C++ & .NET at -5°C", ["C++", "&", ".NET", "at", "-5°C"]),
        ("Add 2 * 3 and x == y", ["Add", "2 * 3", "and", "x", "==", "y"]),
    ],
)  # fmt: skip
def test_words(text, words):
    found = words_of(text)
    assert [word.text for word in found] == [text[w.start : w.end] for w in found] == words


def test_only_matched_pairs_enclose():
    words = words_of('a (b "c" d) e) “f g” (h')
    openers = {word.text: "".join(e.opener for e in word.enclosures) for word in words}
    assert openers == {"a": "", "b": "(", "c": '("', "d": "(", "e": "", "f": "“", "g": "“", "h": ""}


@pytest.mark.parametrize(
    ("line", "defects"),
    [
        ("Ferry cancelled (again)", []),
        ('A 27" screen with vitamin A', []),
        (" ", ["empty"]),
        ("Plans to to halt", ["doubled word"]),
        ("Cancelled because of", ["unfinished ending"]),
        ("Cancelled because of the.", ["unfinished ending"]),
        ("Cancelled,", ["unfinished ending"]),
        ("Sales rose, e.g.", ["unfinished ending"]),
        ("Ferry (the big one", ["open bracket"]),
        ('He said "stop', ["open bracket"]),
    ],
)
def test_visible_defects(line, defects):
    assert visible_defects(line) == defects


def test_unpaired_marks_are_dropped_and_pairs_kept():
    assert without_unpaired('"Stop (now) and go [home.') == "Stop (now) and go home."


@pytest.mark.parametrize(
    ("line", "earlier"),
    [
        ("It shut at 6 p.m. today. Fans left. It shut at 6 p.m.", None),
        ("It shut at 6 p.m. today. Fans left. Fans left.", "It shut at 6 p.m. today. Fans left."),
        ("Fans left. Fans left", None),
        ("", None),
    ],
)
def test_only_a_whole_sentence_counts_as_a_repeat(line, earlier):
    assert before_repeat(line) == earlier


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("Die Stadt investiert in Schulen. Der Bau beginnt am Montag.", False),
        ("A loja da praça abre no sábado com descontos, e a entrada é livre.", False),
        ("Flights from Los Angeles to Las Vegas are in a sale.", True),
        ("Build failed", True),
    ],
)
def test_a_word_that_languages_share_is_no_sign_of_english(text, is_english):
    assert Source(text).is_english == is_english


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Pociąg do Gdańska odjedzie dziś z opóźnieniem", "pl"),
        ("Faltbare Bluetooth Kopfhörer mit Bass Boost", "de"),
        ("Libreria per la gestione dei file audio", "it"),
        ("Server database tidak bisa diakses karena maintenance, mohon jangan login dulu.", "id"),
        (
            "Promotion exceptionnelle: machine expresso automatique, grande pression, "
            "double filtre, service client disponible, livraison rapide",
            "fr",
        ),
    ],
)
def test_a_few_english_words_do_not_hide_a_language(text, language):
    assert Source(text).language == language


@pytest.mark.parametrize(
    "text",
    [
        "Zlatko Dalić and Luka Modrić met Gianni Infantino near Zagreb.",
        "Kestrel Aero Vantix Wireless Headphones – Graphite™",
        "Okonkwo Beats Lindqvist, Reaches Antalya Final",
    ],
)
def test_names_alone_do_not_load_the_language_identifier(monkeypatch, text):
    monkeypatch.delattr("gistfit.text.language._identifier")
    assert Source(text).is_english


def test_a_words_key_is_its_normal_form_even_when_it_gains_a_mark():
    words = words_of("It’s a 6’ Wall in the U.S. today")
    assert [word.key for word in words] == ["it's", "a", "6'", "wall", "in", "the", "u.s.", "today"]
