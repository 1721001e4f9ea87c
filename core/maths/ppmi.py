"""Positive pointwise mutual information, with smoothed contexts (Levy et al. 2015)."""

import numpy as np
from scipy import sparse


def ppmi(counts: sparse.sparray, smoothing: float = 0.75) -> sparse.csr_array:
    """Return max(0, ln p(context | word) / p(context)) for (words, contexts) counts."""
    table = sparse.csr_array(counts, copy=True)
    of_context = table.sum(axis=0) ** smoothing
    of_context /= max(of_context.sum(), 1e-9)
    chance = np.repeat(table.sum(axis=1), np.diff(table.indptr)) * of_context[table.indices]
    table.data = np.log(table.data / chance).clip(min=0)
    table.eliminate_zeros()
    return table
