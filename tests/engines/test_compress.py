"""The search, the rules and the writer, apart from any model."""

import itertools

import numpy as np
import pytest
from samples import EVERYDAY

import gistfit
from gistfit.engines.compress.constraints import forbidden_links
from gistfit.engines.compress.knapsack import ChainTable, Link
from gistfit.engines.compress.links import Links, ends_of
from gistfit.engines.compress.passage import COMMA, JOINTS, SPACE, STOP, Passage
from gistfit.engines.compress.shortlist import one_pass_sentences, whole_sentences
from gistfit.engines.compress.writing import Writer
from gistfit.limits.budget import Budget
from gistfit.text.source import Source


def passage_of(text):
    source = Source(text)
    return Passage.of(source, source.sentences)


def chain_of(passage, wanted):
    """The chain that spells `wanted`, in which "," and "." are joints."""
    texts, chain, joint = [word.text for word in passage.words], [], SPACE
    for word in wanted.split():
        if word in ",.":
            joint = COMMA if word == "," else STOP
        else:
            chain.append(Link(texts.index(word, chain[-1].node if chain else 0) + 1, joint))
            joint = SPACE
    return chain


def along(array, chain):
    nodes = [0, *(link.node for link in chain), len(array) - 1]
    return array[nodes[:-1], nodes[1:], [*(link.joint for link in chain), SPACE]]


@pytest.mark.parametrize("seed", range(40))
def test_the_table_matches_brute_force(seed):
    chance = np.random.default_rng(seed)
    words, room = 5, int(chance.integers(3, 16))
    scores = chance.normal(size=(words + 2, words + 2, 2)).astype(np.float32)
    scores[chance.random(scores.shape) < 0.2] = -np.inf
    scores[0, -1] = scores[:, -1, 1] = -np.inf
    costs = chance.integers(0, 7, scores.shape)
    best = np.full(room + 1, -np.inf)
    for picks in itertools.product((None, 0, 1), repeat=words):
        chain = [Link(node, joint) for node, joint in enumerate(picks, 1) if joint is not None]
        if (cost := along(costs, chain).sum()) <= room:
            best[cost] = max(best[cost], along(scores, chain).sum())

    ends = ends_of(~np.tri(words + 2, dtype=bool))
    table = ChainTable(Links(words + 2, *ends, scores[ends].T), costs[ends].T, room)
    np.testing.assert_allclose(table.best_by_cost, best, atol=1e-5)
    for cost in np.flatnonzero(best > -np.inf):
        assert along(costs, table.chain(cost)).sum() == cost
        assert along(scores, table.chain(cost)).sum() == pytest.approx(best[cost], abs=1e-5)


@pytest.mark.parametrize("text", [*EVERYDAY, 'He left the U.S. ("for good", as she put it)! Why?'])
@pytest.mark.parametrize("style", ["headline", "sentence"])
def test_a_chain_costs_exactly_its_length(text, style):
    passage, chance = passage_of(text), np.random.default_rng(0)
    writer = Writer(passage, set())
    size = len(passage.words) + 2
    ends, costs = ends_of(~np.tri(size, dtype=bool)), np.zeros((size, size, len(JOINTS)), int)
    costs[ends] = writer.costs(Budget(100), style, Links(size, *ends, None)).T
    for _ in range(200):
        nodes = np.flatnonzero(chance.random(len(passage.words)) < 0.7) + 1
        joints = chance.integers(0, len(JOINTS), len(nodes)) * (chance.random(len(nodes)) < 0.3)
        chain = [
            Link(int(n), int(j) * (i > 0))
            for i, (n, j) in enumerate(zip(nodes, joints, strict=True))
        ]
        assert len(writer.write(chain, style).text) + len(" ") == along(costs, chain).sum()


@pytest.mark.parametrize(
    ("text", "kept", "written"),
    [
        ("The agency (FSB) said so.", "agency FSB said", "Agency (FSB) said."),
        ("The agency (FSB) said so.", "FSB said so", "FSB said so."),
        ("Use it (very old style) now.", "Use it very old now", "Use it (very old) now."),
        ('The "Blue Moon" star left.', "Blue Moon star left", '"Blue Moon" star left.'),
        ("Rain fell. Sales rose.", "Rain fell , Sales rose", "Rain fell, sales rose."),
        ("Rain fell. Holm closed.", "Rain fell , Holm closed", "Rain fell, Holm closed."),
        ("Rain fell. I left.", "Rain fell , I left", "Rain fell, I left."),
        ("New: the iPhone and -w flag.", "iPhone . -w flag", "iPhone. -w flag."),
        ("Is it open today? Yes.", "Is it open . Yes", "Is it open? Yes."),
        ("Sold in the U.S. since May.", "Sold in the U.S.", "Sold in the U.S."),
        ("the rain in spain", "rain in spain", "rain in spain."),
    ],
)  # fmt: skip
def test_writing(text, kept, written):
    passage = passage_of(text)
    assert Writer(passage, {"sales"}).write(chain_of(passage, kept), "sentence").text == written


@pytest.mark.parametrize(
    ("text", "allowed", "refused"),
    [
        ("The boat is late because of fog.", "boat is late", "boat is late because of"),
        ("Items go when a user signs in at home.", "user signs in", "user signs in at"),
        (
            "Ferry cancelled\n\nThe boat is late.",
            "Ferry cancelled . boat is late",
            "cancelled boat",
        ),
        ("It is the only one that after a day fails.", "only one", "one that after"),
        ("We secure 100,000+ RPS in all.", "secure 100,000+ RPS", "secure RPS"),
        ("Copy these to a disk.", "Copy these", "Copy these to"),
        ("Copy these files.", "Copy files", "Copy these"),
        ("Meet Chico Bon Bon and Bon Jovi.", "Meet Chico Bon Bon", "Chico Bon Bon Bon Jovi"),
        ("No matter what, it will not start.", "it will not start", "it will start"),
        ("Could you send it? It could help.", "send it", "It help"),
        ("We met Ana's new team.", "We met Ana's team", "We met Ana's"),
        ("Cats chase small cats.", "Cats chase cats", "Cats cats"),
        ("We saw a big owl.", "We saw a big owl", "We saw a owl"),
        ("Sold 5 in aisle 30 today.", "Sold 5 today", "Sold 5 30"),
        ("It cost $4 million in all.", "It cost $4 million", "It cost $4"),
        ("Wait 15 minutes here.", "Wait 15 minutes", "Wait minutes"),
        ("Ask Dr. Osei today.", "Ask Osei", "Ask Dr. today"),
        ('We saw "The Long Road" twice.', "We saw The Long Road", "We saw The Road"),
        ("The shop will not open today.", "shop will not open", "shop will open"),
        (
            "Tests did not show that it cures flu.",
            "Tests did not show it cures flu",
            "it cures flu",
        ),
        ("The boat did not sail.", "boat did not sail", "boat not sail"),
        ("The boat is not late.", "boat not late", "boat is late"),
        ("Tests did not show it can cure flu.", "Tests did not show", "Tests did not cure flu"),
        ("He denied taking the cash, police said.", "He denied taking cash", "He taking cash"),
        ("Never, ever mix the two.", "Never , ever mix the two", "mix the two"),
        ("It does not, however, cure flu.", "It does not cure flu", "It cure flu"),
        ("Do not walk, drive or swim there.", "Do not walk there", "swim there"),
        ("It has no nuts, milk, egg, or soy.", "no nuts , milk", "egg , or soy"),
        ("It is not late, and fares are low.", "fares are low", "It is late"),
        ("Do not\ndrink the water", "Do not drink", "drink the water"),
        ("Do not:\n- swim.\n- light fires\n\nEnjoy it", "Enjoy it", "light fires"),
        ("Rents May Rise In May", "Rents May Rise", "Rents Rise"),
        ("Rents Rise In May Again", "Rents Rise Again", "Rents Rise In"),
        ("Call 0800 123 456 now.", "Call 0800 123 456", "Call 0800 123 now"),
        ("Lows of minus 15 degrees.", "minus 15 degrees", "Lows of 15 degrees"),
        ("Get 50% off hats.", "Get 50% off", "Get 50%"),
        ("Is it shut? Buses run.", "Is it shut . Buses run", "it shut , Buses run"),
        ("Talks failed to end the strike.", "Talks failed", "Talks end the strike"),
        ("Prices may rise soon, but wages fell.", "wages fell", "Prices rise soon"),
        ("Fines of up to £90 apply.", "Fines up to £90", "Fines of £90"),
        ("If it rains, the fair moves indoors.", "If it rains , fair moves", "fair moves indoors"),
    ],
)
def test_rules(text, allowed, refused):
    passage = passage_of(text)
    forbidden = forbidden_links(passage)
    assert not along(forbidden, chain_of(passage, allowed)).any()
    assert along(forbidden, chain_of(passage, refused)).any()


def test_a_headline_from_a_question_is_a_question():
    passage = passage_of("Did the mayor lie about it?")
    assert (
        Writer(passage, set()).write(chain_of(passage, "mayor lie"), "headline").text
        == "Mayor lie?"
    )


def test_a_short_line_may_repeat_but_a_long_one_is_read_once():
    source = Source(
        "Ana.\nFailed.\nFailed.\nBen.\nFailed.\n" + "Try the card again at noon.\nOK.\n" * 2
    )
    lines = " ".join(source.line(sentence) for sentence in one_pass_sentences(source))
    assert lines == "Ana. Failed. Ben. Failed. Try the card again at noon. OK. OK."


def test_part_of_an_overlong_sentence_is_no_whole_sentence():
    source = Source("It is not true that " + "a b c or " * 80 + "the mayor stole. Rain fell.")
    scores = np.zeros(len(source.sentences))
    assert whole_sentences(source, scores, Budget(700)).text == "Rain fell."


@pytest.mark.parametrize("word", ["one-of-a-kind", "black/white", "hand-made"])
def test_a_compound_that_opens_the_line_takes_a_capital(word):
    text = f"This is a {word} handbag from our workshop in Leeds."
    result = gistfit.summarize(text, len(word) + 9, keep=[word], style="headline")
    assert result.text.startswith(word.capitalize())
