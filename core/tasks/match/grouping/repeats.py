"""Estimating which sellers list a product more than once."""

import numpy as np
import pandas as pd

from core.maths.sparse_rows import row_products
from core.tasks.match.grouping.agglomerative import membership
from core.tasks.match.grouping.features import FEATURES, NAMED
from core.tasks.match.grouping.scoring import Scorer
from core.tasks.match.records.offers import Offers

_DIFFERENCES = [
    *(f"{name} conflict" for name in ("codes", "numbers", "words", "sizes")),
    *("spare code", "variant words", "like swap", "spare edition"),
]
_SLIGHT, _OBVIOUS = 0.25, 1.5  # A difference, and log odds.
_REWORDED = 0.7  # The share of two offers' terms that both have.
_UNSEEN_OFFERS, _SHARE_REPEATED = 10, 0.1


def repeating_sellers(scorer: Scorer, offers: Offers, own: np.ndarray) -> np.ndarray:
    """Mask the sellers with many obvious repeats among `own`, the look-alikes within each seller.

    A catalogue may give several products one name, so copies prove little of a single seller.
    They count where the typical seller has them, and rewordings count anywhere.
    """
    found = pd.DataFrame(scorer.evidence(membership(np.arange(len(offers))), own), columns=FEATURES)
    is_alike = (found["rarest shared"] > NAMED) & (found[_DIFFERENCES].max(axis=1) < _SLIGHT)
    is_alike &= found.assign(**{"same seller": 0}) @ scorer.weights > _OBVIOUS
    stated = scorer.terms.stated
    shared, lengths = row_products(stated, stated, own), np.diff(stated.indptr)[own].sum(axis=1)
    is_reworded = (shared < _REWORDED * (lengths - shared)) & (found["has code"] > 0)

    def share(pairs: pd.Series) -> np.ndarray:
        rows = np.unique(own[pairs | (found["same barcode"] > 0)])
        repeated = np.bincount(offers.seller_of[rows], minlength=len(offers.sellers))
        return np.asarray(repeated / (np.bincount(offers.seller_of) + _UNSEEN_OFFERS))

    is_usual = np.median(share(is_alike)[offers.seller_of]) >= _SHARE_REPEATED
    is_proved = share(is_alike & is_reworded) >= _SHARE_REPEATED
    return np.asarray(is_proved | is_usual & (share(is_alike) > 0))
