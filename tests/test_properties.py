"""What must hold for every text at every limit."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import EVERYDAY, REPORT

import gistfit
from gistfit.text.defects import visible_defects

SCRAPS = [
    *" ".join(EVERYDAY).split(),
    *[
        "(",
        ")",
        "[",
        "]",
        '"',
        "“",
        "”",
        "'",
        "`",
        "-",
        "—",
        "...",
        "?",
        "!",
        ",",
        ";",
        "<b>",
        "</b>",
        "<p>",
        "&amp;",
        "**bold**",
        "#",
        "\n",
        "\n\n",
        "\r\n",
        "\t",
        "\x0c",
    ],
    *[
        "👨‍👩‍👧‍👦",
        "🇯🇵",
        "e\u0301",
        "ß",
        "İ",
        "ǆ",
        "日本語。",
        "\u200b",
        "\ud800",
        "\0",
        "[SEP]",
        "x" * 90,
    ],
]
unicode_text = st.text(st.characters(exclude_categories=()), max_size=150)
wordy_text = st.builds(
    str.join,
    st.sampled_from([" ", " ", ""]),
    st.lists(st.sampled_from(SCRAPS), min_size=5, max_size=45),
)
any_text = unicode_text | wordy_text
styles = st.sampled_from([None, "headline", "sentence"])


@settings(max_examples=300)
@given(any_text, st.integers(1, 120), styles, st.sampled_from(["auto", "html", "markdown", "none"]))
def test_compress_always_fits(text, limit, style, markup):
    result = gistfit.summarize(text, limit, style=style, markup=markup)
    assert len(result.text) == result.length <= limit
    assert (result.how == "empty") == (result.text == "")
    assert result.how not in ("cut", "empty") or result.warnings
    assert all(0 <= start < end <= len(text) for start, end in result.spans)
    if result.how == "unchanged":
        assert result.text == text
    else:
        assert len(result.text.splitlines()) <= 1


@settings(max_examples=150)
@given(any_text, st.integers(1, 120), st.sampled_from(["exact", "bucketed", "greedy"]))
def test_nacc_always_fits(text, limit, decoder):
    assert len(gistfit.summarize(text, limit, engine="nacc", decoder=decoder).text) <= limit


@settings(max_examples=25)
@given(st.lists(wordy_text, min_size=12, max_size=20).map(" ".join), st.integers(1, 900))
def test_a_long_text_always_fits(text, limit):
    assert len(gistfit.summarize(text, limit).text) <= limit


@settings(max_examples=60)
@given(wordy_text, st.integers(1, 120))
def test_shortening_again_changes_nothing(text, limit):
    once = gistfit.summarize(text, limit).text
    assert gistfit.summarize(once, limit).text == once


@pytest.mark.parametrize("text", [*EVERYDAY, REPORT])
@pytest.mark.parametrize("style", ["headline", "sentence"])
def test_every_rung_spells_its_spans_and_shows_no_defect(text, style):
    rungs = [r for r in gistfit.ladder(text, 200, style=style) if r.how == "compressed"]
    assert len(rungs) >= 5
    for rung in rungs:
        kept = " ".join(text[start:end] for start, end in rung.spans)
        assert re.findall(r"\w+", rung.text.lower()) == re.findall(r"\w+", kept.lower())
        assert list(rung.spans) == sorted(rung.spans)
        assert not visible_defects(rung.text)


@pytest.mark.parametrize("text", EVERYDAY[:3])
@pytest.mark.parametrize(
    "options", [{}, {"style": "sentence"}, {"engine": "nacc"}], ids=["default", "sentence", "nacc"]
)
def test_the_ladder_holds_exactly_what_summarize_gives(text, options):
    rungs = gistfit.ladder(text, 90, **options)
    singles = [gistfit.summarize(text, limit, **options) for limit in range(1, 91)]
    assert [rung.length for rung in rungs] == sorted(rung.length for rung in rungs)
    assert all(rung == singles[rung.limit - 1] for rung in rungs)
    finished = {single.text for single in singles if single.how not in ("cut", "empty")}
    assert sorted(rung.text for rung in rungs) == sorted(finished)
