"""Nearest neighbours by cosine."""

from collections.abc import Collection

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale vectors to length one along the last axis. Zero stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def nearest(
    units: np.ndarray, query: np.ndarray, count: int, excluded: Collection[int] = ()
) -> list[tuple[int, float]]:
    """Return the rows of `units` that point most nearly as `query` does, with their cosines."""
    cosines = units @ unit(query)
    wanted = min(count + len(excluded), len(cosines))
    top = np.sort(np.argpartition(-cosines, wanted - 1)[:wanted])
    ranked = top[np.argsort(-cosines[top], kind="stable")].tolist()
    return [(row, float(cosines[row])) for row in ranked if row not in excluded][:count]
