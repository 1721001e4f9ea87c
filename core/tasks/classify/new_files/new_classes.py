"""Grouping the texts that fit no class, since those that are alike may be a new one."""

from collections.abc import Callable, Sequence

import numpy as np

from core.data.collection.weighting import idf_of, tfidf
from core.maps.clusters import name_after_terms
from core.maps.texts import content_terms

_FEWEST, _MOST_TEXTS = 4, 3_000
_BY_WORDS, _WITH_VECTORS = 0.12, 0.18  # The least mean cosine within a group.


def possible_classes(
    texts: Sequence[str], embed: Callable[[Sequence[str]], np.ndarray] | None
) -> list[str]:
    """Name each text's group after its own words, or give it "" if it is in none.

    Texts are compared by their words, and by centred unit vectors if `embed` gives those.
    """
    if len(some := texts[:_MOST_TEXTS]) < _FEWEST:
        return [""] * len(texts)
    from sklearn.cluster import AgglomerativeClustering

    counts = content_terms(some)[1]
    weights = tfidf(counts, idf_of(counts))
    cosines = (weights @ weights.T).toarray()
    if embed:
        units = embed(some)
        cosines = np.maximum(cosines, (cosines + units @ units.T) / 2)
    least = _WITH_VECTORS if embed else _BY_WORDS
    method = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - least
    )
    clusters = method.fit_predict((1 - cosines).clip(0))
    is_grouped = np.bincount(clusters)[clusters] >= _FEWEST
    _, numbers = np.unique(np.where(is_grouped, clusters, -1), return_inverse=True)
    names = np.array(name_after_terms(some, numbers), object)[numbers]
    return [*np.where(is_grouped, names, ""), *[""] * (len(texts) - len(some))]
