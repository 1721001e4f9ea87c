"""Paragraph Vector's distributed bag of words (Le and Mikolov 2014), with a linear head."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from scipy import sparse

from core.model import Context, Step
from core.tasks.classify.model import TrainingData
from core.tasks.classify.models.bags import BagClassifier
from core.tasks.classify.models.linear import linear_head
from core.tasks.classify.options import ParagraphOptions

_NOISE = 1 << 17  # Features, drawn once by their frequency to the power 3/4.
_SURE = 6  # As in word2vec, a score beyond this is left alone, or the vectors could explode.


class ParagraphVector(BagClassifier):
    options: ParagraphOptions

    def _fit(self, data: TrainingData, context: Context) -> None:
        rng, width = np.random.default_rng(context.seed), self.options.dimensions
        x = self.fit_transform(data.texts, weights_per_feature=width)
        odds = x.sum(axis=0).astype(np.float64) ** 0.75
        self.arrays["noise"] = rng.choice(len(odds), _NOISE, p=odds / odds.sum()).astype(np.int32)
        self.arrays["outputs"] = rng.normal(0, 0.1, (x.shape[1], width)).astype(np.float32)
        self._vectors(x, context.part(0, 0.5))
        # The head must learn from vectors that were found as those of new texts will be.
        weights, bias = linear_head(self._vectors(x), data.y, self.options.cost)
        self.arrays |= {"weights": weights, "bias": bias}

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        vectors = self._vectors(self.transform(texts))
        return np.asarray(vectors @ self.arrays["weights"] + self.arrays["bias"])

    def _vectors(self, x: sparse.csr_array, learning: Context | None = None) -> np.ndarray:
        outputs, noise, options = self.arrays["outputs"], self.arrays["noise"], self.options
        if len(outputs) != x.shape[1] or noise.min() < 0 or noise.max() >= len(outputs):
            raise ValueError("the model's arrays do not fit together")
        vectors = np.zeros((x.shape[0], outputs.shape[1]), np.float32)
        for epoch in range(options.epochs):
            rate = options.learning_rate * (1 - epoch / options.epochs)
            steps = (rate, rate if learning else 0.0, options.negatives, epoch)
            _epoch(x.indptr, x.indices, vectors, outputs, noise, *steps)
            if learning:
                learning.report(Step((epoch + 1) / options.epochs))
        return vectors


@njit(cache=True, fastmath=True)
def _epoch(
    starts: np.ndarray,
    features: np.ndarray,
    vectors: np.ndarray,
    outputs: np.ndarray,
    noise: np.ndarray,
    rate: float,
    output_rate: float,
    negatives: int,
    epoch: int,
) -> None:
    for text in range(len(vectors)):
        d = vectors[text]
        # New texts all meet the same noise, so that it neither sets them apart nor depends on
        # their place in a batch.
        drawn = 7919 * epoch + (104_729 * text if output_rate else 0)
        for cell in range(starts[text], starts[text + 1]):
            for k in range(1 + negatives):
                drawn += 1
                u = outputs[noise[drawn % len(noise)] if k else features[cell]]
                dot = np.float32(0)
                for n in range(len(d)):
                    dot += d[n] * u[n]
                if abs(dot) > _SURE:
                    continue
                error = (k == 0) - 1 / (1 + np.exp(-dot))
                to_text, to_output = np.float32(rate * error), np.float32(output_rate * error)
                for n in range(len(d)):
                    d[n], u[n] = d[n] + to_text * u[n], u[n] + to_output * d[n]
