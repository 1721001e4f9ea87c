"""What is done to vectors after training."""

import numpy as np

from core.errors import InputError
from core.model import Context

_FAR_TOO_LARGE = 1e3  # Trained vectors hold numbers of a few units.


def checked(vectors: np.ndarray, context: Context) -> np.ndarray:
    """Refuse vectors whose training diverged, and note if the seed will not repeat them."""
    if not (np.abs(vectors) < _FAR_TOO_LARGE).all():
        raise InputError("learning_rate", "training diverged", "Choose a lower rate.")
    if context.threads > 1 or context.device != "cpu":
        context.notes.append(
            "threads share the vectors without taking turns, so the same seed does not repeat "
            "exactly. For that, set threads=1 and device=cpu."
        )
    return vectors


def whitened(vectors: np.ndarray, power: float) -> np.ndarray:
    """Centre the vectors, and shrink each direction by its variance to a power (Artetxe et al.
    2018), since a shared mean and a few strong directions make all words look alike."""
    centred = vectors - vectors.mean(axis=0)
    if not power:
        return np.asarray(centred)
    variances, axes = np.linalg.eigh(centred.T.astype(np.float64) @ centred)
    # Weak directions are left alone, since they may be noise.
    scales = (variances / max(variances.mean() / 10, 1e-30)).clip(min=1) ** -power
    return np.asarray(centred @ (axes * scales @ axes.T).astype(np.float32))
