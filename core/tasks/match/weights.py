"""A weighing of the evidence: logistic regression that is drawn towards a starting guess."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from core.model import State
from core.tasks.match import common_sense
from core.tasks.match.agreement import column_roles
from core.tasks.match.evidence import Evidence, evidence_for
from core.tasks.match.products import stock_of
from core.tasks.match.records import Tables

_FEWEST_RECORDS = 3  # That have a word, for it to get a weight of its own.


@dataclass(frozen=True, eq=False)
class Weights:
    features: list[str]
    words: list[str]  # Each has a weight for being in only one record of a pair.
    values: np.ndarray  # (1 + features + words,), the bias first.

    @classmethod
    def common_sense(cls, tables: Tables, *, of_offers: bool = False) -> Self:
        stock = stock_of(tables)
        known = common_sense.WEIGHTS | column_roles(tables).weights
        if not of_offers and tables.is_single:
            known |= common_sense.WITHIN_ONE_CATALOGUE
        elif not of_offers:
            known |= common_sense.BETWEEN_CATALOGUES
        words = [stock.words[n] for n in np.flatnonzero(stock.records_with >= _FEWEST_RECORDS)]
        return cls(
            list(known), words, np.array([common_sense.BIAS, *known.values(), *[0] * len(words)])
        )

    def inputs(self, tables: Tables, evidence: Evidence) -> "Inputs":
        ids = {word: number for number, word in enumerate(stock_of(tables).words)}
        present = [(ids[word], n) for n, word in enumerate(self.words) if word in ids]
        places = np.array(present, int).reshape(-1, 2).T
        ours = sparse.csr_array((np.ones(len(present)), places), (len(ids), len(self.words)))
        return Inputs(evidence.matrix(self.features), evidence.differing @ ours)

    def logits(self, inputs: "Inputs") -> np.ndarray:
        return inputs.times(self.values)

    def of_pairs(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        return self.logits(self.inputs(tables, evidence_for(tables, pairs)))

    def refitted(
        self,
        inputs: "Inputs",
        targets: np.ndarray,
        importance: np.ndarray,
        start: "Weights",
        firmness: tuple[float, float],
        offsets: np.ndarray | float = 0,
    ) -> "Weights":
        """Minimises cross-entropy + ½ firmness × (weight − start)², for features and for words.
        `offsets` are added to the logits."""
        pull = np.repeat([1.0, *firmness], [1, len(self.features), len(self.words)])
        # Centred and scaled by each weight's curvature, so that a few steps are enough.
        spread = expit(self.logits(inputs)) * expit(-self.logits(inputs)) * importance + 1e-4
        centre = spread @ inputs.features / spread.sum()
        curvature = [
            [spread.sum()],
            spread @ (inputs.features - centre) ** 2,
            spread @ inputs.words,
        ]
        scale = 1 / np.sqrt(np.concatenate(curvature) + pull)

        def values_at(step: np.ndarray) -> np.ndarray:
            change = step * scale
            change[0] -= centre @ change[1 : 1 + len(centre)]
            return np.asarray(self.values + change)

        def loss(step: np.ndarray) -> tuple[float, np.ndarray]:
            values = values_at(step)
            z, drift = inputs.times(values) + offsets, values - start.values
            gradient = inputs.back(importance * (expit(z) - targets)) + pull * drift
            gradient[1 : 1 + len(centre)] -= centre * gradient[0]
            return importance @ (
                np.logaddexp(0, z) - targets * z
            ) + pull @ drift**2 / 2, gradient * scale

        found = minimize(loss, 0 * scale, jac=True, method="L-BFGS-B", options={"maxiter": 25})
        return Weights(self.features, self.words, values_at(found.x))

    def state(self, name: str) -> State:
        strings = {f"{name} features": self.features, f"{name} words": self.words}
        return State({name: self.values}, strings)

    @classmethod
    def restore(cls, state: State, name: str) -> Self:
        strings = state.strings
        return cls(strings[f"{name} features"], strings[f"{name} words"], state.arrays[name])


@dataclass(frozen=True)
class Inputs:
    features: np.ndarray  # (pairs, features)
    words: sparse.csr_array  # (pairs, words)

    def __getitem__(self, rows: np.ndarray) -> "Inputs":
        return Inputs(self.features[rows].astype(float), self.words[rows])

    def __add__(self, other: "Inputs") -> "Inputs":
        words = sparse.vstack([self.words, other.words], format="csr")
        return Inputs(np.vstack([self.features, other.features]), words)

    def times(self, values: np.ndarray) -> np.ndarray:
        bias, dense, of_words = np.split(values, [1, 1 + self.features.shape[1]])
        return np.asarray(bias + self.features @ dense + self.words @ of_words)

    def back(self, errors: np.ndarray) -> np.ndarray:
        return np.concatenate([[errors.sum()], errors @ self.features, errors @ self.words])
