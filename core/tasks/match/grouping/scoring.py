"""The log odds that two groups of offers are one product: a weighted sum of their evidence."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from core.compute.device import all_cores
from core.tasks.match.grouping.agglomerative import membership
from core.tasks.match.grouping.features import FEATURES
from core.tasks.match.grouping.statistics import Statistics
from core.tasks.match.grouping.terms import Terms
from core.tasks.match.grouping.verdicts import Verdict
from core.tasks.match.records.parsing import WordLists
from core.tasks.match.records.tables import in_blocks

# Log odds, in round numbers, under the parts into which a card takes a score apart.
PARTS: dict[str, dict[str, float]] = {
    "Starting odds": {"bias": -3.2, "sellers": 0.5},
    "Words in common": {
        "cosine": 4.25,
        "rarest shared": 3.75,
        "shared rarity": 3.25,
        "both named": -3.25,
    },
    "Model codes": {
        "has code": 1.25,
        "alike code": 0.5,
        "codes conflict": -1.25,
        "spare code": -0.5,
    },
    "Sizes and numbers": {
        "sizes conflict": -0.4,
        "like swap": -7,
        "numbers conflict": -1.5,
        "spare number": -0.25,
    },
    "Differing words": {
        "variant words": -0.6,
        "spare edition": -6,
        "words conflict": -1.25,
        "spare word": -1.5,
    },
    "Barcode and columns": {"same barcode": 25, "columns conflict": -1},
    "Price": {"price gap": -1},
    "Same seller": {"same seller": -1},
}
PRIOR = np.array([w[name] for name in FEATURES for w in PARTS.values() if name in w], float)

_IN_PART = np.array([[name in part for part in PARTS.values()] for name in FEATURES], np.float32)
_PAIRS_AT_ONCE = 5_000, 200_000  # At least, and at most.
_RARE_REPEAT = -4.0  # Log odds.
_PENALTY = 4.0  # L2, towards the prior.


@dataclass(frozen=True, eq=False)
class Scorer:
    """`members` is a (groups, offers) mask, and `pairs` are pairs of its rows."""

    terms: Terms
    statistics: Statistics
    prices: np.ndarray  # (offers,), as `price_levels` gives them.
    weights: np.ndarray  # (features,)

    def evidence(self, members: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
        return np.vstack(list(self._blocks(members, pairs)))

    def logits(self, members: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
        return np.concatenate([found @ self.weights for found in self._blocks(members, pairs)])

    def _blocks(self, members: sparse.csr_array, pairs: np.ndarray) -> Iterator[np.ndarray]:
        from core.tasks.match.grouping.evidence import evidence

        work = partial(evidence, self.terms, self.statistics, self.prices, members)
        size = np.clip(len(pairs) // all_cores() + 1, *_PAIRS_AT_ONCE)
        with ThreadPoolExecutor(all_cores()) as pool:
            yield from pool.map(work, in_blocks(pairs, size))

    def fits(self, groups: np.ndarray) -> np.ndarray:
        """Return each offer's evidence against the rest of its group, or NaN if it is alone."""
        found = np.full((len(groups), len(FEATURES)), np.nan, np.float32)
        members, alone = membership(groups), membership(np.arange(len(groups)))
        for rows in in_blocks(np.flatnonzero(np.bincount(groups)[groups] > 1), 10_000):
            both = sparse.vstack([alone[rows], members[groups[rows]] - alone[rows]], format="csr")
            found[rows] = self.evidence(both, np.arange(2 * len(rows)).reshape(2, -1).T)
        return found

    def parts(self, found: np.ndarray) -> pd.DataFrame:
        """Take each row of evidence apart into log odds that add up to its score's."""
        return pd.DataFrame((found * self.weights.astype("f4")) @ _IN_PART, columns=list(PARTS))

    def refitted(self, verdicts: Sequence[Verdict]) -> Self:
        """Fit the weights to a reviewer's verdicts, by cross-entropy and a pull to the prior."""
        if not (examples := [example for verdict in verdicts for example in verdict.examples()]):
            return self
        sides = [side.tolist() for *both, _ in examples for side in both]
        members = WordLists.of(sides).matrix(len(self.prices))
        x = self.evidence(members, np.arange(len(sides)).reshape(-1, 2)).astype(float)
        y = np.array([is_one for *_, is_one in examples], float)
        # Drift is measured in log odds on these examples, whatever a feature's scale.
        penalty = _PENALTY * np.maximum((x**2).mean(axis=0), 0.25)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            z, drift = x @ weights, weights - PRIOR
            cross_entropy = (np.logaddexp(0, z) - y * z).sum()
            return cross_entropy + penalty @ drift**2 / 2, (expit(z) - y) @ x + penalty * drift

        return replace(self, weights=minimize(loss, PRIOR, jac=True, method="L-BFGS-B").x)


def link_logits(parts: pd.DataFrame) -> np.ndarray:
    """Add up the parts of links between groups. Two that only a shared seller keeps apart stay in
    doubt, since even a seller who seldom repeats may have done so."""
    logits = parts[list(PARTS)].to_numpy(float).sum(axis=1)
    if_repeated = logits - parts["Same seller"].to_numpy() + _RARE_REPEAT
    return np.asarray(np.maximum(logits, if_repeated.clip(max=-0.5)))
