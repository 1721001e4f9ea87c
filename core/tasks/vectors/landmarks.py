"""Words by which to find one's way in a model: examples to start from, and names of clusters."""

from collections.abc import Sequence

import numpy as np

from core.maths.neighbours import unit
from core.tasks.vectors.model import WordVectorModel

_KMEANS_ROUNDS = 25


def example_words(model: WordVectorModel, count: int) -> list[str]:
    """Pick unrelated, frequent content words, those with the closest neighbours first."""
    words, units = model.vocabulary.words[:1500], model.units
    rows = [n for n, w in enumerate(words) if (w.isalpha() and len(w) > 3) or len(words) < 60]
    rows = rows[len(rows) // 20 :][:300] or list(range(len(words)))
    cosines = np.sort(units[rows] @ units[: len(words)].T, axis=1)
    chosen: list[int] = []
    for place in np.argsort(-cosines[:, -8:].mean(axis=1)):
        if len(chosen) < count and (units[chosen] @ units[rows[place]] < 0.45).all():
            chosen.append(rows[place])
    return [words[row] for row in chosen]


def named_clusters(words: Sequence[str], units: np.ndarray, count: int) -> list[str]:
    """Name each word's cluster, found by spherical k-means, after its three most central words."""
    centres = units[np.random.default_rng(0).permutation(len(units))[:count]]
    for _ in range(_KMEANS_ROUNDS):
        cluster = (units @ centres.T).argmax(axis=1)
        centres = unit(np.eye(len(centres), dtype=np.float32)[cluster].T @ units)
    cosines = np.where(cluster == np.arange(len(centres))[:, None], centres @ units.T, -2)
    names = [", ".join(words[n] for n in np.argsort(-row)[:3] if row[n] > -2) for row in cosines]
    return [names[number] for number in cluster]
