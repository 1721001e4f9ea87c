"""Self-training from class names, a few labels and many unlabelled texts.

Expectation-maximisation (Nigam et al. 2000) fits two views of each class together: a direction
among the texts' vectors, and naive Bayes over their words. Kernel ridge regression then learns
what that gets wrong on the labelled texts, and takes over as labels come. Nothing is iterated to
convergence, so a fit takes seconds. `benchmarks/labelling` measures what the constants give.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from core.maths.neighbours import unit

_ROUNDS, _PLAIN_ROUNDS = 8, 3  # After the plain ones, directions allow for the classes' spread.
_SHARPNESS = 35  # Logits for a cosine of one.
_WHITENING = 0.1
_SMOOTHING = 0.05
_NAME_SHARE, _NAME_LABELS = 0.2, 3  # A name's share of a direction halves with so many labels.
_GUESSES_WORTH = 30  # Labels, for all the guesses in a class together.
_TRUST = 60  # With so many labels to a class, the two views count for half.
_CHANCE_SPREAD = 0.4  # Wrong guesses alone make equal classes' sizes vary by this much of the mean.
_FEW_CLASSES = 10
_WIDTH, _RIDGE = 3, 0.3
_MOST_GUESSED, _MOST_SUPPORT, _TEXTS_AT_ONCE = 15_000, 2_000, 2_000
_FLOOR = 1e-3


class Features(NamedTuple):
    vectors: np.ndarray  # (texts, dimensions), centred on the run's texts
    words: sparse.csr_array  # (texts, words) TF-IDF

    def take(self, rows: np.ndarray | slice) -> "Features":
        return Features(self.vectors[rows], self.words[rows])


@dataclass(frozen=True)
class Weights:
    directions: np.ndarray  # (dimensions, classes)
    word_weights: np.ndarray  # (words, classes)
    bias: np.ndarray  # (classes,)
    trust: np.ndarray  # (labels,). A label after the classes, for "none of these", has none.
    support: np.ndarray  # (labelled texts, dimensions)
    corrections: np.ndarray  # (labelled texts, labels)

    def probabilities(self, x: Features) -> np.ndarray:
        starts = range(0, max(len(x.vectors), 1), _TEXTS_AT_ONCE)
        return np.concatenate([self._of(x.take(slice(n, n + _TEXTS_AT_ONCE))) for n in starts])

    def _of(self, x: Features) -> np.ndarray:
        logits = x.vectors @ self.directions + x.words @ self.word_weights + self.bias
        prior = _widened(_softmax(logits), len(self.trust)) * self.trust
        return _sharpened(prior + similarity(x.vectors, self.support) @ self.corrections)


def similarity(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the (a, b) Gaussian kernel between the vectors' directions."""
    kernel = unit(a) @ (_WIDTH * unit(b).T)
    kernel -= _WIDTH
    return np.exp(kernel, out=kernel)


@dataclass(frozen=True)
class _Corrector:
    """This is kernel ridge regression, on the errors that a model makes on the labelled texts."""

    rows: np.ndarray
    truth: np.ndarray  # (rows, labels)
    inverse: np.ndarray  # (rows, rows)
    kernel: np.ndarray  # (texts, rows)

    @classmethod
    def of(cls, vectors: np.ndarray, rows: np.ndarray, truth: np.ndarray) -> Self:
        kernel = similarity(vectors, vectors[rows])
        inverse = np.linalg.inv(kernel[rows] + _RIDGE * np.eye(len(rows), dtype=np.float32))
        return cls(rows, truth, inverse, kernel)

    def coefficients(self, prior: np.ndarray) -> np.ndarray:
        return np.asarray(self.inverse @ (self.truth - prior[self.rows]))

    def corrected(self, prior: np.ndarray) -> np.ndarray:
        return _sharpened(prior + self.kernel @ self.coefficients(prior))


def self_train(x: Features, names: np.ndarray, possible: np.ndarray) -> Weights:
    """Fit to texts, given the (classes, dimensions) vectors of the names. `possible` is a (texts,
    labels) mask: one label for a labelled text, several after a split, and none otherwise."""
    is_open = ~possible.any(axis=1)
    kept = np.sort(np.r_[np.flatnonzero(~is_open), _spread(np.flatnonzero(is_open), _MOST_GUESSED)])
    x, possible, classes = x.take(kept), possible[kept], len(names)
    labelled, split = (
        np.flatnonzero(test(possible.sum(axis=1), 1)) for test in (np.equal, np.greater)
    )
    truth = possible[labelled, :classes].astype(np.float32)
    counts, per_class = truth.sum(axis=0)[:, None], len(labelled) / classes
    support = _spread(labelled, _MOST_SUPPORT)
    corrector = _Corrector.of(x.vectors, support, possible[support].astype(np.float32))
    trust = (np.arange(possible.shape[1]) < classes) * np.float32(_TRUST / (_TRUST + per_class))

    names, name_share = unit(names - names.mean(axis=0)), _NAME_SHARE / (1 + counts / _NAME_LABELS)
    label_sums, squares = truth.T @ x.vectors[labelled], x.words.power(2)
    moments = x.vectors.T @ x.vectors
    logits = _SHARPNESS * x.vectors @ unit(names + label_sums).T
    for number in range(_ROUNDS):
        if len(labelled):  # Softer guesses leave the labels room to overrule them.
            prior = _widened(_evened(_softmax(logits / 3)), len(trust)) * trust
            guesses = corrector.corrected(prior)[:, :classes]
        else:
            guesses = _evened(_softmax(logits))
        guesses[labelled] = truth
        guesses[split] = _normalised((guesses[split] + 1e-9) * possible[split, :classes])

        sizes = guesses.sum(axis=0) + 1e-3
        means = guesses.T @ x.vectors / sizes[:, None]
        centres = (_GUESSES_WORTH * means + label_sums) / (_GUESSES_WORTH + counts)
        middle = means.mean(axis=0)  # Not the texts' own mean, which lies in the largest class.
        directions = unit(name_share * names + (1 - name_share) * unit(centres - middle))
        if number >= _PLAIN_ROUNDS:
            directions = _whitened(directions, moments - (means.T * sizes) @ means)
        directions = _SHARPNESS * directions.T
        bias = min(per_class, 1) / 2 * np.log(sizes + 1) - middle @ directions
        word_counts = x.words.T @ guesses + _SMOOTHING
        word_weights = np.log(word_counts / word_counts.sum(axis=0))
        # A text's own words would only echo its last guess, so their part is taken out.
        echo = squares @ (1 / word_counts) * guesses
        logits = x.vectors @ directions + x.words @ word_weights - echo + bias

    prior = _widened(_softmax(logits / 4), len(trust)) * trust
    linear = (directions / 4, word_weights / 4, bias / 4)
    return Weights(*linear, trust, x.vectors[support], corrector.coefficients(prior))


def _whitened(directions: np.ndarray, scatter: np.ndarray) -> np.ndarray:
    """Turn away from the ways in which texts vary within a class, as discriminant analysis does."""
    scaled = scatter * (len(scatter) / max(float(np.trace(scatter)), 1e-3))
    shrunk = _WHITENING * scaled + (1 - _WHITENING) * np.eye(len(scatter), dtype=np.float32)
    return unit(np.linalg.solve(shrunk, directions.T).T)


def _evened(guesses: np.ndarray) -> np.ndarray:
    """Pull the classes' sizes towards even, by a few of Sinkhorn's steps, as far as they look even
    already. Lopsided classes are left so, and a few classes may look even by chance."""
    sizes = guesses.mean(axis=0) + 1e-6
    spread = float(sizes.std() / sizes.mean()) / _CHANCE_SPREAD
    power = len(sizes) / (len(sizes) + _FEW_CLASSES) / (1 + spread**4)
    wanted = _normalised(sizes ** (1 - power))
    scales = np.ones(guesses.shape[1], np.float32)
    for _ in range(3):
        scales *= wanted / ((1 / (guesses @ scales)) @ guesses * scales / len(guesses) + 1e-9)
    return _normalised(guesses * scales)


def _spread(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]


def _softmax(logits: np.ndarray) -> np.ndarray:
    # The floor keeps out subnormal numbers, which are many times slower to multiply.
    return _normalised(np.exp((logits - logits.max(axis=1, keepdims=True)).clip(-30)))


def _sharpened(scores: np.ndarray) -> np.ndarray:
    """Turn least-squares estimates, which are too even and may be negative, into probabilities."""
    return _normalised(scores.clip(_FLOOR) ** 2)


def _normalised(shares: np.ndarray) -> np.ndarray:
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True), np.float32)


def _widened(shares: np.ndarray, labels: int) -> np.ndarray:
    return np.pad(shares, [(0, 0), (0, labels - shares.shape[1])])
