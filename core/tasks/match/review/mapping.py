"""The records as the points of a map: first the left table's, and then the right one's."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from core.data.collection.weighting import latent_axes
from core.maps.points import Points
from core.tasks.match.features.ngrams import index_of
from core.tasks.match.model import RecordEmbedder
from core.tasks.match.records.tables import SHARED, SIDES, Tables, rows_of
from core.tasks.match.review.linkage import Linkage

_DIMENSIONS = 64


def points(linkage: Linkage, bases: tuple[str, ...]) -> Points:
    tables = linkage.tables
    sides, first_right = list(tables.sides.values()), _first_right_point(tables)
    fields = pd.concat([records.fields for records in sides], ignore_index=True).fillna("")
    shown = [name for name in ("id", "brand", "price", *tables.shared_fields) if name in fields]
    table = fields[shown].rename(columns=lambda name: name.removeprefix(SHARED).capitalize())
    table.insert(0, "Title", [t for records in sides for t in records.titles], True)

    links, doubts = (
        rows_of(p) + np.array([0, first_right]) for p in (linkage.matched, linkage.to_review)
    )
    piles = np.full(len(table), "Unmatched", object)
    piles[doubts.ravel()], piles[links.ravel()] = "To review", "Matched"
    added = {"Pile": piles}
    if not tables.is_single:
        names = [f"{side.capitalize()}: {records.name}" for side, records in tables.sides.items()]
        added = {"Table": np.repeat(names, list(map(len, sides)))} | added
    is_blank = np.concatenate([records.is_blank for records in sides])
    found = Points.of("product", table, added, bases, np.flatnonzero(~is_blank))
    return replace(found, order=_with_closest(found.order, linkage), links=links)


def _with_closest(order: np.ndarray, linkage: Linkage) -> np.ndarray:
    """Follow each left record with its best-scoring partner, so that a sample keeps its pairs."""
    first_right = _first_right_point(linkage.tables)
    best = linkage.pairs.sort_values("score", kind="stable").drop_duplicates("left", keep="last")
    partner = np.arange(linkage.tables.record_count)
    partner[best["left"]] = best["right"] + first_right
    paired = pd.unique(np.stack([order, partner[order]], axis=1).ravel())
    return np.asarray(paired[np.isin(paired, order)])


def vectors(tables: Tables, points: np.ndarray, model: RecordEmbedder | None) -> np.ndarray:
    """Return the model's vectors, or else the records' n-grams reduced by a truncated SVD."""
    if model is None:
        ngrams = sparse.vstack([index_of(tables).sides[side] for side in tables.sides], "csr")[
            points
        ]
        ngrams = ngrams[:, np.union1d(ngrams.indices, [0])]
        return np.asarray(ngrams @ latent_axes(ngrams, _DIMENSIONS, seed=0, iterations=2))
    ascending, left = np.sort(points), len(tables.left)
    rows = {"left": ascending[ascending < left], "right": ascending[ascending >= left] - left}
    embedded = model.embed(tables, {side: rows[side] for side in tables.sides})
    return np.asarray(embedded[ascending.searchsorted(points)])


def pair_at(linkage: Linkage, point: int) -> pd.DataFrame:
    pairs, left = linkage.pairs, len(linkage.tables.left)
    if linkage.tables.is_single:
        return pairs[(pairs[list(SIDES)] == point).any(axis=1)].head(1)
    return pairs[pairs["left"] == point if point < left else pairs["right"] == point - left].head(1)


def _first_right_point(tables: Tables) -> int:
    return 0 if tables.is_single else len(tables.left)
