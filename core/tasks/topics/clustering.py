"""Parting unit vectors into clusters of any sizes, and scoring each plausible number of them."""

import warnings

import numpy as np
import pandas as pd

from core.maths.neighbours import unit
from core.tasks.topics.factorisation import COUNTS_TRIED
from core.tasks.topics.metrics import sample_of, silhouette

_TEXTS_FOR_A_TOPIC = 15


class Clustering:
    """Clusters are sought among the texts' `positions`, and judged by their own `vectors`."""

    def __init__(self, vectors: np.ndarray, positions: np.ndarray, seed: int) -> None:
        from scipy.cluster.hierarchy import linkage

        sample = sample_of(len(vectors), seed)
        self._all, self._seed = positions, seed
        self._vectors, self._positions = vectors[sample], positions[sample]
        # Between unit vectors, the squared distance is twice the cosine distance.
        self._tree = linkage(self._positions, "average", metric="sqeuclidean")

    def centres(self, count: int) -> np.ndarray:
        """Return the unit centres of at most `count` clusters of all the texts."""
        return self._best(count, self._all, starts=8)[1]

    def score_counts(self) -> pd.DataFrame:
        most = max(len(self._all) // _TEXTS_FOR_A_TOPIC, 2)
        counts = (count for count in COUNTS_TRIED if count <= most)
        rows = [(count, self._best(count, self._positions, starts=2)[0]) for count in counts]
        return pd.DataFrame(rows, columns=["topics", "silhouette"])

    def _best(self, count: int, points: np.ndarray, starts: int) -> tuple[float, np.ndarray]:
        """Run k-means from two kinds of start, and keep the centres with the higher silhouette.

        From random starts it tends to equal sizes, and so splits a large subject before it finds
        a small one. Average linkage pays no heed to size.
        """
        from scipy.cluster.hierarchy import fcluster
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning

        branches = fcluster(self._tree, count, "maxclust")
        linked = pd.DataFrame(self._positions).groupby(branches).mean().to_numpy()
        methods = [KMeans(count, n_init=starts, random_state=self._seed)]
        methods += [KMeans(count, init=linked)] if len(linked) == count else []
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found = [unit(method.fit(points).cluster_centers_) for method in methods]
        scores = [silhouette(self._vectors, (self._positions @ c.T).argmax(axis=1)) for c in found]
        return max(scores), found[int(np.argmax(scores))]
