"""Vectors flattened into two or three dimensions."""

from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np

from core.maths.neighbours import nearest, unit
from core.model import Context, Step

MOST_POINTS = 3000
_FEWEST_FOR_TSNE = 10
_EXAGGERATED_STEPS, _STEPS, _STEPS_A_REPORT = 250, 350, 50


@dataclass(frozen=True)
class Pca:
    """This is PCA. It is not scikit-learn's, which pages would take seconds to import."""

    centre: np.ndarray  # (features,)
    axes: np.ndarray  # (features, dimensions)
    variance_kept: float

    @classmethod
    def fit(cls, vectors: np.ndarray, dimensions: int) -> Self:
        centre = vectors.mean(axis=0)
        centred = (vectors - centre).astype(np.float64)
        variances, directions = np.linalg.eigh(centred.T @ centred)  # Smallest first.
        strongest = directions[:, ::-1][:, :dimensions]
        axes = np.pad(strongest, [(0, 0), (0, dimensions - strongest.shape[1])])
        kept = variances[-dimensions:].sum() / variances.sum() if variances.sum() > 1e-12 else 1
        return cls(centre, axes, float(kept))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return np.asarray((vectors - self.centre) @ self.axes, dtype=np.float32)


def tsne(vectors: np.ndarray, dimensions: int, context: Context) -> np.ndarray:
    units = unit(vectors)
    start = Pca.fit(units, dimensions)(units)
    if len(np.unique(units, axis=0)) < _FEWEST_FOR_TSNE:
        return start  # So few points have no neighbourhoods to preserve.

    from openTSNE import TSNE

    steps = count(_STEPS_A_REPORT, _STEPS_A_REPORT)
    jitter = np.random.default_rng(context.seed).normal(0, 1e-6, start.shape)
    method = TSNE(
        n_components=dimensions,
        perplexity=min(30, (len(units) - 1) / 3),
        initialization=1e-4 * start / start[:, 0].std() + jitter,
        neighbors="exact",
        negative_gradient_method="bh",
        early_exaggeration_iter=_EXAGGERATED_STEPS,
        n_iter=_STEPS,
        callbacks=lambda *_: context.report(Step(next(steps) / (_EXAGGERATED_STEPS + _STEPS))),
        callbacks_every_iters=_STEPS_A_REPORT,
        n_jobs=context.threads,
        random_state=context.seed,
    )
    return np.asarray(method.fit(units), dtype=np.float32)


def place_among(vectors: np.ndarray, mapped: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Put each new point at the median of its mapped neighbours, as t-SNE has no formula for it."""
    units = unit(mapped)
    rows = [[row for row, _ in nearest(units, vector, 3)] for vector in vectors]
    places = [np.median(positions[neighbours], axis=0) for neighbours in rows]
    return np.array(places, np.float32).reshape(len(vectors), positions.shape[1])


def points_to_label(positions: np.ndarray) -> list[int]:
    """Choose the points to label: the first near the middle of each cell of a grid."""
    if len(positions) <= 40:
        return list(range(len(positions)))
    cells = np.array((12, 22) if positions.shape[1] == 2 else (4, 4, 5))
    scaled = (positions - positions.min(axis=0)) / (np.ptp(positions, axis=0) + 1e-9) * cells
    is_central = (np.abs(scaled % 1 - 0.5) < 0.25).all(axis=1)
    _, firsts = np.unique(scaled[is_central].astype(int), axis=0, return_index=True)
    return list(np.flatnonzero(is_central)[firsts])


def labels_for_narrow_screen(positions: np.ndarray) -> np.ndarray:
    """Mark the labels to keep, earlier ones first, where only four fit side by side."""
    scaled = positions[:, :2] / (np.ptp(positions[:, :2], axis=0) + 1e-9) * (4, 28)
    is_kept = np.zeros(len(positions), bool)
    for row, place in enumerate(scaled):
        is_kept[row] = not (np.abs(scaled[is_kept] - place) < 1).all(axis=1).any()
    return is_kept
