"""A quick test that spares a text some work must admit every text that needs that work."""

import re
import sys
from unicodedata import east_asian_width

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from gistfit.limits import links, measures
from gistfit.limits.posts import count_x
from gistfit.markup import cleaning
from gistfit.text import placeholders, scripts

ASCII = "".join(map(chr, range(128)))
EVERY_CHARACTER = "".join(map(chr, range(sys.maxunicode + 1)))


@pytest.mark.parametrize("grammar", [links.X, links.MASTODON], ids=["x", "mastodon"])
@given(data=st.data())
def test_every_host_has_a_dot_before_more_text(grammar, data):
    assert links._DOT_IN_HOST.search(data.draw(st.from_regex(grammar.host())))


def test_no_character_that_is_counted_alone_joins_another():
    alone = measures._MAY_JOIN().sub("", EVERY_CHARACTER)
    text = "".join(f"a{each}{each}" for each in alone)
    assert measures.graphemes(text) == regex.findall(r"\X", text) == list(text)


def test_each_ascii_character_is_narrow_and_counts_one_on_x():
    assert not {"W", "F"} & set(map(east_asian_width, ASCII))
    assert not any(map(str.isascii, links.x_tables()["emoji"]))
    assert count_x(ASCII + "é") == count_x(ASCII) + 1 == len(ASCII) + 1


def test_no_ascii_character_is_of_an_unspaced_script():
    assert not re.search(f"[{scripts.UNSPACED}]", ASCII)


def test_words_are_parted_by_the_same_spaces_in_any_script():
    spaces = {*re.findall(r"\s", EVERY_CHARACTER), *filter(str.isspace, EVERY_CHARACTER)}
    text = "a".join(sorted(spaces))
    assert measures.count_words(text + " 東") == measures.count_words(text) + 1 == len(spaces)


@given(st.from_regex(scripts._WRAP()))
def test_every_wrap_inside_an_unspaced_script_is_closed(text):
    assert scripts.on_one_line(text) == " ".join(scripts._WRAP().sub("", text).split())


@given(st.from_regex(placeholders.PLACEHOLDER, fullmatch=True))
def test_every_placeholder_is_known_as_a_word(word):
    assert placeholders.is_placeholder(word)


@given(st.from_regex(cleaning._CODE))
def test_every_piece_of_code_is_left_out(text):
    assert cleaning.outside_code(text) != text
