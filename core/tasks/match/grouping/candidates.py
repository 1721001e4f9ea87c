"""The pairs of offers whose groups are worth comparing."""

import numpy as np

from core.maths.sparse_rows import unit_rows
from core.tasks.match.features.blocking import nearest
from core.tasks.match.features.ngrams import hashed_ngrams
from core.tasks.match.grouping.agglomerative import membership
from core.tasks.match.grouping.statistics import vectors
from core.tasks.match.grouping.terms import Role, Terms
from core.tasks.match.records.offers import Offers
from core.tasks.match.records.tables import pair_keys

_BY_SPELLING = 5  # Further candidates for each offer with a code.
_POSTINGS = 3_000  # Read for one offer at most. A term is far rarer than a run of letters.


def candidates(terms: Terms, offers: Offers, weight: np.ndarray, count: int) -> np.ndarray:
    """Pair each offer with its nearest by terms and by its codes' letters, with its siblings, and
    with those that have its barcode."""
    found = [between_groups(terms, weight, np.arange(len(offers)), count), siblings(offers)]
    is_code = terms.roles == Role.CODE
    codes = [name for name, code in zip(terms.names, is_code, strict=True) if code]
    spelt = terms.stated[:, np.flatnonzero(is_code)] @ hashed_ngrams(codes, [True] * len(codes))
    spelt.data = np.log1p(len(offers) / np.bincount(spelt.indices)[spelt.indices]).astype("f4")
    found.append(distinct(nearest(unit_rows(spelt), spelt, _BY_SPELLING + 1, _POSTINGS)))
    found.append(_chained(np.where(offers.barcodes > 0, offers.barcodes, -1)))
    pairs = distinct(np.vstack(found))
    return np.asarray(pairs[~offers.is_blank[pairs].any(axis=1)])


def between_groups(terms: Terms, weight: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Pair the first offer of each group with those of the nearest groups."""
    firsts = np.unique(groups)
    centres = vectors(terms, weight, membership(groups)[firsts])
    return distinct(firsts[nearest(centres, centres, count + 1, _POSTINGS)])


def siblings(offers: Offers) -> np.ndarray:
    """Pair offers that their seller lists as variants of one product."""
    pairs, options = _chained(offers.siblings), offers.options.to_numpy()
    return np.asarray(pairs[options[pairs[:, 0]] != options[pairs[:, 1]]])


def distinct(pairs: np.ndarray) -> np.ndarray:
    """Return each pair of two different numbers once, with the lower one first."""
    keys = pair_keys(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1))
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1).astype(np.int32)


def _chained(keys: np.ndarray) -> np.ndarray:
    """Pair each offer with the next three that have its key, unless that is -1."""
    rows = np.flatnonzero(keys >= 0)
    rows = rows[np.argsort(keys[rows], kind="stable")]
    pairs = np.vstack([np.stack([rows[:-step], rows[step:]], axis=1) for step in (1, 2, 3)])
    return np.asarray(pairs[keys[pairs[:, 0]] == keys[pairs[:, 1]]])
