"""The sentence ranker reads a whole text at once, and must find what each sentence has alone."""

import math
from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import EVERYDAY

from gistfit.engines.compress.sentence_ranker import TRAIT_COUNT, sentence_features
from gistfit.engines.compress.term_table import TermTable, content_terms
from gistfit.runtime.folder import ModelFolder, shipped
from gistfit.runtime.graphs import PieceTable
from gistfit.text.source import Source

PIECES = PieceTable.load(ModelFolder(shipped("compress")))
ODD = ["\n\n", "\n", "", "\t", "…", "İzmir", "東京は", "🙂", "e\u0301te\u0301", "[SEP]", "x" * 320]
WORDS = st.sampled_from(" ".join(EVERYDAY).split()) | st.sampled_from(ODD)
SOURCES = st.lists(WORDS, max_size=80).map(lambda words: Source(" ".join(["Note", *words])))


def lines_of(source):
    return [source.text[sentence.start : sentence.end] for sentence in source.sentences]


@settings(derandomize=True, deadline=None)
@given(SOURCES)
def test_a_sentence_has_the_pieces_that_the_tokenizer_gives_it_alone(source):
    [features] = sentence_features(source, PIECES)
    for line, row in zip(lines_of(source), features, strict=True):
        ids = np.array(PIECES.tokenizer.encode(line[:300]).ids)
        alone = PIECES.vectors(ids).sum(axis=0) * 3 / math.sqrt(len(ids))
        assert np.allclose(row[TRAIT_COUNT:], alone, atol=1e-5)


@settings(derandomize=True, deadline=None)
@given(SOURCES)
def test_the_table_has_each_sentences_content_terms_once(source):
    table = TermTable(source)
    sentence_of, terms = table.content()
    for number, line in enumerate(lines_of(source)):
        assert sorted(terms[sentence_of == number]) == sorted(table.content_of(line))
        assert len(set(table.content_of(line))) == len(content_terms(line))


def test_pairs_stay_inside_a_sentence_and_take_all_numerals_for_one():
    sentence_of, pairs = TermTable(Source("Disk 1 is full. Disk 22 is full. Stop.")).pairs()
    assert sentence_of.tolist() == [0, 0, 0, 1, 1, 1]
    assert pairs[:3].tolist() == pairs[3:].tolist()
    assert all(left < right for left, right in pairwise(pairs[:3]))
