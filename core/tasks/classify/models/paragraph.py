"""Paragraph Vector (Le and Mikolov 2014), with a linear head.

A text's vector has two halves: one learnt by the distributed bag of words, and one by the
distributed memory. Both predict by negative sampling.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit

from core.model import Context, Step
from core.tasks.classify.model import TrainingData
from core.tasks.classify.models.bags import BagClassifier
from core.tasks.classify.models.linear import linear_head
from core.tasks.classify.options import ParagraphOptions

_NOISE = 1 << 17  # Targets, drawn once by their frequency to the power 3/4.
_SURE = 6  # As in word2vec, a score beyond this is left alone, or the vectors could explode.
_MOST_WORDS = 30_000


class Targets(NamedTuple):
    """These are the ids that each text predicts, for text after text."""

    starts: np.ndarray
    ids: np.ndarray


class Half(NamedTuple):
    outputs: np.ndarray  # (targets, width)
    inputs: np.ndarray  # Likewise, for the words before a target. A bag of words has no rows.
    noise: np.ndarray

    def fits(self, targets: int) -> bool:
        """Return whether the kernel, which checks no index, may read these arrays."""
        shape = targets, self.outputs.shape[1]
        is_shaped = self.outputs.shape == shape and self.inputs.shape in (shape, (0, shape[1]))
        return is_shaped and bool(0 <= self.noise.min() <= self.noise.max() < targets)


class ParagraphVector(BagClassifier):
    options: ParagraphOptions

    def _fit(self, data: TrainingData, context: Context) -> None:
        rng, width = np.random.default_rng(context.seed), self.options.dimensions
        self.fit_transform(data.texts, weights_per_feature=width)
        counts = pd.Series(np.concatenate(self.hash_words(data.texts))).value_counts()
        kept = counts[counts >= min(self.options.min_count, counts.max())]
        self.arrays["memory.words"] = kept.index.to_numpy()[:_MOST_WORDS]

        data = data.with_phrases(context)
        targets = self._targets(data.texts)
        for prefix, (_, ids) in zip(("", "memory."), targets, strict=True):
            odds = np.bincount(ids) ** 0.75
            self.arrays[f"{prefix}noise"] = rng.choice(len(odds), _NOISE, p=odds / odds.sum())
            self.arrays[f"{prefix}outputs"] = 0.1 * rng.standard_normal((len(odds), width), "f")
        self.arrays["memory.inputs"] = np.zeros_like(self.arrays["memory.outputs"])
        self._vectors(targets, context.part(0, 0.5))
        # The head must learn from vectors that were found as those of new texts will be.
        weights, bias = linear_head(self._vectors(targets), data.y, self.options.cost)
        self.arrays |= {"weights": weights, "bias": bias}

    def _rebuild(self) -> None:
        """Give a stored model that has only the bag of words a memory of no width."""
        super()._rebuild()
        if "memory.words" not in self.arrays:
            self.arrays |= {
                "memory.words": np.zeros(1, np.uint64),
                "memory.noise": np.zeros(1, int),
            }
            self.arrays["memory.outputs"] = self.arrays["memory.inputs"] = np.zeros((1, 0), "f")
        sizes = len(self.ngrams.keys), len(self.arrays["memory.words"])
        if not all(map(Half.fits, self._halves(), sizes)):
            raise ValueError("the model's arrays do not fit together")

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        vectors = self._vectors(self._targets(texts))
        return np.asarray(vectors @ self.arrays["weights"] + self.arrays["bias"])

    def _halves(self) -> tuple[Half, Half]:
        arrays = self.arrays
        return (
            Half(arrays["outputs"], arrays["outputs"][:0], arrays["noise"]),
            Half(arrays["memory.outputs"], arrays["memory.inputs"], arrays["memory.noise"]),
        )

    def _targets(self, texts: Sequence[str]) -> tuple[Targets, Targets]:
        """Return the texts' words and word pairs as bags, and their known words in order."""
        bags, words = self.transform(texts), self.hash_words(texts)
        ids = pd.Index(self.arrays["memory.words"]).get_indexer(pd.Index(np.concatenate(words)))
        starts = np.append(0, np.cumsum(ids >= 0))[np.cumsum([0, *map(len, words)])]
        return Targets(bags.indptr.astype(int), bags.indices.astype(int)), Targets(
            starts, ids[ids >= 0]
        )

    def _vectors(self, targets: Sequence[Targets], learning: Context | None = None) -> np.ndarray:
        options, halves, texts = self.options, self._halves(), len(targets[0].starts) - 1
        vectors = [np.zeros((texts, half.outputs.shape[1]), np.float32) for half in halves]
        for epoch in range(options.epochs):
            rate = options.learning_rate * (1 - epoch / options.epochs)
            steps = (rate, rate if learning else 0.0, options.negatives, epoch)
            for d, own, half in zip(vectors, targets, halves, strict=True):
                descend(d, *own, *half, options.window if len(half.inputs) else 0, *steps)
            if learning:
                learning.report(Step((epoch + 1) / options.epochs))
        return np.hstack(vectors)


@njit(cache=True, fastmath=True)
def descend(
    vectors: np.ndarray,
    starts: np.ndarray,
    ids: np.ndarray,
    outputs: np.ndarray,
    inputs: np.ndarray,
    noise: np.ndarray,
    window: int,
    rate: float,
    word_rate: float,
    negatives: int,
    epoch: int,
) -> None:
    """Predict each target from h, the text's vector plus the mean of `window` words before it."""
    h, to_h = np.empty((2, vectors.shape[1]), np.float32)
    for text in range(len(vectors)):
        d = vectors[text]
        # New texts all meet the same noise, so that it neither sets them apart nor depends on
        # their place in a batch.
        drawn = 7919 * epoch + (104_729 * text if word_rate else 0)
        for cell in range(starts[text], starts[text + 1]):
            before = ids[max(cell - window, starts[text]) : cell]
            share = np.float32(1 / max(len(before), 1))
            h[:], to_h[:] = 0, 0
            for word in before:
                _add(h, share, inputs[word])
            for k in range(1 + negatives):
                drawn += 1
                u = outputs[noise[drawn % len(noise)] if k else ids[cell]]
                dot = np.float32(0)
                for n in range(len(d)):
                    dot += (d[n] + h[n]) * u[n]
                if abs(dot) > _SURE:
                    continue
                error = (k == 0) - 1 / (1 + np.exp(-dot))
                to_text, to_word = np.float32(rate * error), np.float32(word_rate * error)
                for n in range(len(d)):
                    to_h[n] += to_word * u[n]
                    d[n], u[n] = d[n] + to_text * u[n], u[n] + to_word * (d[n] + h[n])
            if word_rate:
                for word in before:
                    _add(inputs[word], share, to_h)


@njit(inline="always", fastmath=True)
def _add(total: np.ndarray, scale: np.float32, vector: np.ndarray) -> None:
    for n in range(len(total)):
        total[n] += scale * vector[n]
