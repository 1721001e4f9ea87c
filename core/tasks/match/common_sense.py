"""What common sense says of a pair of products before any table is seen."""

import numpy as np

from core.tasks.match.candidates import candidates_of
from core.tasks.match.evidence import Evidence, candidate_evidence, evidence_for
from core.tasks.match.records import Tables, once_per_tables

BIAS = -9.0
# Log odds, in round numbers.
WEIGHTS = {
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
# A catalogue spells each code one way, so there a code that is only alike is another product's.
BETWEEN_CATALOGUES = {"code elsewhere": -8}
# Records of one catalogue are written in one style, so there a small difference marks a variant.
WITHIN_ONE_CATALOGUE = {
    "same words": 4,
    "swapped word": -10,
    "quantities conflict": -8,
    "colours conflict": -5,
    "options conflict": -2,
}

_SEVERAL = 3
_RARE_CODE = 0.2  # Its rarity, squared.
_LEAST_WITH_KEY = -2.5  # Log odds. The more offers share a code, the less rare it looks.
_DIFFERENCES = [
    *(f"{n} conflict" for n in "quantities colours options numbers codes signs barcodes".split()),
    *("spare codes", "variants differ"),
]


def common_sense_logits(evidence: Evidence) -> np.ndarray:
    return np.asarray(BIAS + evidence.matrix(list(WEIGHTS)) @ np.array(list(WEIGHTS.values())))


@once_per_tables
def plain_matches(tables: Tables) -> np.ndarray:
    """A mask of the candidates that common sense accepts, with no sign of being two variants.
    Neither their rivals nor the shared columns have a say, so these pairs can tell of both."""
    evidence = candidate_evidence(tables)
    is_swap = evidence.matrix(["swapped word"]).any(axis=1) & ~has_key(evidence)
    differs = _differ(tables, candidates_of(tables), evidence) | is_swap
    return np.asarray((common_sense_logits(evidence) > 0) & ~differs)


def plain_rewordings(tables: Tables) -> np.ndarray:
    """A mask of the plain matches that are not mere copies of a row within one table."""
    is_copy = are_copies(tables, candidates_of(tables))
    return np.asarray(plain_matches(tables) & ~is_copy)


def are_copies(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    """A mask of the pairs within one table that have the same words, and nothing against them."""
    if not tables.is_single:
        return np.zeros(len(pairs), bool)
    evidence = evidence_for(tables, pairs)
    has_same_words = evidence.matrix(["same words"]).any(axis=1)
    return np.asarray(has_same_words & ~_differ(tables, pairs, evidence))


def are_offers_of_one_code(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    """A mask of the pairs within one table that are alike and share a rare code or a barcode,
    as each of their records does with several more."""
    if not tables.is_single:
        return np.zeros(len(pairs), bool)
    return _share_a_key(tables, pairs) & (_sharing_with(tables)[pairs].min(axis=1) >= _SEVERAL)


def has_key(evidence: Evidence) -> np.ndarray:
    keys = evidence.matrix(["same code", "same short code", "same barcode"])
    return np.asarray(keys.max(axis=1) > _RARE_CODE)


@once_per_tables
def _sharing_with(tables: Tables) -> np.ndarray:
    """For each record, the count of the like candidates that share a key with it."""
    pairs = candidates_of(tables)
    return np.bincount(pairs[_share_a_key(tables, pairs)].ravel(), minlength=len(tables.left))


def _share_a_key(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    evidence = evidence_for(tables, pairs)
    is_alike = common_sense_logits(evidence) > _LEAST_WITH_KEY
    return np.asarray(has_key(evidence) & is_alike & ~_differ(tables, pairs, evidence))


def _differ(tables: Tables, pairs: np.ndarray, evidence: Evidence) -> np.ndarray:
    return np.asarray(evidence.matrix(_DIFFERENCES).any(axis=1) | tables.are_variants(pairs))
