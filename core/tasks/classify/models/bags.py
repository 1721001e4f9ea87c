"""What the models have in common that see a text as a bag of words and runs of words."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from core.tasks.classify.model import Classifier, Weights
from core.tasks.classify.ngrams import Ngrams

_MOST_FEATURES, _MOST_WEIGHTS = 300_000, 10_000_000


class BagClassifier(Classifier):
    @property
    def weighting(self) -> str:
        return str(getattr(self.options, "weighting", "presence"))

    def first_features(self, texts: Sequence[str], weights_each: int = 1) -> sparse.csr_array:
        """Chooses the features from the training texts, and gives those texts' values."""
        words, most = self.hashed(texts), min(_MOST_FEATURES, _MOST_WEIGHTS // weights_each)
        self.ngrams = Ngrams.commonest(words, self.options.ngrams, self.options.min_count, most)
        self.arrays["ngrams"] = self.ngrams.keys
        counts = self.ngrams.counts(words)
        if self.weighting == "tf-idf":
            texts_with = np.bincount(counts.indices, minlength=counts.shape[1])
            self.arrays["idf"] = 1 + np.log((1 + len(texts)) / (1 + texts_with), dtype=np.float32)
        return self._weighted(counts)

    def assemble(self) -> None:
        self.ngrams = Ngrams(self.arrays["ngrams"], self.options.ngrams)

    def features(self, texts: Sequence[str]) -> sparse.csr_array:
        return self._weighted(self.ngrams.counts(self.hashed(texts)))

    def shared_out(self, of_features: np.ndarray, text: str) -> Weights:
        """Each feature's weight, shared among the tokens that make it up."""
        tokens, (runs, columns) = self.tokenizer(text), self.ngrams.found_in(self.hashed([text]))
        of_runs, shares = (
            of_features[columns] / np.bincount(columns)[columns],
            np.zeros(len(tokens)),
        )
        for start, length, own in zip(runs.start - 1, runs.length, of_runs, strict=True):
            covered = shares[max(start, 0) : start + length]
            covered += own / max(len(covered), 1)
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
