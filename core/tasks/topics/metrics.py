"""How well topics' top words hang together (Lau et al. 2014), how little they repeat, and how
evenly and how cleanly the topics part the passages."""

import numpy as np
from scipy import sparse
from scipy.special import entr

TOP_WORDS = 10
_MOST_COMPARED = 3_000  # Every pair of these is measured.


def top_terms(weights: np.ndarray, count: int = TOP_WORDS) -> np.ndarray:
    """Return each topic's `count` heaviest terms, from (topics, terms) weights."""
    return np.argsort(-weights, axis=1, kind="stable")[:, :count]


def coherence(top: np.ndarray, counts: sparse.csr_array) -> np.ndarray:
    """Return a topic's NPMI: the mean over its pairs of log(p(a,b) / p(a)p(b)) / −log p(a,b)."""
    has, scores = (counts > 0).astype(np.float64).tocsc(), []
    for terms in top:
        joint = (has[:, terms].T @ has[:, terms]).toarray() / counts.shape[0]
        alone, pairs = joint.diagonal(), np.triu_indices(len(terms), 1)
        p, by_chance = joint[pairs], np.outer(alone, alone)[pairs]
        # In short texts most pairs never meet, which says little unless chance would have had them.
        p = np.where(p > 0, p, np.minimum(by_chance, 0.5 / counts.shape[0]))
        with np.errstate(divide="ignore", invalid="ignore"):
            npmi = np.log(p / by_chance) / -np.log(p)
        scores.append(np.where(p == 1, 0, npmi).mean())
    return np.array(scores)


def diversity(top: np.ndarray) -> float:
    _, times = np.unique(top, return_counts=True)
    return float((times == 1).sum() / top.size)


def topic_sizes(shares: np.ndarray) -> np.ndarray:
    """Count the passages in which each topic is the largest, from (passages, topics)."""
    return np.bincount(shares[shares.any(axis=1)].argmax(axis=1), minlength=shares.shape[1])


def spread(sizes: np.ndarray) -> float:
    """Scale the effective number of topics, exp(entropy), from 0 for one to 1 for all of them."""
    return float(np.expm1(entr(sizes / max(sizes.sum(), 1)).sum()) / (len(sizes) - 1))


def largest_topics(shares: np.ndarray) -> np.ndarray:
    """Number each passage's largest topic, or give it -1 if it has none."""
    return np.where(shares.any(axis=1), shares.argmax(axis=1), -1)


def sample_of(count: int, seed: int, most: int = _MOST_COMPARED) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def silhouette(vectors: np.ndarray, topics: np.ndarray) -> float:
    """Return the mean silhouette by cosine (Rousseeuw 1987). A passage of topic -1 counts as zero,
    so that a model gains little by leaving out the hard ones."""
    from sklearn.metrics import silhouette_samples

    has_topic = topics >= 0
    if not 1 < len(np.unique(topics[has_topic])) < has_topic.sum():
        return 0.0
    scores = silhouette_samples(vectors[has_topic], topics[has_topic], metric="cosine")
    return float(scores.sum() / len(topics))
