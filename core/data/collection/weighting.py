"""TF-IDF, and the directions that latent semantic analysis finds in it."""

import numpy as np
from scipy import sparse


def texts_with_each_term(counts: sparse.sparray) -> np.ndarray:
    return np.asarray(counts.count_nonzero(axis=0))


def idf_of(counts: sparse.sparray) -> np.ndarray:
    """Return Lucene's IDF, which is above zero even for a term that is in every text."""
    df = texts_with_each_term(counts)
    return np.asarray(np.log1p((counts.shape[0] - df + 0.5) / (df + 0.5)), np.float32)


def tfidf(counts: sparse.sparray, idf: np.ndarray) -> sparse.csr_array:
    """Return rows of log(1 + count) × idf, each scaled to length one."""
    weights = sparse.csr_array(counts.log1p() * idf)
    lengths = np.sqrt(weights.power(2).sum(axis=1))
    return sparse.csr_array(weights * (1 / np.maximum(lengths, 1e-12))[:, None], dtype=np.float32)


def latent_axes(weights: sparse.sparray, count: int, seed: int, iterations: int = 7) -> np.ndarray:
    """Return the first right singular vectors as columns, each signed to skew positive."""
    from sklearn.utils.extmath import randomized_svd

    count = min(count, *weights.shape)
    _, _, axes = randomized_svd(weights, count, n_iter=iterations, random_state=seed)
    return np.asarray((axes * np.copysign(1, (axes**3).sum(axis=1))[:, None]).T, np.float32)
