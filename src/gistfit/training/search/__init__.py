"""Unsupervised training targets: the words of a sentence that best keep its meaning and read well.

The method is that of Schumann, Mou, Lu, Vechtomova and Markert (ACL 2020), with trigram models in
place of their LSTMs and co-occurrence vectors in place of sent2vec.
"""

from gistfit.training.search.climb import MAX_WORDS, search_by_characters, search_by_words
from gistfit.training.search.objective import LEAD_HALF_LIFE, Objective

__all__ = ["LEAD_HALF_LIFE", "MAX_WORDS", "Objective", "search_by_characters", "search_by_words"]
