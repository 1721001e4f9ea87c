"""Telling what kind of labels a file has: classes, lopsided ones, ratings, or several to a text."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from core.data.collection.weighting import idf_of, tfidf
from core.data.columns import ColumnRole
from core.errors import InputError, Notices
from core.tasks.classify.decoders import Decoder, OneClass, Rating
from core.tasks.classify.label_sets import rating_of

RATING = ColumnRole(
    words="""rating* star* score* grade* satisfaction severity priority urgency nps csat bewertung
    sterne note étoiles estrellas puntuación valutazione voto beoordeling"""
)
_LOPSIDED = 3  # Times the size of the middling class.
_FEWEST_RATINGS, _MOST_RATINGS = 3, 11
_FEWEST_TO_TEST = 5  # With fewer classes, a chance order would pass too often.
_ORDERLY = 0.8


def one_label_decoder(
    column: str,
    sizes: Counter[str],
    labels: list[str],
    ordered: str,
    distances: Callable[[], np.ndarray],
    notices: Notices,
) -> Decoder:
    """Choose between ratings and classes. `distances` gives those between the labels' texts."""
    values = list(map(rating_of, labels))
    are_numbers = None not in values and len(set(values)) == len(values)
    if ordered == "yes" and not are_numbers:
        cause = "its labels are not all different whole numbers"
        raise InputError(column, cause, "Rename them 1, 2, 3 and so on, or set ordered=no.")
    is_scale = are_numbers and _FEWEST_RATINGS <= len(values) <= _MOST_RATINGS
    if ordered == "yes" or (
        ordered == "auto" and is_scale and _seem_ordered(column, labels, distances)
    ):
        notices.notes.append("The labels are ratings, so a near miss counts as near.")
        return Rating(labels)
    largest, *others = sorted(sizes.values(), reverse=True)
    if is_lopsided := bool(largest >= _LOPSIDED * np.median(others)):
        notices.notes.append(
            "The classes are lopsided, so models are ranked by macro F1, in which a rare class "
            "counts as much as a common one."
        )
    return OneClass(labels, is_lopsided)


def _seem_ordered(column: str, labels: list[str], distances: Callable[[], np.ndarray]) -> bool:
    """Numbers may only be codes. They are a scale if its name says so, or if the texts of two
    numbers are more alike the nearer those are."""
    if RATING.fits(column) or any(RATING.fits(label) or "★" in label for label in labels):
        return True
    if len(labels) < _FEWEST_TO_TEST:
        return False
    values, pairs = Rating(labels).values, np.triu_indices(len(labels), 1)
    gaps = pd.DataFrame(
        {"values": abs(values[:, None] - values)[pairs], "texts": distances()[pairs]}
    )
    return gaps.corr("spearman").to_numpy()[0, 1] >= _ORDERLY


def class_distances(words: Sequence[np.ndarray], y: np.ndarray, count: int) -> np.ndarray:
    """Return the (labels, labels) squared distances between the classes' mean TF-IDF vectors.

    Each is a product of two halves' differences, so a small class's noise does not set it apart.
    """
    _, columns = np.unique(np.concatenate(words), return_inverse=True)
    rows = np.repeat(np.arange(len(words)), list(map(len, words)))
    counts = sparse.csr_array(
        (np.ones(len(rows)), (rows, columns)), (len(words), columns.max(initial=0) + 1)
    )
    x, halves = tfidf(counts, idf_of(counts)), []
    for half in (slice(0, None, 2), slice(1, None, 2)):
        members = y[half] == np.arange(count)[:, None]
        halves.append((members / members.sum(axis=1, keepdims=True).clip(1)) @ x[half])
    products = halves[0] @ halves[1].T
    return np.asarray(products.diagonal()[:, None] + products.diagonal() - products - products.T)
