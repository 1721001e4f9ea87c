"""Fitting a decoder, and a blend's weights, to held-out texts without flattering their scores."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from core.data.splits import assign_folds
from core.tasks.classify.data import Examples
from core.tasks.classify.decoders import Decoder

_FOLDS = 5
_MOST_CELLS = 500_000  # Texts × labels. A few weights need no more.
_WORTH_JOINING = 0.002  # The share of the loss that a further member must remove.


class Decoded(NamedTuple):
    decoder: Decoder
    logits: np.ndarray  # (texts, labels), calibrated
    given: np.ndarray  # (texts, labels), a mask

    @classmethod
    def by(cls, decoder: Decoder, scores: np.ndarray) -> "Decoded":
        return cls(decoder, logits := decoder.logits(scores), decoder.decide(logits))


def parts_of(held: Examples) -> list[np.ndarray]:
    """Deal the texts into folds, and return a mask for each."""
    fold = assign_folds(held.groups.tolist(), held.strata.tolist(), _FOLDS)
    return [fold == number for number in np.unique(fold)]


def cross_fit(decoder: Decoder, scores: np.ndarray, held: Examples) -> Decoded:
    """Fit a decoder to all the texts, but answer for each by one that was fitted without it."""
    whole = Decoded.by(decoder.fit(scores, held.y), scores)
    for is_out in () if decoder.is_plain else parts_of(held):
        part = Decoded.by(decoder.fit(scores[~is_out], held.y[~is_out]), scores[is_out])
        whole.logits[is_out], whole.given[is_out] = part.logits, part.given
    return whole


def fit_weights(decoder: Decoder, logits: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Return a weight for each model of the (models, texts, labels) `logits`, and the loss."""
    targets = decoder.targets(y)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        blended = decoder.normalise(np.tensordot(weights, logits, axes=1))
        gradient = np.tensordot(logits, decoder.probabilities(blended) - targets, axes=2)
        return decoder.loss(blended, targets) / len(y), gradient / len(y)

    start = np.full(len(logits), 1 / len(logits))
    found = minimize(loss_and_gradient, start, jac=True, bounds=[(0, 3)] * len(logits))
    return found.x, float(found.fun)


def choose_members(decoder: Decoder, logits: np.ndarray, y: np.ndarray, most: int) -> np.ndarray:
    """Return each model's weight. Up to `most` join, the one that helps most first."""
    if not len(y):
        return (np.arange(len(logits)) >= len(logits) - most) / min(most, len(logits))
    rows = _MOST_CELLS // logits.shape[2]
    logits, y = logits[:, :rows], y[:rows]
    members: list[int] = []
    weights, loss = np.zeros(len(logits)), np.inf
    while len(members) < min(most, len(logits)):
        others = (n for n in range(len(logits)) if n not in members)
        fits = {n: fit_weights(decoder, logits[[*members, n]], y) for n in others}
        best = min(fits, key=lambda n: fits[n][1])
        if fits[best][1] > (1 - _WORTH_JOINING) * loss:
            break
        members.append(best)
        weights[members], loss = np.maximum(fits[best][0], 1e-3), fits[best][1]
    return weights
