"""Work that a call saves by counting once must change no result."""

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import REPORT

import gistfit
from gistfit.caching import Memo
from gistfit.limits.measures import graphemes

TALK = """Anna: The delivery van broke down on the ring road this morning, near the old mill.
Ben: Can the driver still reach the warehouse before it closes at five?
Anna: No. We have booked a second van, which leaves the depot at two.
Ben: Then I will tell the warehouse to expect the pallets at about four."""


def test_a_ladder_counts_its_source_a_few_times_and_not_at_each_limit():
    counted = []

    def letters(text):
        counted.append(text)
        return len(text)

    assert gistfit.ladder(REPORT, 100, unit=letters)
    assert 0 < counted.count(REPORT) < 5


@pytest.mark.parametrize(("unit", "most"), [("chars", 240), ("words", 45)])
def test_each_rung_of_a_transcript_is_its_summary_at_that_limit(unit, most):
    rungs = gistfit.ladder(TALK, most, unit=unit, style="sentence", repeats=True)
    assert sum("Ben:" in rung.text for rung in rungs) > 2
    for rung in rungs:
        assert rung == gistfit.summarize(TALK, rung.limit, unit=unit, style="sentence")


def test_a_memo_keeps_a_bounded_number_of_characters():
    memo = Memo()
    for number in range(60):
        assert memo[len, "a" * (1_000_000 + number)] == 1_000_000 + number
        assert 0 < len(memo) <= 21


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("aé\u0301’—€\r\n\u200d\ufe0f\xad\xa9🙂", max_size=6))
def test_graphemes_are_unicodes(text):
    assert graphemes(text) == regex.findall(r"\X", text)
