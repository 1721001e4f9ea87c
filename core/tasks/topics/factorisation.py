"""A quick factorisation, which suggests the number of topics and gives the models their start."""

import warnings

import numpy as np
import pandas as pd
from scipy import sparse

from core.data.collection.weighting import idf_of, tfidf
from core.tasks.topics.metrics import TOP_WORDS, coherence, diversity, top_terms

COUNTS_TRIED = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 30, 40)
_MOST_PASSAGES = 10_000
_PASSAGES_FOR_A_TOPIC, _TERMS_FOR_A_TOPIC = 15, 8
_NEARLY = 0.1  # Of the best score.


def factorise(counts: sparse.csr_array, topics: int, seed: int) -> np.ndarray:
    """Return (topics, terms) non-negative factors of TF-IDF (Lee and Seung 1999)."""
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning

    rows = np.random.default_rng(seed).permutation(counts.shape[0])[:_MOST_PASSAGES]
    method = NMF(topics, init="nndsvda", max_iter=60, tol=1e-3, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return np.asarray(method.fit(tfidf(counts[np.sort(rows)], idf_of(counts))).components_)


def score_topic_counts(counts: sparse.csr_array, seed: int) -> pd.DataFrame:
    """Score each plausible number of topics. Coherence is the median topic's,
    since one topic of boilerplate would outweigh several real ones."""
    most = max(
        min(counts.shape[0] // _PASSAGES_FOR_A_TOPIC, counts.shape[1] // _TERMS_FOR_A_TOPIC), 2
    )
    rows = []
    for topics in (count for count in COUNTS_TRIED if count <= most):
        top = _top(factorise(counts, topics, seed))
        rows.append((topics, np.median(coherence(top, counts)), diversity(top)))
    return pd.DataFrame(rows, columns=["topics", "coherence", "diversity"])


def against_chance(counts: sparse.csr_array, topics: int, seed: int) -> pd.DataFrame:
    """Give the factorisation's coherence, and the same with the terms dealt out at random among
    the passages. A few short texts yield coherent-looking topics even then."""
    rng = np.random.default_rng(seed)
    real = counts[np.sort(rng.permutation(counts.shape[0])[:_MOST_PASSAGES])].tocoo()
    rows, terms = (np.repeat(axis, real.data.astype(int)) for axis in real.coords)
    cells = np.ones(len(rows), np.float32), (rows, rng.permutation(terms))
    samples = {"real": real.tocsr(), "shuffled": sparse.csr_array(cells, real.shape)}
    scores = {
        name: coherence(_top(factorise(sample, topics, seed)), sample).mean()
        for name, sample in samples.items()
    }
    return pd.DataFrame([scores])


def _top(factors: np.ndarray) -> np.ndarray:
    topics, terms = factors.shape
    return top_terms(factors, int(np.clip(terms // topics, 2, TOP_WORDS)))


def suggested(scores: pd.DataFrame) -> int:
    """Start at the number of topics that scores best, and go up while more do nearly as well.
    Clusters are scored by their silhouette, and factors by coherence × diversity."""
    if "silhouette" in scores:
        quality = scores["silhouette"]
    else:
        coherent = scores["coherence"]
        quality = coherent.where(coherent < 0, coherent * scores["diversity"])
    is_near = quality >= quality.max() - _NEARLY * abs(quality.max())
    onwards = is_near.iloc[quality.argmax() :].cummin()
    return int(scores["topics"][onwards.index[onwards][-1]])
