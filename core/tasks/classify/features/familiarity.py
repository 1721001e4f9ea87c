"""How like the training texts a new text is, by its nearest ones (Sun et al. 2022)."""

from collections.abc import Mapping

import numpy as np

from core.maths.neighbours import unit
from core.maths.pca import Pca

_DIMENSIONS, _NEIGHBOURS, _MOST_KEPT = 128, 3, 20_000
_SHRINKAGE = 0.3  # Of the mean variance.
_TEXTS_AT_ONCE = 1_000


def familiarity_arrays(x: np.ndarray, has_label: np.ndarray) -> dict[str, np.ndarray]:
    """Return the training texts' vectors, in a space where the ways that texts vary within a class,
    such as their wording, count for little. `has_label` is a (texts, labels) mask."""
    x, design = x[:_MOST_KEPT], has_label[:_MOST_KEPT].astype(np.float32)
    mean, deviation = x.mean(axis=0), x.std(axis=0) + 1e-6
    z = (x - mean) / deviation
    within = z - design @ np.linalg.pinv(design.T @ design, hermitian=True) @ (design.T @ z)
    variances, axes = np.linalg.eigh(within.T @ within / len(z))
    whitening = axes / np.sqrt(variances.clip(0) + _SHRINKAGE * variances.mean() + 1e-6)
    axes = whitening @ Pca.fit(z @ whitening, _DIMENSIONS).axes
    projection = (axes / deviation[:, None]).astype(np.float32)
    return {
        "centre": mean,
        "projection": projection,
        "familiar": unit((x - mean) @ projection).astype(np.float16),
    }


def by_subject(x: np.ndarray, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return unit vectors in that space."""
    return unit((x - arrays["centre"]) @ arrays["projection"])


def familiarity(x: np.ndarray, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return each vector's mean cosine with its nearest few training texts."""
    known = arrays["familiar"].astype(np.float32)
    units, count = by_subject(x, arrays), min(_NEIGHBOURS, len(known))
    blocks = np.array_split(units, len(units) // _TEXTS_AT_ONCE + 1)
    return np.concatenate(
        [np.partition(b @ known.T, -count)[:, -count:].mean(axis=1) for b in blocks]
    )
