"""Classifiers that add up a weight for each word and run of words in a text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from core.catalogue import Options
from core.classify.calibration import fit_scale
from core.classify.catalogue import NbsvmOptions, NgramOptions
from core.classify.data import ClassifyData
from core.classify.model import telling_tokens
from core.model import Context, State, Step
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import Vocabulary

_MOST_WEIGHTS = 10_000_000


class Majority:
    def __init__(self, labels: list[str], shares: np.ndarray) -> None:
        self.labels, self.shares = labels, shares

    @classmethod
    def fit(cls, data: ClassifyData, options: Options, context: Context) -> Self:
        _, y = data.numbered(data.train)
        return cls(data.labels, np.bincount(y) / len(y))

    def state(self) -> State:
        return State({"shares": self.shares}, {"labels": self.labels})

    @classmethod
    def restore(cls, state: State, options: Options) -> Self:
        return cls(state.strings["labels"], state.arrays["shares"])

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return np.tile(self.shares, (len(texts), 1))

    def recognises(self, text: str) -> bool:
        return True


class LinearClassifier:
    explanation_method = "the model's own weights"

    def __init__(
        self, labels: list[str], tokenizer: Tokenizer, features: Vocabulary, ngrams: int
    ) -> None:
        self.labels, self.tokenizer, self.features, self.ngrams = (
            labels,
            tokenizer,
            features,
            ngrams,
        )
        self.weights = np.zeros((len(features), len(labels)), np.float32)
        self.bias = np.zeros(len(labels), np.float32)

    @classmethod
    def untrained(cls, data: ClassifyData, options: NgramOptions) -> Self:
        counts: Counter[str] = Counter()
        for text in data.train.texts:
            counts.update({gram for gram, _ in _ngrams(data.tokenizer(text), options.ngrams)})
        limit = _MOST_WEIGHTS // len(data.labels)
        min_count = min(options.min_count, max(counts.values(), default=1))
        features = Vocabulary.from_counts(counts, min_count=min_count, limit=limit)
        return cls(data.labels, data.tokenizer, features, options.ngrams)

    def presence(self, texts: Sequence[str]) -> sparse.csr_array:
        """(texts, features), 1 where a text has a feature, however often."""
        rows = [sorted(self._features_in(self.tokenizer(text))) for text in texts]
        columns = np.array([column for row in rows for column in row], np.int32)
        bounds = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        return sparse.csr_array(
            (np.ones(len(columns)), columns, bounds), shape=(len(rows), len(self.features))
        )

    def _features_in(self, tokens: list[str]) -> dict[int, list[int]]:
        """Each known feature, with the places of the tokens that make it up."""
        found: dict[int, list[int]] = {}
        for gram, places in _ngrams(tokens, self.ngrams):
            if (feature := self.features.index.get(gram)) is not None:
                found.setdefault(feature, []).extend(places)
        return found

    def adopt_best(
        self, data: ClassifyData, candidates: list[tuple[np.ndarray, np.ndarray]]
    ) -> None:
        """Of several weights and biases, take those with the lowest held-out loss, calibrated."""
        texts, y = data.numbered(data.valid)
        x = self.presence(texts)
        fits = [fit_scale(x @ weights + bias, y) for weights, bias in candidates]
        best = min(range(len(fits)), key=lambda number: fits[number][1])
        self.weights, self.bias = (
            np.float32(fits[best][0]) * part.astype(np.float32) for part in candidates[best]
        )

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return np.asarray(softmax(self.presence(texts) @ self.weights + self.bias, axis=1))

    def recognises(self, text: str) -> bool:
        return any(token in self.features for token in telling_tokens(self.tokenizer(text)))

    def explain(self, text: str, label: str) -> list[tuple[str, float]]:
        """A feature's lead over the labels' mean is shared among the tokens that make it up."""
        tokens = self.tokenizer(text)
        shares = np.zeros(len(tokens))
        for feature, places in self._features_in(tokens).items():
            lead = self.weights[feature, self.labels.index(label)] - self.weights[feature].mean()
            np.add.at(shares, places, lead / len(places))
        return list(zip(tokens, shares.tolist(), strict=True))

    def state(self) -> State:
        strings = {
            "labels": self.labels,
            "features": self.features.words,
            "tokenizer": self.tokenizer.to_strings(),
        }
        return State({"weights": self.weights, "bias": self.bias}, strings)

    @classmethod
    def restore(cls, state: State, options: NgramOptions) -> Self:
        strings = state.strings
        tokenizer = Tokenizer.from_strings(strings["tokenizer"])
        model = cls(strings["labels"], tokenizer, Vocabulary(strings["features"]), options.ngrams)
        model.weights, model.bias = state.arrays["weights"], state.arrays["bias"]
        return model


class NaiveBayes(LinearClassifier):
    @classmethod
    def fit(cls, data: ClassifyData, options: NgramOptions, context: Context) -> Self:
        model = cls.untrained(data, options)
        texts, y = data.numbered(data.train)
        counts = _counts_by_class(model.presence(texts), y)
        log_likelihoods = _log_shares(counts + options.smoothing)
        model.adopt_best(data, [(log_likelihoods, _log_shares(np.bincount(y)))])
        return model


class Nbsvm(LinearClassifier):
    @classmethod
    def fit(cls, data: ClassifyData, options: NbsvmOptions, context: Context) -> Self:
        from sklearn.svm import LinearSVC

        model = cls.untrained(data, options)
        texts, y = data.numbered(data.train)
        x = model.presence(texts)
        inside = _counts_by_class(x, y)
        outside = inside.sum(axis=1, keepdims=True) - inside
        r = _log_shares(inside + options.smoothing) - _log_shares(outside + options.smoothing)

        w, b = np.zeros_like(r), np.zeros(len(data.labels))
        for label in range(len(data.labels)):
            svm = LinearSVC(C=options.cost, random_state=context.seed, max_iter=5000)
            svm.fit(x @ sparse.diags_array(r[:, label]), y == label)
            w[:, label], b[label] = svm.coef_[0], svm.intercept_[0]
            context.report(Step((label + 1) / len(data.labels)))

        mean = np.abs(w).mean(axis=0)
        blends = [(((1 - beta) * mean + beta * w) * r, beta * b) for beta in (1, 0.5, 0.25)]
        model.adopt_best(data, blends)
        return model


def _ngrams(tokens: list[str], longest: int) -> Iterator[tuple[str, range]]:
    for length in range(1, longest + 1):
        for start in range(len(tokens) - length + 1):
            yield " ".join(tokens[start : start + length]), range(start, start + length)


def _counts_by_class(x: sparse.csr_array, y: np.ndarray) -> np.ndarray:
    """(features, labels)"""
    membership = sparse.csr_array((np.ones(len(y)), (np.arange(len(y)), y)))
    return np.asarray((x.T @ membership).toarray())


def _log_shares(counts: np.ndarray) -> np.ndarray:
    return np.asarray(np.log(counts / counts.sum(axis=0)))
