"""The rows that stand for a large file."""

import numpy as np

MOST_ROWS = 20_000


def some_rows(rows: int, most: int = MOST_ROWS) -> np.ndarray:
    """Return positions in order. They are random, since every nth row may share a class."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
