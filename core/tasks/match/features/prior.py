"""Prior weights of the comparison features, and the pairs that they alone call matches."""

import numpy as np

from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.comparison import Comparisons, compare_candidates, compare_pairs
from core.tasks.match.records.tables import Tables, once_per_tables

PRIOR_BIAS = -9.0
# Log odds, in round numbers.
PRIOR_WEIGHTS = {
    "cosine": 5,
    "less covered": 1,
    "more covered": 2,
    "less covered anywhere": 1.5,
    "more covered anywhere": 3,
    "shared rarity": 1,
    "rarest shared": 0.5,
    "less missing": -1.5,
    "more missing": -0.5,
    "same code": 4,
    "same short code": 4,
    "alike code": 3,
    "near code": 1,
    "code elsewhere": 0,
    "codes conflict": -3,
    "spare codes": -1,
    "spare code": -0.5,
    "shared numbers": 0.5,
    "numbers conflict": -2,
    "spare number": -0.5,
    "signs conflict": -16,
    "same quantities": 0.5,
    "quantities conflict": -3,
    "same brand": 0.5,
    "brands conflict": -1.5,
    "colours conflict": -2,
    "swapped word": 0,
    "same words": 0,
    "spare words": 0,
    "same barcode": 25,
    "barcodes conflict": -5,
    "both priced": 1,
    "price gap": -2.5,
}

_SEVERAL = 3
_RARE_CODE = 0.2  # Its rarity, squared.
_LEAST_WITH_KEY = -2.5  # Log odds. The more offers share a code, the less rare it looks.
_DIFFERENCES = [
    *(f"{n} conflict" for n in "quantities colours options numbers codes signs barcodes".split()),
    *("spare codes", "variants differ"),
]


def catalogue_weights(tables: Tables) -> dict[str, int]:
    """Return the weights that differ where the tables are catalogues, and not lists of offers."""
    if not tables.is_single:  # A catalogue spells a code one way, so one that is alike is another.
        return {"code elsewhere": -8}
    # Records of one catalogue are written in one style, so a small difference marks a variant.
    conflicts = {"quantities conflict": -8, "colours conflict": -5, "options conflict": -2}
    return {"same words": 4, "swapped word": -10} | conflicts


def prior_logits(compared: Comparisons) -> np.ndarray:
    return PRIOR_BIAS + compared.weighted_sum(PRIOR_WEIGHTS)


@once_per_tables
def obvious_matches(tables: Tables) -> np.ndarray:
    """Mask the candidates that the prior accepts, and that show no sign of being two variants.
    Rivals and shared columns are not used, so these pairs can be used to learn about both."""
    compared = compare_candidates(tables)
    is_swap = compared.has("swapped word") & ~has_key(compared)
    differs = _differ(tables, candidates_of(tables), compared) | is_swap
    return np.asarray((prior_logits(compared) > 0) & ~differs)


def obvious_rewordings(tables: Tables) -> np.ndarray:
    """Mask the obvious matches that are not mere copies of a row within one table."""
    return np.asarray(obvious_matches(tables) & ~are_copies(tables, candidates_of(tables)))


def are_copies(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    """Mask the pairs within one table that have the same words, and no conflict."""
    if not tables.is_single:
        return np.zeros(len(pairs), bool)
    compared = compare_pairs(tables, pairs)
    return np.asarray(compared.has("same words") & ~_differ(tables, pairs, compared))


def are_offers_of_one_code(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    """Mask the similar pairs within one table that share a rare code or a barcode, where each of
    the two records shares one with several more."""
    if not tables.is_single:
        return np.zeros(len(pairs), bool)
    return _share_a_key(tables, pairs) & (_sharing_with(tables)[pairs].min(axis=1) >= _SEVERAL)


def has_key(compared: Comparisons) -> np.ndarray:
    keys = compared.matrix(["same code", "same short code", "same barcode"])
    return np.asarray(keys.max(axis=1) > _RARE_CODE)


@once_per_tables
def _sharing_with(tables: Tables) -> np.ndarray:
    """Count, for each record, the similar candidates that share a code or barcode with it."""
    pairs = candidates_of(tables)
    return np.bincount(pairs[_share_a_key(tables, pairs)].ravel(), minlength=len(tables.left))


def _share_a_key(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    compared = compare_pairs(tables, pairs)
    is_alike = prior_logits(compared) > _LEAST_WITH_KEY
    return np.asarray(has_key(compared) & is_alike & ~_differ(tables, pairs, compared))


def _differ(tables: Tables, pairs: np.ndarray, compared: Comparisons) -> np.ndarray:
    return np.asarray(compared.has(*_DIFFERENCES) | tables.are_variants(pairs))
