"""Turning a model's scores into the table that the resolver reads."""

import numpy as np
import pandas as pd

from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.comparison import Comparisons, compare_candidates, compare_pairs
from core.tasks.match.features.profiling import has_many_offers
from core.tasks.match.features.reasons import reasons
from core.tasks.match.features.rivals import margins, symmetric
from core.tasks.match.model import MatchModel
from core.tasks.match.models.self_taught import SelfTaught, unsupervised_clusterer
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.tables import (
    FAMILY,
    Tables,
    find_pairs,
    in_blocks,
    pair_keys,
    rows_of,
)
from core.tasks.match.resolution.resolver import LOWEST_SCORE

_AT_MOST_FOR_REVIEW = 0.3  # A score that is below the usual thresholds, and near them.
_REASONS_AT_ONCE = 5_000
_LOWEST_LEVEL = -2.0  # The level down to which all the pairs in a cluster are scored.


def score_pairs(model: MatchModel, tables: Tables, pairs: np.ndarray) -> np.ndarray:
    """Score pairs. Whatever the model makes of them, a record without text matches nothing, and
    neither do two rows that their own table lists as variants."""
    if not len(pairs):
        return np.zeros(0)
    is_barred = tables.left.is_blank[pairs[:, 0]] | tables.right.is_blank[pairs[:, 1]]
    is_barred |= tables.are_variants(pairs)
    is_sorted = not tables.is_single or (pairs[:, 0] <= pairs[:, 1]).all()
    scores = np.where(is_barred, 0, model.score(tables, pairs if is_sorted else np.sort(pairs)))
    if tables.is_single and FAMILY in tables.left.fields:
        # A shop names its own products with care, so other words mean another product.
        keys = compare_pairs(tables, pairs).has("same words", "same code", "same barcode")
        scores = np.where(keys, scores, _AT_MOST_FOR_REVIEW * scores)
    return scores


def scored_pairs(model: MatchModel, tables: Tables, pairs: np.ndarray) -> pd.DataFrame:
    return _table(tables, pairs, score_pairs(model, tables, pairs), compare_pairs(tables, pairs))


def scored_candidates(model: MatchModel, tables: Tables) -> pd.DataFrame:
    """Return the candidates that are worth a look, and each record's best, with a reason."""
    pairs = candidates_of(tables)
    scores = score_pairs(model, tables, pairs)
    is_best = (margins(*symmetric(tables, pairs, scores), pairs, scores) >= 0).any(axis=1)
    is_kept = is_best & (scores > 0) | (scores >= LOWEST_SCORE)
    clusterer = model if isinstance(model, SelfTaught) and model.in_clusters else None
    in_clusters = clusterer is not None
    if tables.is_single and not in_clusters:  # Any pair of linked records may be a group's weakest.
        is_kept |= np.isin(pairs, pairs[scores >= LOWEST_SCORE]).all(axis=1)
    compared = compare_candidates(tables)[np.flatnonzero(is_kept)]
    table = _table(tables, pairs[is_kept], scores[is_kept], compared)

    if in_clusters or has_many_offers(tables):  # A product may have more offers than candidates.
        clusterer = clusterer or unsupervised_clusterer(tables)
        further = clusterer.clustering(tables).pairs(_LOWEST_LEVEL)
        if len(further := further[find_pairs(further, pairs) < 0]):
            table = pd.concat([table, scored_pairs(model, tables, further)], ignore_index=True)
    pairs, table = rows_of(table), table.assign(by_groups=in_clusters)
    # Models keep much the same pairs, so each pair is put into words once.
    said, keys = tables.cached(reasons, dict[int, str]), pair_keys(pairs)
    is_new = ~np.isin(keys, list(said))
    for block in in_blocks(pairs[is_new], _REASONS_AT_ONCE):
        said.update(zip(pair_keys(block).tolist(), reasons(tables, block), strict=True))
    return table.assign(reason=pd.array([said[key] for key in keys.tolist()], "str"))


def _table(
    tables: Tables, pairs: np.ndarray, scores: np.ndarray, compared: Comparisons
) -> pd.DataFrame:
    parsed = parse_records(tables)
    columns = {"left": pairs[:, 0], "right": pairs[:, 1], "score": scores}
    for name in ("brands", "numbers", "quantities", "barcodes"):
        columns[f"{name}_conflict"] = compared.features[f"{name} conflict"].to_numpy() > 0
    signs = ["swapped word", "numbers conflict", "code elsewhere"]
    if tables.is_single:  # One table is written in one style, so any other word may mark a variant.
        signs = ["spare words"]
    is_one_a_pack = parsed.left.is_multipack[pairs[:, 0]] != parsed.right.is_multipack[pairs[:, 1]]
    is_reworded = compared.has(*signs) & ~compared.has("same code")
    differs = is_reworded | is_one_a_pack | compared.has("signs conflict")
    columns["may_be_variant"] = differs & ~compared.has("same barcode")
    columns["left_price"] = parsed.left.prices[pairs[:, 0]]
    columns["right_price"] = parsed.right.prices[pairs[:, 1]]
    return pd.DataFrame(columns)
