import re

import pytest

import gistfit
from gistfit.faithfulness import find_faults
from gistfit.text.source import Source

BAKER = "Nadia Obama, a baker in Leeds, won £4,500 in Tuesday's regional bread contest."
TRIAL = (
    "The trial did not show that the drug lowers blood pressure in adults over 65, researchers "
    "said on Monday."
)


@pytest.mark.parametrize(
    ("source", "summary", "faults"),
    [
        (BAKER, "Leeds baker Nadia Obama won £4,500", []),
        (BAKER, "Baker Barack Obama won", ['"Barack" is not in the source']),
        (BAKER, "Baker won £45,000", ['"45,000" is not in the source']),
        (BAKER, "Baker won £500", ['"500" is not in the source']),
        (TRIAL, "Trial did not show drug lowers blood pressure", []),
        (TRIAL, "Drug lowers blood pressure", ['the denial "not" was dropped']),
        ("Buses may stop at noon.", "Buses stop at noon", ['the doubt "may" was dropped']),
        ("It opens on 9 May at noon.", "It opens at noon", []),
        ("It is not only cheap, it is fast.", "It is cheap", []),
        ("Over 90 guests came.", "90 guests came", ['the bound "over" was dropped']),
    ],
)
def test_faults(source, summary, faults):
    kept = set(summary.lower().split())
    spans = [m.span() for m in re.finditer(r"[^\s.]*\w", source) if m[0].lower() in kept]
    assert find_faults(Source(source), summary, spans) == faults


def test_no_length_turns_a_denial_into_a_claim():
    claims = [rung.text for rung in gistfit.ladder(TRIAL, 100) if "lowers" in rung.text]
    assert claims
    assert all("did not show" in claim.lower() for claim in claims)
