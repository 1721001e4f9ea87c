"""Placing a text among the training texts that are nearest to it in meaning."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from core.maths.neighbours import unit
from core.tasks.topics.meaning import centred

_OWN_WEIGHT = 0.25


class Placed(NamedTuple):
    vectors: np.ndarray  # (texts, width): their own, centred
    positions: np.ndarray  # The same, moved towards their neighbours.
    familiarity: np.ndarray  # The mean cosine to three near landmarks, before centring.


@dataclass
class Landmarks:
    """Landmarks are distinct training texts. They place old and new texts in the same way."""

    vectors: np.ndarray  # (landmarks, width), as the encoder gave them
    neighbours: np.ndarray  # (landmarks, neighbours), each starting with the landmark itself

    @classmethod
    def among(cls, vectors: np.ndarray, neighbours: int | None) -> Self:
        # They are stored at half precision, and must answer alike before and after that.
        rounded = vectors.astype(np.float16).astype(np.float32)
        units = centred(rounded, rounded.mean(axis=0))
        count = neighbours or int(np.clip(np.sqrt(len(units)) / 4, 2, 15)) + 1
        return cls(rounded, _nearest(units, units, min(count, len(units))))

    @cached_property
    def _mean(self) -> np.ndarray:
        return np.asarray(self.vectors.mean(axis=0))

    @cached_property
    def _centred(self) -> np.ndarray:
        return centred(self.vectors, self._mean)

    @cached_property
    def _smoothed(self) -> np.ndarray:
        return unit(_means(self._centred, self.neighbours))

    def place(self, vectors: np.ndarray) -> Placed:
        """Move each text most of the way to the mean of its neighbours' neighbours."""
        own = centred(vectors, self._mean)
        nearest = _nearest(own, self._centred, self.neighbours.shape[1])
        positions = _OWN_WEIGHT * own + (1 - _OWN_WEIGHT) * _means(self._smoothed, nearest)
        # The very nearest may be the text itself, so it never counts.
        familiarity = (vectors * _means(self.vectors, nearest[:, 1:4])).sum(axis=1)
        return Placed(own, unit(positions), familiarity)


def _nearest(units: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    """Return the (units, count) numbers of the nearest rows, in order."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=count).fit(among)
    return np.asarray(search.kneighbors(units, return_distance=False), np.int32)


def _means(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.asarray(sum(vectors[column] for column in rows.T) / rows.shape[1])
