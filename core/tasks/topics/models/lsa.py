"""Latent semantic analysis (Deerwester et al. 1990)."""

from typing import Self

import numpy as np
from scipy import sparse

from core.data.collection.weighting import idf_of, latent_axes, tfidf
from core.model import Context
from core.tasks.topics.data import TopicData
from core.tasks.topics.model import BagOfWords, normalised
from core.tasks.topics.options import TopicOptions


class Lsa(BagOfWords):
    @classmethod
    def fit(cls, data: TopicData, options: TopicOptions, context: Context) -> Self:
        idf = idf_of(data.term_counts)
        axes = latent_axes(tfidf(data.term_counts, idf), data.topics, context.seed)
        return cls(data.lexicon, axes.T.copy(), options, idf)

    def shares(self, counts: sparse.csr_array) -> np.ndarray:
        return normalised((tfidf(counts, self.idf) @ self.weights.T).clip(min=0))
