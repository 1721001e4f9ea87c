"""How a model's scores become probabilities and then labels.

A text has one class, one rating, or any number of labels, and each has its decoder. A decoder is
fitted on held-out texts, after its model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import scipy
from scipy.special import expit, log_expit, log_softmax

from core.tasks.classify.label_sets import as_mask, rating_of

UNSEEN = -30.0  # The logit of a label that a fold had no example of.

_SCALES = np.geomspace(0.02, 50, 69)
_MOST_CELLS = 500_000  # Texts × labels. One temperature needs no more.
_ADJUSTMENTS = (0.5, 0.75, 0.25, 1.0, 0.0)  # Of equally good ones, the first is taken.
_PULL = 2.0  # Towards a plain temperature, in texts' worth of evidence.
_LEAST_USE = 0.15  # A rating must be given at least this often, for each time that it is true.
_NUDGE, _MOST_NUDGES = 0.1, 30


@dataclass(frozen=True, eq=False)
class OneClass:
    """The logits are log-probabilities, calibrated by a temperature (Guo et al. 2017). Where the
    classes are lopsided, the rare ones get a head start (Menon et al. 2021)."""

    kind: ClassVar[str] = "one"

    labels: Sequence[str]
    is_lopsided: bool = False
    scale: float = 1.0  # The inverse temperature.
    # (labels + 1, labels), in place of the scale. The last row holds the biases.
    mixing: np.ndarray | None = None
    offsets: np.ndarray | None = None  # (labels,), added to the logits before deciding.

    @property
    def is_plain(self) -> bool:
        """A plain decoder's fit changes no answer, so the same texts may both fit and score it."""
        return self.kind == OneClass.kind and not self.is_lopsided

    def normalise(self, scores: np.ndarray) -> np.ndarray:
        return np.asarray(log_softmax(scores, axis=-1))

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(logits)

    def loss(self, logits: np.ndarray, targets: np.ndarray) -> float:
        """Return the summed cross-entropy. Its gradient is the probabilities less the targets."""
        return float(-(targets * logits).sum())

    def targets(self, y: np.ndarray) -> np.ndarray:
        """Return targets that fall short of certainty by 1 / (n + 2), as in Platt's method, so that
        a few held-out texts, all of them right, do not make a model sure of everything."""
        doubt, count = 1 / (len(y) + 2), len(self.labels)
        return (1 - doubt) * as_mask(y, count) + doubt / count

    def logits(self, scores: np.ndarray) -> np.ndarray:
        is_unseen = scores == UNSEEN
        if self.mixing is None:
            logits = self.scale * scores
        else:
            logits = self.normalise(_floored(scores)) @ self.mixing[:-1] + self.mixing[-1]
        return np.where(is_unseen, UNSEEN, self.normalise(np.where(is_unseen, -np.inf, logits)))

    def decide(self, logits: np.ndarray) -> np.ndarray:
        """Return a (texts, labels) mask of the labels that are given."""
        return as_mask(self._shifted(logits).argmax(axis=1), len(self.labels))

    def confidence(self, logits: np.ndarray, given: np.ndarray) -> np.ndarray:
        """Return the probability that each text's whole answer is right."""
        return np.exp((logits * given).sum(axis=1))

    def is_far(self, truth: np.ndarray, given: np.ndarray) -> np.ndarray:
        """Mask the answers that differ from the truth by more than people would from each other."""
        return np.asarray((truth != given).any(axis=1))

    def direction(self, label: str) -> np.ndarray:
        """Return how far each of the model's scores speaks for a label, against the others."""
        contrast = (np.array(self.labels) == label) - 1 / len(self.labels)
        slopes = self.scale * contrast if self.mixing is None else self.mixing[:-1] @ contrast
        return np.asarray(slopes - slopes.mean())

    def fit(self, scores: np.ndarray, y: np.ndarray) -> Self:
        is_fair = self.is_fair(scores, y)
        fitted = self._calibrated(_floored(scores[is_fair]), y[is_fair]) if is_fair.any() else self
        return replace(fitted, offsets=fitted._offsets(fitted.logits(scores), y))

    def is_fair(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Mask the texts whose class the model had seen. Others say nothing of its confidence."""
        return np.asarray(scores[np.arange(len(y)), y] != UNSEEN)

    def _calibrated(self, scores: np.ndarray, y: np.ndarray) -> Self:
        most = _MOST_CELLS // scores.shape[1]
        scores, targets = scores[:most], self.targets(y[:most])
        losses = [self.loss(self.normalise(scale * scores), targets) for scale in _SCALES]
        return replace(self, scale=float(_SCALES[np.argmin(losses)]))

    def _offsets(self, logits: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        """Take away the share of the log prior that gives the best macro F1."""
        if not self.is_lopsided or not len(y):
            return None
        truth = as_mask(y, len(self.labels))

        def macro_f1(offsets: np.ndarray) -> float:
            given = replace(self, offsets=offsets).decide(logits)
            involved = given.sum(axis=0) + truth.sum(axis=0)
            return float(np.mean(2 * (given & truth).sum(axis=0) / involved.clip(1)))

        return max((-share * np.log1p(truth.sum(axis=0)) for share in _ADJUSTMENTS), key=macro_f1)

    def _shifted(self, logits: np.ndarray) -> np.ndarray:
        return logits if self.offsets is None else logits + self.offsets

    def among(self, labels: Sequence[str]) -> Self:
        """Return the decoder for a model with other labels. A new one is treated as the others
        are on average."""
        count, numbers = len(self.labels), {label: n for n, label in enumerate(self.labels)}
        kept = np.array([numbers.get(label, count) for label in labels])
        mixing = offsets = None
        if self.mixing is not None:
            mixing = np.pad(self.mixing[:-1], (0, 1))[np.ix_(kept, kept)]
            mixing[kept == count, kept == count] = self.mixing.diagonal().mean()
            mixing = np.vstack([mixing, np.append(self.mixing[-1], self.mixing[-1].mean())[kept]])
        if self.offsets is not None:
            offsets = np.append(self.offsets, self.offsets.mean())[kept]
        return replace(self, labels=labels, mixing=mixing, offsets=offsets)

    def arrays(self) -> dict[str, np.ndarray]:
        found = {"scale": np.array([self.scale]), "mixing": self.mixing, "offsets": self.offsets}
        return {name: array for name, array in found.items() if array is not None}


class Rating(OneClass):
    """Every score may speak for every rating (Kull et al. 2019), so that “nearly 5” counts for 4.
    The answer is the median, which has the least mean error."""

    kind = "rating"

    @property
    def values(self) -> np.ndarray:
        return np.array(list(map(rating_of, self.labels)), float)

    def decide(self, logits: np.ndarray) -> np.ndarray:
        order = np.argsort(self.values)
        below = np.exp(self.normalise(self._shifted(logits)))[:, order].cumsum(axis=1)
        return as_mask(order[(below >= 0.5).argmax(axis=1)], len(self.labels))

    def is_far(self, truth: np.ndarray, given: np.ndarray) -> np.ndarray:
        return np.asarray(abs(truth @ self.values - given @ self.values) > 1)

    def _calibrated(self, scores: np.ndarray, y: np.ndarray) -> Self:
        plain, count = super()._calibrated(scores, y), len(self.labels)
        start = np.eye(count + 1, count)
        x = np.column_stack([plain.scale * self.normalise(scores), np.ones(len(y))])
        targets = self.targets(y)

        def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
            change = flat.reshape(start.shape)
            logits = self.normalise(x @ (start + change))
            gradient = x.T @ (np.exp(logits) - targets) + 10 * _PULL * change
            return self.loss(logits, targets) + 5 * _PULL * float(flat @ flat), gradient.ravel()

        found = scipy.optimize.minimize(
            loss_and_gradient, 0 * start.ravel(), jac=True, method="L-BFGS-B"
        )
        mixing = start + found.x.reshape(start.shape)
        mixing[:-1] *= plain.scale
        return replace(plain, mixing=mixing)

    def _offsets(self, logits: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        """Favour the rare ratings just enough for each to be given now and then."""
        least = np.floor(_LEAST_USE * np.bincount(y, minlength=len(self.labels)))
        offsets = np.zeros(len(least))
        for _ in range(_MOST_NUDGES):
            offsets += _NUDGE * (replace(self, offsets=offsets).decide(logits).sum(axis=0) < least)
        return offsets


class SeveralLabels(OneClass):
    """The logits are each label's log odds, calibrated by Platt's method. A label is given above a
    threshold of its own: half of the best F1 that it can reach (Lipton et al. 2014)."""

    kind = "several"

    def normalise(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(expit(logits))

    def loss(self, logits: np.ndarray, targets: np.ndarray) -> float:
        return float((np.logaddexp(0, logits) - targets * logits).sum())

    def targets(self, y: np.ndarray) -> np.ndarray:
        positives = y.sum(axis=0)
        return np.where(y, 1 - 1 / (positives + 2), 1 / (len(y) - positives + 2))

    def decide(self, logits: np.ndarray) -> np.ndarray:
        return self._shifted(logits) > 0

    def confidence(self, logits: np.ndarray, given: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(log_expit(np.where(given, logits, -logits)).sum(axis=1)))

    def direction(self, label: str) -> np.ndarray:
        own = (np.array(self.labels) == label).astype(float)
        return own if self.mixing is None else self.mixing[:-1] @ own

    def is_fair(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.ones(len(y), bool)

    def _calibrated(self, scores: np.ndarray, y: np.ndarray) -> Self:
        """Fit a slope and a bias for each label. A rare one's slope is pulled to the others'."""
        mean, spread = scores.mean(axis=0), scores.std(axis=0) + 1e-6
        x, targets = (scores - mean) / spread, self.targets(y)

        def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
            slopes, biases = flat.reshape(2, -1)
            errors, apart = expit(logits := x * slopes + biases) - targets, slopes - slopes.mean()
            gradient = [(errors * x).sum(axis=0) + _PULL * apart, errors.sum(axis=0)]
            return self.loss(logits, targets) + _PULL * (apart @ apart) / 2, np.ravel(gradient)

        count, shares = len(self.labels), targets.mean(axis=0)
        start = np.append(np.ones(count), np.log(shares / (1 - shares)))
        bounds = [(0.05, np.inf)] * count + [(-np.inf, np.inf)] * count
        found = scipy.optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds)
        slopes, biases = found.x.reshape(2, -1)
        mixing = np.vstack([np.diag(slopes / spread), biases - slopes * mean / spread])
        return replace(self, mixing=mixing)

    def _offsets(self, logits: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        if not len(y):
            return None
        right = np.take_along_axis(y, np.argsort(-logits, axis=0), axis=0).cumsum(axis=0)
        f1 = 2 * right / (np.arange(1, len(y) + 1)[:, None] + y.sum(axis=0))
        thresholds = np.where(y.any(axis=0), f1.max(axis=0) / 2, 0.5).clip(0.02, 0.5)
        return np.asarray(np.log((1 - thresholds) / thresholds))


Decoder = OneClass
DECODERS = {decoder.kind: decoder for decoder in (OneClass, Rating, SeveralLabels)}


def restore_decoder(kind: str, labels: Sequence[str], arrays: Mapping[str, np.ndarray]) -> Decoder:
    scale = float(arrays["scale"][0])
    return DECODERS[kind](labels, False, scale, arrays.get("mixing"), arrays.get("offsets"))


def _floored(scores: np.ndarray) -> np.ndarray:
    """Give a label that was never seen its text's lowest score."""
    is_unseen = scores == UNSEEN
    return np.where(is_unseen, np.where(is_unseen, 0, scores).min(axis=1, keepdims=True), scores)
