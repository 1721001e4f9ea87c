"""A correction to a model's log odds, learnt from a reviewer's decisions on a few pairs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from core.model import State
from core.tasks.match.features.traits import DIFFERING, SUREST, Traits
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.tables import SIDES, Tables

_PLACES = [*SIDES, DIFFERING]


@dataclass(frozen=True, eq=False)
class Correction:
    scaling: pd.DataFrame  # As `Traits.scaling` gives it.
    dense: np.ndarray  # (1 + traits,), the bias first.
    words: pd.DataFrame  # By word, its weights in each of the three places.

    @classmethod
    def fit(
        cls, tables: Tables, decided: Traits, is_match: np.ndarray, scaling: pd.DataFrame
    ) -> Self:
        """Find the likeliest weights under a standard normal prior."""
        x, offsets = decided.matrix(scaling), decided.dense["sureness"].to_numpy().clip(*SUREST)
        used = np.union1d(np.arange(1 + len(scaling)), x.indices)
        weights, x = np.zeros(x.shape[1]), x[:, used]

        def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
            z = offsets + x @ w
            cross_entropy = (np.logaddexp(0, z) - is_match * z).sum()
            return cross_entropy + w @ w / 2, (expit(z) - is_match) @ x + w

        weights[used] = minimize(loss, np.zeros(len(used)), jac=True, method="L-BFGS-B").x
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
