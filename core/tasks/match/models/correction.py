"""A correction to a model's log odds, learnt from a reviewer's decisions on a few pairs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from core.model import State
from core.tasks.match.features.traits import DIFFERING, Traits
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.tables import SIDES, Tables

_PLACES = [*SIDES, DIFFERING]
_SPREADS, _DOUBT = (1, 4, 16), 1.5  # Of the words' weights, and what a wider one must make up for.


@dataclass(frozen=True, eq=False)
class Correction:
    scaling: pd.DataFrame  # As `Traits.scaling` gives it.
    dense: np.ndarray  # (1 + traits,), the bias first.
    words: pd.DataFrame  # By word, its weights in each of the three places.

    @classmethod
    def fit(
        cls, tables: Tables, decided: Traits, is_match: np.ndarray, scaling: pd.DataFrame
    ) -> Self:
        """Find the likeliest weights under a normal prior. The words' prior is widened if the
        decisions give strong evidence for that."""
        x, offsets = decided.matrix(scaling), decided.dense["sureness"].to_numpy()
        used = np.union1d(np.arange(1 + len(scaling)), x.indices)
        fits = []
        for spread in _SPREADS:
            scales = np.where(used > len(scaling), spread, 1)
            found, evidence = _laplace(sparse.csr_array(x[:, used] * scales), offsets, is_match)
            fits.append((evidence - _DOUBT * np.log(spread), found * scales))
        weights = np.zeros(x.shape[1])
        weights[used] = max(fits, key=lambda fit: fit[0])[1]
        dense, of_words = np.split(weights, [1 + len(scaling)])
        words = pd.DataFrame(of_words.reshape(3, -1).T, parse_records(tables).words, _PLACES)
        return cls(scaling, dense, words[words.any(axis=1)])

    def logits(self, tables: Tables, traits: Traits) -> np.ndarray:
        words = self.words.reindex(parse_records(tables).words, fill_value=0).to_numpy().T.ravel()
        return np.asarray(traits.matrix(self.scaling) @ np.append(self.dense, words))

    def state(self) -> State:
        arrays = {"scaling": self.scaling.to_numpy(), "words": self.words.to_numpy()}
        strings = {"traits": list(self.scaling.index), "words": list(self.words.index)}
        return State(
            {f"correction {n}": np.ascontiguousarray(a) for n, a in arrays.items()}
            | {"correction": self.dense},
            {f"correction {name}": names for name, names in strings.items()},
        )

    @classmethod
    def restore(cls, state: State) -> Self:
        arrays, strings = state.arrays, state.strings
        scaling = arrays["correction scaling"], strings["correction traits"], ["mean", "scale"]
        words = arrays["correction words"], strings["correction words"], _PLACES
        return cls(pd.DataFrame(*scaling), arrays["correction"], pd.DataFrame(*words))


def _laplace(x: sparse.csr_array, offsets: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the likeliest weights under a standard normal prior, and the log evidence."""

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        z = offsets + x @ w
        return (np.logaddexp(0, z) - y * z).sum() + w @ w / 2, (expit(z) - y) @ x + w

    found = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B")
    p = expit(offsets + x @ found.x)
    root = x * np.sqrt(p * (1 - p))[:, None]
    return found.x, -found.fun - np.linalg.slogdet(np.eye(len(y)) + (root @ root.T).toarray())[
        1
    ] / 2
