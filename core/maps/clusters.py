"""Finding the clusters on a map, and naming each from its own words."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from scipy import sparse

from core.data.collection.languages import FUNCTION_WORDS, guess_language
from core.maps.texts import content_terms
from core.maths.neighbours import unit

_MOST_CLUSTERS = 40  # More names than this would not fit on a map.
_MOST_FITTED = 5_000
_SMALLEST_CLUSTER, _LARGEST_SHARE = 6, 0.55
_WORDS_IN_A_NAME = 3
_READABLE = re.compile(r"\D[^']+$")  # Not a letter, a number or a contraction.


def find_clusters(positions: np.ndarray) -> np.ndarray:
    """Number each point's cluster, the largest first.

    HDBSCAN finds the dense cores among a sample, and every point joins the core nearest to it.
    Where its most stable clusters are too coarse to guide a reader, its finest ones are taken.
    """
    from sklearn.cluster import KMeans
    from sklearn.neighbors import KNeighborsClassifier

    sample = np.random.default_rng(0).permutation(positions)[:_MOST_FITTED]
    most = min(1.5 * len(positions) ** (1 / 3), _MOST_CLUSTERS)
    cores = _cores(sample, most, "eom")
    if cores.max() + 1 < most / 3 or np.bincount(cores + 1).max() > _LARGEST_SHARE * len(sample):
        cores = _cores(sample, most, "leaf")
    if cores.max() < 1:  # One even cloud is still easier to read in parts.
        count = min(int(most), len(np.unique(sample, axis=0)) // _SMALLEST_CLUSTER)
        cores = KMeans(max(count, 1), random_state=0).fit_predict(sample)
    clusters = KNeighborsClassifier(1).fit(sample[cores >= 0], cores[cores >= 0]).predict(positions)
    _, clusters, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[clusters]


def _cores(sample: np.ndarray, most: float, selection: str) -> np.ndarray:
    """Number each point's cluster, or give it -1. Their least size grows until they are few."""
    from sklearn.cluster import HDBSCAN

    size, cores = max(len(sample) // 120, _SMALLEST_CLUSTER), np.full(len(sample), -1)
    while 2 * size <= len(sample):
        method = HDBSCAN(size, min(size, 10) - 1, cluster_selection_method=selection, copy=True)
        if (cores := method.fit_predict(sample)).max() < most:
            break
        size += size // 4
    return cores


def name_after_terms(texts: Sequence[str], clusters: np.ndarray) -> list[str]:
    """Name each cluster after the terms that many of its texts have, and few of the others.

    A term scores p log(p / q), where p and q are the shares of the texts that have it, inside the
    cluster and in all. One long text therefore counts no more than a short one.
    """
    lexicon, counts = content_terms(texts)
    is_readable = np.array([bool(_READABLE.match(s)) for s in lexicon.spellings], bool)
    has_term = (counts > 0).astype(np.float32)
    # A lone cluster has no others to differ from, so its commonest terms name it.
    overall, names = has_term.sum(axis=0) / (len(texts) * (1 if clusters.any() else 2)), []
    for inside in _means(has_term, clusters).toarray():
        scores = is_readable * inside * np.log(0.01 + inside / overall)
        best = np.argsort(-scores, kind="stable")[:_WORDS_IN_A_NAME]
        names.append([lexicon.spellings[n] for n in best if scores[n] > 0])
    return _distinct(names)


def name_after_words(words: Sequence[str], units: np.ndarray, clusters: np.ndarray) -> list[str]:
    """Name each cluster of words after its most central ones, among its more frequent."""
    centred, names = units - units.mean(axis=0), []
    function_words = FUNCTION_WORDS.get(guess_language(words[:100]), frozenset())
    for number, centre in enumerate(_means(centred, clusters)):
        members = np.flatnonzero(clusters == number)
        frequent = members[: np.clip(len(members) // 5, 10, 300)]
        central = (words[n] for n in frequent[np.argsort(-unit(centred[frequent]) @ centre)])
        ranked = sorted(central, key=lambda word: word in function_words or not word[0].isalpha())
        names.append(list(islice(_unlike(ranked), _WORDS_IN_A_NAME)))
    return _distinct(names)


def _means(rows: np.ndarray | sparse.sparray, clusters: np.ndarray) -> sparse.csr_array:
    weights = 1 / np.bincount(clusters)[clusters].astype(np.float32)
    return sparse.csr_array((weights, (clusters, np.arange(len(clusters))))) @ rows


def _unlike(words: Iterable[str]) -> Iterable[str]:
    """Pass over a word that starts as an earlier one does, since it is likely a form of that."""
    firsts: dict[str, str] = {}
    for word in words:
        firsts.setdefault(word[:4].lower(), word)
    return firsts.values()


def _distinct(names: Iterable[list[str]]) -> list[str]:
    distinct: list[str] = []
    for number, words in enumerate(names, 1):
        name = ", ".join(words)
        distinct.append(name if name and name not in distinct else f"{name or 'cluster'} {number}")
    return distinct
