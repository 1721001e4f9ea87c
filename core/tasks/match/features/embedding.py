"""Vectors for as many records as a map can show."""

import numpy as np
import pandas as pd
from scipy import sparse

from core.maths.maps import MOST_POINTS
from core.tasks.match.features.blocking import candidates_of, index_of
from core.tasks.match.model import RecordEmbedder
from core.tasks.match.records.tables import Tables, once_per_tables

_DIMENSIONS = 64


def embeddings(tables: Tables, model: RecordEmbedder | None = None) -> pd.DataFrame:
    """Return the model's vectors, or else the records' n-grams reduced by a truncated SVD."""
    rows = _shown(tables)
    places = pd.DataFrame([(s, row) for s in rows for row in rows[s]], columns=["side", "row"])
    vectors = model.embed(tables, rows) if model else _reduced_ngrams(tables, rows)
    return pd.concat([places, pd.DataFrame(vectors, dtype=np.float32).add_prefix("v")], axis=1)


@once_per_tables
def _shown(tables: Tables) -> dict[str, np.ndarray]:
    """Draw a random sample, in which each left record comes with its most similar right one."""
    rng, each = np.random.default_rng(0), MOST_POINTS // len(tables.sides)
    left = rng.permutation(len(tables.left))[:each]
    if tables.is_single:
        return {"left": left}
    pairs = candidates_of(tables)
    pairs = pairs[np.isin(pairs[:, 0], left)]
    pairs = pairs[np.argsort(-index_of(tables).cosines(pairs), kind="stable")]
    closest = pairs[np.unique(pairs[:, 0], return_index=True)[1], 1]
    right = pd.unique(np.append(closest, rng.permutation(len(tables.right))))[:each]
    return {"left": left, "right": right}


def _reduced_ngrams(tables: Tables, rows: dict[str, np.ndarray]) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    vectors = sparse.vstack([index_of(tables).sides[side][rows[side]] for side in rows])
    used = vectors[:, np.union1d(vectors.indices, [0])]
    u, s, _ = randomized_svd(used, min(_DIMENSIONS, *used.shape), n_iter=2, random_state=0)
    return np.asarray(u * s)
