"""What common sense says of a pair of products before any table is seen."""

import numpy as np

from core.match.candidates import candidates_of
from core.match.evidence import Evidence, candidate_evidence, evidence_for
from core.match.records import Tables, once_per_tables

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
    "signs conflict": -8,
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
}

_SEVERAL = 3
_RARE_CODE = 0.2  # Its rarity, squared.
_DIFFERENCES = [
    *(f"{name} conflict" for name in "quantities colours numbers codes signs barcodes".split()),
    *("swapped word", "spare codes", "variants differ"),
]


def common_sense_logits(evidence: Evidence) -> np.ndarray:
    return np.asarray(BIAS + evidence.matrix(list(WEIGHTS)) @ np.array(list(WEIGHTS.values())))


@once_per_tables
def plain_matches(tables: Tables) -> np.ndarray:
    """A mask of the candidates that common sense accepts, with no sign of being two variants.
    Neither their rivals nor the shared columns have a say, so these pairs can tell of both."""
    return _are_plain(tables, candidates_of(tables), candidate_evidence(tables))


def plain_rewordings(tables: Tables) -> np.ndarray:
    """A mask of the plain matches that are not mere copies of a row within one table."""
    is_copy = candidate_evidence(tables).features["same words"].to_numpy() > 0
    return np.asarray(plain_matches(tables) & ~(is_copy & tables.is_single))


def are_plain_duplicates(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    """A mask of the plain matches within one table that share all their words, or that share a
    rare code or a barcode with each other and with several more records."""
    if not tables.is_single:
        return np.zeros(len(pairs), bool)
    evidence = evidence_for(tables, pairs)
    is_of_many = _has_key(evidence) & (_keyed_matches(tables)[pairs].min(axis=1) >= _SEVERAL)
    is_copy = evidence.features["same words"].to_numpy() > 0
    return np.asarray(_are_plain(tables, pairs, evidence) & (is_copy | is_of_many))


@once_per_tables
def _keyed_matches(tables: Tables) -> np.ndarray:
    """For each record, the count of its plain matches that share a key with it."""
    pairs = candidates_of(tables)[plain_matches(tables) & _has_key(candidate_evidence(tables))]
    return np.bincount(pairs.ravel(), minlength=len(tables.left))


def _has_key(evidence: Evidence) -> np.ndarray:
    keys = evidence.matrix(["same code", "same short code", "same barcode"])
    return np.asarray(keys.max(axis=1) > _RARE_CODE)


def _are_plain(tables: Tables, pairs: np.ndarray, evidence: Evidence) -> np.ndarray:
    differs = evidence.matrix(_DIFFERENCES).any(axis=1) | tables.are_variants(pairs)
    return np.asarray((common_sense_logits(evidence) > 0) & ~differs)
