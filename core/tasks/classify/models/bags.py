"""The base of the models that see a text as a bag of words and n-grams."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from core.tasks.classify.features.ngrams import NgramVocabulary
from core.tasks.classify.model import Classifier, Explanation
from core.tasks.classify.options import LinearOptions, NgramOptions

_MOST_FEATURES, _MOST_WEIGHTS = 300_000, 10_000_000


class BagClassifier(Classifier):
    options: NgramOptions

    @property
    def weighting(self) -> str:
        return self.options.weighting if isinstance(self.options, LinearOptions) else "presence"

    def fit_transform(self, texts: Sequence[str], weights_per_feature: int = 1) -> sparse.csr_array:
        """Choose the features from the training texts, and return those texts' values."""
        words = self.hash_words(texts)
        most = min(_MOST_FEATURES, _MOST_WEIGHTS // weights_per_feature)
        self.ngrams = NgramVocabulary.commonest(
            words, self.options.ngrams, self.options.min_count, most
        )
        self.arrays["ngrams"] = self.ngrams.keys
        counts = self.ngrams.counts(words)
        if self.weighting == "tf-idf":
            texts_with = np.bincount(counts.indices, minlength=counts.shape[1])
            self.arrays["idf"] = 1 + np.log((1 + len(texts)) / (1 + texts_with), dtype=np.float32)
        return self._weighted(counts)

    def _rebuild(self) -> None:
        self.ngrams = NgramVocabulary(self.arrays["ngrams"], self.options.ngrams)

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        return self._weighted(self.ngrams.counts(self.hash_words(texts)))

    def token_weights(self, of_features: np.ndarray, text: str) -> Explanation:
        """Share each feature's weight among the tokens that make it up."""
        found, columns = self.ngrams.found_in(self.hash_words([text]))
        weights = of_features[columns] / np.bincount(columns)[columns]
        shares = np.zeros(len(tokens := self.tokenizer(text)))
        for start, length, weight in zip(found.start - 1, found.length, weights, strict=True):
            covered = shares[max(start, 0) : start + length]
            covered += weight / max(len(covered), 1)
        return list(zip(tokens, shares.tolist(), strict=True))

    def _weighted(self, x: sparse.csr_array) -> sparse.csr_array:
        lengths = np.diff(x.indptr)
        if self.weighting == "presence":
            x.data[:] = 1
        elif self.weighting == "shares":
            x.data /= np.repeat(x.sum(axis=1), lengths)
        elif self.weighting == "tf-idf":
            x.data = (1 + np.log(x.data)) * self.arrays["idf"][x.indices]
            x.data /= np.repeat(np.sqrt(x.power(2).sum(axis=1)), lengths)
        return x
