"""The lengths and dot products of sparse matrices' rows."""

import numpy as np
from scipy import sparse

from core.compute.parallel import in_threads

_PAIRS_AT_ONCE = 4_000


def unit_rows(rows: sparse.csr_array) -> sparse.csr_array:
    rows.eliminate_zeros()
    norms = np.sqrt(rows.power(2).sum(axis=1))
    rows.data /= np.repeat(norms, np.diff(rows.indptr))
    return rows


def row_products(left: sparse.csr_array, right: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
    """Return the dot product of each pair of rows."""

    def of_block(block: np.ndarray) -> np.ndarray:
        return np.asarray(left[block[:, 0]].multiply(right[block[:, 1]]).sum(axis=1))

    blocks = np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
    return np.concatenate(list(in_threads(of_block, blocks))).astype(float)
