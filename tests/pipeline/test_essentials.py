"""What a message is for stays in it: its state, its code, its opt-out and its terms."""

import re

import pytest
from samples import REPORT

import gistfit

OUTAGE = (
    "The primary database in Frankfurt is unreachable and all writes are failing with timeouts."
)
ALERT = """[FIRING:2] HighErrorRate checkout-api production (critical)
Alerts Firing:
Labels:
 - alertname = HighErrorRate
 - service = checkout-api
 - namespace = production
 - severity = critical
Annotations:
 - summary = 5xx rate is 14.2% (threshold 2%) for 10 minutes
 - runbook_url = https://wiki.example.com/runbooks/high-error-rate
Source: https://prometheus.example.com/graph?g0.expr=sum"""
SIGN_IN = (
    "We noticed an attempt to sign in to your Acme account from a new device in Leeds. If this was "
    "not you, change your password at once and contact our support team. {} Never share it with "
    "anyone, including our staff."
)
SALE = (
    "Acme Outdoor: our winter sale starts on Friday, with tents, boots and jackets reduced in "
    "every store, and members can shop a day early at the evening preview with drinks and displays."
)


def rungs(text, **options):
    """Every result short of the whole text, cuts included."""
    finished = gistfit.ladder(text, len(text) - 1, **options)
    return [*finished, *(gistfit.summarize(text, limit, **options) for limit in (16, 20, 24))]


@pytest.mark.parametrize(
    "marker",
    [
        "RESOLVED: ",
        "[TEST] ",
        "DRILL: ",
        "[staging] ",
        "#ad ",
        "Fire drill: ",
        "Re: [RESOLVED] ",
        "(Cancelled) ",
        "✅ Resolved - ",
        "RESOLVED ",
        "[TEST]\n",
        "<TEST> ",
        "test test ",
        "Drill, drill. ",
        "✅ ",
    ],
)
def test_a_marker_of_state_opens_every_summary(marker):
    results = rungs(marker + OUTAGE + " Orders cannot be placed.", markup="none")
    assert all(result.text.startswith(marker.rstrip(":- \n")) for result in results)
    assert any("database" in result.text and result.how == "compressed" for result in results)


def test_a_marker_stays_before_a_long_text_and_keeps_its_span():
    text = f"[DRAFT] {REPORT}"
    result = gistfit.summarize(text, 100)
    assert result.text.startswith("[DRAFT] ")
    assert text[slice(*result.spans[0])] == "[DRAFT]"


@pytest.mark.parametrize(
    ("ending", "marker"),
    [
        (" (resolved)", "resolved"),
        (" This is only a test.", "only a test"),
        (" #ad", "#ad"),
        (" This was a drill.", "a drill"),
        (" This is not a real alert.", "not a real"),
        (" TEST", "test"),
    ],
)
def test_a_marker_at_the_end_stays_too(ending, marker):
    assert all(marker in r.text.lower() or r.review for r in rungs(OUTAGE + ending))
    assert marker in gistfit.summarize(OUTAGE + ending, 60).text.lower()


def test_a_topic_is_no_marker():
    text = "Test results: the new pump moved twice as much water as the old one did in March."
    assert not all(result.text.startswith("Test results:") for result in rungs(text))


@pytest.mark.parametrize(
    "prefix",
    [
        "feat(api)!: ",
        "fix: ",
        "net/http: ",
        "fixup! fix(ui): ",
        "Revert ",
        "[core] ",
        "[PATCH v2] mm: ",
        "#123 ",
        "🐛 fix: ",
    ],
)
def test_a_commits_prefix_stays_whole(prefix):
    text = prefix + "remove the deprecated v1 endpoints and all of their request handlers"
    result = gistfit.summarize(text, destination="git-subject")
    assert re.fullmatch(rf"{re.escape(prefix)}remove .*v1 endpoints.*", result.text)


@pytest.mark.parametrize(
    ("sentence", "code"),
    [
        ("Your verification code is 482913.", "482913"),
        ("Otherwise, use 482 913 to sign in.", "482 913"),
        ("G-771204 is your Acme code.", "G-771204"),
        ("The one-time password for this payment of 50.00 is K7Q2ZP.", "K7Q2ZP"),
        ("Your code is QXZPLM.", "QXZPLM"),
        ("Code: 48 29 13.", "48 29 13"),
        ("Your login token is a7k2p9.", "a7k2p9"),
        ("Use 482913 to continue.", "482913"),
        ("ENTER 482913 TO VERİFY.", "482913"),  # As a Turkish system writes capitals.
    ],
)
def test_a_code_stays(sentence, code):
    for options in ({"destination": "sms"}, {"max": 40}):
        assert code in gistfit.summarize(SIGN_IN.format(sentence), **options).text


@pytest.mark.parametrize(
    "opt_out",
    [
        "Reply STOP to opt out",
        "Txt STOP to 60123",
        "To unsubscribe, reply STOP",
        "STOP=end",
        "Text END to 55512 to opt out",
        "Text 'STOP ACME' to 60777 to opt out",
        "To unsubscribe call 0800 123 456",
        "Unsubscribe at acme.example/u",
    ],
)
def test_an_opt_out_stays_and_so_does_the_link_before_it(opt_out):
    text = f"{SALE} See https://acme.example/s. {opt_out}."
    result = gistfit.summarize(text, destination="sms")
    assert re.search(rf"winter sale.*https://acme.example/s\W+{opt_out}\.$", result.text)


def test_an_essential_with_no_room_is_flagged():
    result = gistfit.summarize(f"{SALE} Reply STOP to opt out.", 35, review_below=0)
    assert result.review
    assert 'no room for "Reply STOP to opt out"' in result.warnings[-1]


def test_an_alert_keeps_its_state_severity_and_summary():
    text = gistfit.summarize(ALERT, destination="sms").text
    assert re.match(
        r"\[FIRING:2\] HighErrorRate.*critical.*5xx rate is 14.2% \(threshold 2%\)", text
    )


@pytest.mark.parametrize(
    ("text", "claim", "terms"),
    [
        ("Get 20% off your first order when you spend £100 or more", "20%", "first.*£100 or more"),
        ("Save 30% on all shoes except sale items", "30%|all shoes", "except"),
        ("Save 30% on all shoes except sale items", "sale items", "except"),
        ("The pool will not open until the new filter has been tested", "open|tested", "until"),
        ("Parking is only free after six on weekdays", "free", "only.*after"),
        ("Free delivery on all orders over £50 placed before noon", "free", "over £50"),
        ("{{ store }} free delivery when you spend £50 on Friday", "free", "when.*£50"),
        ("Entry to the museum is free for members on Sundays", "free", "members"),
        ("The cafe is open every day except Monday, from eight", "every day", "except"),
        ("Enjoy half price pizza at participating stores in May", "half price", "participating"),
        ("0% interest for 12 months on all of our new kitchens", "0%", "12 months"),
        ("Members get free parking at all of our city centre sites", "free", "members"),
        ("Buy one get one free on all large pizzas on Tuesdays", "free", "buy one get one"),
        ("Flights to Rome from £29 each way this autumn", "£29", "from £29"),
        ("The outdoor pool is closed, but the indoor pool is open", "pool", "door pool"),
    ],
)
def test_a_claim_keeps_its_terms_or_is_flagged(text, claim, terms):
    claims = [r for r in rungs(text, review_below=0) if re.search(claim, r.text, re.IGNORECASE)]
    assert any(result.how == "compressed" for result in claims)
    for result in claims:
        assert re.search(terms, result.text, re.I) or (result.how == "cut" and result.review)


@pytest.mark.parametrize(
    "terms", ["New customers only", "Excludes sale items", "Minimum spend £50", "Orders over £50"]
)
def test_an_offer_keeps_the_terms_in_its_next_sentence(terms):
    text = f"Save 25% on all of our winter jackets and boots today. {terms}."
    assert all(terms.lower() in r.text.lower() or r.review for r in rungs(text, review_below=0))
    assert terms.lower() in gistfit.summarize(text, 50).text.lower()
    assert not any(re.search(rf"[^.] {terms}", r.text) for r in rungs(text, review_below=0))


@pytest.mark.parametrize(
    ("text", "limit", "unneeded"),
    [
        ("Police say the man walked free when the jury failed to agree on a verdict", 32, "when"),
        ("Gluten free bakery opens in Leeds over 3 floors of an old mill", 32, "floors"),
        ("The town banned gas boilers on Monday, and this code is 2025's big change", 30, "2025"),
    ],
)
def test_an_ordinary_word_is_no_offer_or_code(text, limit, unneeded):
    result = gistfit.summarize(text, limit)
    assert unneeded not in result.text
    assert not result.warnings


@pytest.mark.parametrize(
    ("said", "sent"),
    [
        ("It is 41°C in rack 4", "It is 41C in rack 4"),
        ("🎉 Bring 1½ kg of Acme™ flour 😀", "Bring 1 1/2 kg of Acme flour"),
        ("Take ≤ 50 µg", "Take <= 50 mcg"),
        ("Pump 10⁶ m³ of CO₂", "Pump 10^6 m^3 of CO2"),
        ("Parking ❌", "Parking (no)"),
        ("Status: 🔴", "Status: (red)"),
        ("Pay ₺50", "Pay TRY 50"),
    ],
)
def test_a_symbol_gives_way_when_the_message_then_fits(said, sent):
    rest = ". The cooling unit has failed, and the servers will shut down at noon."
    assert gistfit.summarize(said + rest, destination="sms").text == sent + rest
    assert gistfit.summarize(said, destination="sms").text == said


@pytest.mark.parametrize("slot", ["{{ order.date | date }}", "%%title%%", "{KeyWord:Shoes}"])
def test_a_placeholder_stays_with_its_sentence(slot):
    text = (
        f"Your parcel left our warehouse today with {slot} inside it. Thanks for shopping with us."
    )
    lines = [rung.text for rung in gistfit.ladder(text, len(text) - 1)]
    parcels = [line for line in lines if re.search("parcel|warehouse", line, re.IGNORECASE)]
    assert parcels
    assert all(slot in line for line in parcels)


def test_a_name_keeps_its_letters_in_an_sms():
    text = "Łukasz Wójcik will call you at noon about the boiler, since it is only 9°C in the flat."
    result = gistfit.summarize(text, destination="sms")
    assert result.text.startswith("Łukasz")
    assert len(result.text) <= 70


@pytest.mark.parametrize(
    "title",
    [
        "About us",
        "About us - Bergwelt",
        "About us | Bergwelt",
        "About us – BERGWELT ",
        "Bergwelt | About us",
        "About us / Bergwelt",
        "About us | Bergwelt | Bergwelt",
    ],
)
def test_a_sites_name_comes_once(title):
    result = gistfit.summarize(title, destination="seo-title", suffix=" | Bergwelt")
    assert result.text == "About us | Bergwelt"


def test_a_title_that_is_the_sites_name_gets_no_second_one():
    assert gistfit.summarize("Bergwelt", 60, suffix=" | Bergwelt").text == "Bergwelt"


def test_a_name_that_belongs_to_the_title_stays():
    assert gistfit.summarize("Acme: a life", 60, suffix=" | Acme").text == "Acme: a life | Acme"
    assert gistfit.summarize("Why Acme", 60, suffix=" | Acme").text == "Why Acme | Acme"
    assert (
        gistfit.summarize("Acme - closed today", 60, prefix="Acme: ").text == "Acme: closed today"
    )
    assert gistfit.summarize("Acme is closed", 60, prefix="Acme: ").text == "Acme: Acme is closed"
