"""Principal component analysis."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_ROWS_AT_ONCE = 1_000


@dataclass(frozen=True)
class Pca:
    """This is PCA. It is not scikit-learn's, which pages would take seconds to import."""

    centre: np.ndarray  # (features,)
    axes: np.ndarray  # (features, dimensions)
    variance_kept: float

    @classmethod
    def fit(cls, vectors: np.ndarray, dimensions: int) -> Self:
        centre = vectors.mean(axis=0)
        blocks = np.array_split(vectors, len(vectors) // _ROWS_AT_ONCE + 1)
        centred = ((block - centre).astype(np.float64) for block in blocks)
        variances, directions = np.linalg.eigh(sum(x.T @ x for x in centred))  # Smallest first.
        strongest = directions[:, ::-1][:, :dimensions]
        axes = np.pad(strongest, [(0, 0), (0, dimensions - strongest.shape[1])])
        kept = variances[-dimensions:].sum() / variances.sum() if variances.sum() > 1e-12 else 1
        return cls(centre, axes, float(kept))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return np.asarray((vectors - self.centre) @ self.axes, dtype=np.float32)
