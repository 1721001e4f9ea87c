"""How like the training texts a new text is, by its nearest ones (Sun et al. 2022).

Nearness is measured in one of two ways. By `subject`, the ways in which texts vary within a class,
such as their wording, count for little; that takes many classes to learn. By `everything`, it is
the distance between the standardised vectors.
"""

from collections.abc import Mapping

import numpy as np

from core.maths.neighbours import unit

_DIMENSIONS, _NEIGHBOURS = 128, 3
_MOST_KEPT, _MOST_KEPT_WHOLE = 20_000, 3_000
_SHRINKAGE = 0.3  # Of the mean variance.
_TEXTS_AT_ONCE = 1_000


def familiarity_arrays(x: np.ndarray, has_label: np.ndarray, by: str) -> dict[str, np.ndarray]:
    """Return what is kept of the training texts' vectors. `has_label` is a (texts, labels) mask."""
    from scipy.linalg import eigh

    x, design = x[:_MOST_KEPT], has_label[:_MOST_KEPT].astype(np.float32)
    mean, deviation = x.mean(axis=0), x.std(axis=0) + 1e-6
    z = x - mean
    z /= deviation
    counts = design.T @ design
    means = np.linalg.pinv(counts, hermitian=True) @ (design.T @ z)  # (labels, width)
    errors = design @ means
    errors -= z
    within, between = errors.T @ errors / len(z), means.T @ counts @ means / len(z)
    del errors
    variances, axes = eigh(within, driver="evd")  # NumPy's would work in 64 bits.
    whitening = axes / np.sqrt(variances.clip(0) + _SHRINKAGE * variances.mean() + 1e-6)
    whitened = whitening.T @ (within + between) @ whitening
    axes = whitening @ eigh(whitened, driver="evd")[1][:, ::-1][:, :_DIMENSIONS]
    arrays = {"centre": mean, "projection": (axes / deviation[:, None]).astype(np.float32)}
    if by == "subject":
        return arrays | {"familiar": by_subject(x, arrays).astype(np.float16)}
    return arrays | {"familiar": z[:_MOST_KEPT_WHOLE].astype(np.float16), "deviation": deviation}


def by_subject(x: np.ndarray, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return unit vectors that are near if their texts have one subject."""
    return unit((x - arrays["centre"]) @ arrays["projection"])


def familiarity(x: np.ndarray, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return each vector's mean likeness to its nearest few training texts, which is at most 1."""
    known = arrays["familiar"].astype(np.float32)
    count, found = min(_NEIGHBOURS, len(known)), []
    for block in np.array_split(x, len(x) // _TEXTS_AT_ONCE + 1):
        if "deviation" in arrays:
            z = (block - arrays["centre"]) / arrays["deviation"]
            squares = (z**2).sum(axis=1)[:, None] + (known**2).sum(axis=1) - 2 * z @ known.T
            likeness = 1 - np.sqrt(squares.clip(0) / z.shape[1])
        else:
            likeness = by_subject(block, arrays) @ known.T
        found.append(np.partition(likeness, -count)[:, -count:].mean(axis=1))
    return np.concatenate(found)
