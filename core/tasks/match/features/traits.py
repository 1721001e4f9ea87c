"""What a few decisions can be generalised by: a pair's features, its sellers' habits and its words.

The columns are scaled so that a weight of about 1 is plausible for each. Two pairs with a large dot
product therefore tend to get the same answer.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from core.maths.sparse_rows import unit_rows
from core.tasks.match.features.comparison import compare_pairs, log_price_ratios
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.tables import SIDES, Tables

SUREST = -4.6, 3.5  # Log odds. Without labels, no model deserves more trust.
DIFFERING = "differing"
_OF_FEATURES, _OF_HABITS, _OF_BIAS = 0.5, 0.7, 0.3  # The prior variance of each kind's sum.
_LEAST_SCALE = 0.2


@dataclass(frozen=True)
class Traits:
    dense: pd.DataFrame  # (pairs, traits), not yet scaled.
    words: sparse.csr_array  # (pairs, 3 × words): the left's, the right's, and the differing.
    habits: int  # The first so many dense columns are habits, and the others are features.

    @classmethod
    def of(cls, tables: Tables, pairs: np.ndarray, logits: np.ndarray, claims: np.ndarray) -> Self:
        """`claims` is (pairs, 2): the sum of the scores of each record's other candidates."""
        parsed, compared = parse_records(tables), compare_pairs(tables, pairs)
        ratios = log_price_ratios(tables, pairs)
        habits = {
            "sureness": logits.clip(*SUREST),
            "great sureness": logits.clip(1, 6),
            "price ratio": np.nan_to_num(ratios).clip(-1, 1),
            "close prices": np.nan_to_num(np.exp(-((ratios / 0.15) ** 2))),
        }
        words = []
        for side, records, rows, others in zip(SIDES, parsed.both, pairs.T, claims.T, strict=True):
            prices = np.log(records.prices)
            usual = np.nanmean(prices) if np.isfinite(prices).any() else 0
            habits |= {
                f"{side} priced": np.isfinite(prices[rows]),
                f"{side} price": np.nan_to_num(prices[rows] - usual),
                f"{side} description": np.log1p(np.diff(records.details.starts)[rows]),
                f"{side} length": np.log1p(np.diff(records.names.starts)[rows]),
                f"{side} brand": records.brands[rows] >= 0,
                f"{side} rivals": np.log1p(others),
            }
            words.append(records.names.matrix(len(parsed.words))[rows])
        recurs = parsed.records_with > 2  # A word of one pair alone teaches nothing of others.
        weighed = (sparse.csr_array(mask * recurs) for mask in (*words, compared.differing))
        dense = pd.concat([pd.DataFrame(habits, dtype=float), compared.features], axis=1)
        return cls(dense, sparse.hstack(list(map(unit_rows, weighed)), format="csr"), len(habits))

    def scaling(self) -> pd.DataFrame:
        """Return the `mean` and the `scale` by which to multiply each dense column's deviation."""
        counts = [self.habits, len(self.dense.columns) - self.habits]
        shares = np.repeat(np.divide([_OF_HABITS, _OF_FEATURES], counts), counts)
        scale = np.sqrt(shares) / self.dense.std(ddof=0).clip(lower=_LEAST_SCALE)
        scale["sureness"] = 1 / 3
        return pd.DataFrame({"mean": self.dense.mean(), "scale": scale}, dtype=float)

    def matrix(self, scaling: pd.DataFrame) -> sparse.csr_array:
        """Return a column for the bias, those that `scaling` lists, and then the words."""
        dense = (self.dense.reindex(columns=scaling.index) - scaling["mean"]) * scaling["scale"]
        bias = np.full((len(dense), 1), np.sqrt(_OF_BIAS))
        parts = sparse.csr_array(np.hstack([bias, dense.fillna(0).to_numpy(float)])), self.words
        return sparse.csr_array(sparse.hstack(parts))


def other_claims(
    candidates: np.ndarray, scores: np.ndarray, pairs: np.ndarray, logits: np.ndarray
) -> np.ndarray:
    """Return (pairs, 2): how strongly the other candidates claim each record of a pair."""
    size = 1 + max(candidates.max(initial=0), pairs.max(initial=0))
    totals = [np.bincount(candidates[:, n], scores, size)[pairs[:, n]] for n in (0, 1)]
    return np.asarray((np.stack(totals, axis=1) - expit(logits)[:, None]).clip(min=0))
