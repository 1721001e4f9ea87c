"""Clusters of sentence vectors, each described by class-based TF-IDF (Grootendorst 2022)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from core.data.collection.terms import Lexicon
from core.data.collection.weighting import latent_axes
from core.errors import InputError, counted
from core.model import Context, State
from core.pretrained.encoders import Encoder
from core.tasks.topics.clustering import Clustering
from core.tasks.topics.data import TopicData
from core.tasks.topics.factorisation import suggested
from core.tasks.topics.landmarks import Landmarks, Placed
from core.tasks.topics.meaning import unit_vectors
from core.tasks.topics.metrics import sample_of
from core.tasks.topics.model import Inferred, TopicModel, normalised
from core.tasks.topics.options import ClusterOptions

_MOST_LANDMARKS = 20_000
_FEWEST_LANDMARKS = 4
_LEAST_FAMILIARITY = 0.55  # Of the median.
_TEMPERATURE = 0.05
_MAP_DIMENSIONS = 50


@dataclass
class MeaningClusters(TopicModel):
    options: ClusterOptions
    encoder: Encoder
    landmarks: Landmarks
    centres: np.ndarray  # (topics, width)
    fences: np.ndarray  # The least familiarity, and the least cosine to a centre, of a member.
    count_scores: pd.DataFrame = field(default_factory=pd.DataFrame)  # Only training has these.

    @classmethod
    def fit(cls, data: TopicData, options: ClusterOptions, context: Context) -> Self:
        embedded = data.embedded(context.part(0, 0.9))
        is_text = embedded.vectors.any(axis=1)
        distinct = np.unique(embedded.vectors[is_text], axis=0)
        if len(distinct) < max(data.settings.topics or 0, _FEWEST_LANDMARKS):
            cause = f"there are only {counted(len(distinct), 'different text')}"
            raise InputError("the texts", cause, "Give more texts, or ask for fewer topics.")
        chosen = distinct[sample_of(len(distinct), context.seed, _MOST_LANDMARKS)]
        landmarks = Landmarks.among(chosen, options.neighbours)
        vectors, positions, familiarity = landmarks.place(landmarks.vectors)

        clustering = Clustering(vectors, positions, context.seed)
        count_scores = clustering.score_counts()
        centres = clustering.centres(data.settings.topics or suggested(count_scores))
        closeness = (positions @ centres.T).max(axis=1)
        fences = np.array([_LEAST_FAMILIARITY * np.median(familiarity), _lower_fence(closeness)])

        passages = landmarks.place(embedded.vectors[is_text]).positions
        topics = (passages @ centres.T).argmax(axis=1)
        members = sparse.csr_array((np.ones(len(topics)), (topics, np.arange(len(topics)))))
        sizes = members.sum(axis=1)
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        weights = class_tfidf((members @ (data.term_counts[is_text] > 0)).toarray()[order])
        model = cls(
            data.lexicon, weights, options, embedded.encoder, landmarks, centres[order], fences
        )
        model.count_scores = count_scores
        return model

    def infer(self, texts: Sequence[str]) -> Inferred:
        return self._inferred(self.landmarks.place(unit_vectors(texts, self.encoder)))

    def infer_passages(self, data: TopicData) -> Inferred:
        placed = self.landmarks.place(data.embedded(Context()).vectors)
        inferred = self._inferred(placed)
        reduced = placed.positions @ latent_axes(placed.positions, _MAP_DIMENSIONS, seed=0)
        own_centres = self.centres[inferred.shares.argmax(axis=1)]
        placement = pd.DataFrame(reduced).add_prefix("axis ")
        placement["typicality"] = (placed.vectors * own_centres).sum(axis=1)
        return replace(inferred, tables={"placement": placement, "trials": self.count_scores})

    def _inferred(self, placed: Placed) -> Inferred:
        cosines, is_text = placed.positions @ self.centres.T, np.asarray(placed.vectors.any(axis=1))
        fits = (placed.familiarity >= self.fences[0]) & (cosines.max(axis=1) >= self.fences[1])
        is_member = is_text & (fits | (not self.options.outliers))
        shares = softmax(cosines / _TEMPERATURE, axis=1) * is_member[:, None]
        return Inferred(shares, is_text.astype(np.float32), is_text & ~is_member)

    def state(self) -> State:
        arrays = {
            "landmarks": self.landmarks.vectors.astype(np.float16),
            "neighbours": self.landmarks.neighbours,
            "centres": self.centres,
            "fences": self.fences,
        }
        return super().state() | State(
            arrays, {"encoder": [self.encoder.key]} | self.encoder.strings
        )

    @classmethod
    def restore(cls, state: State, options: ClusterOptions) -> Self:
        arrays, encoder = state.arrays, Encoder.restore(state.strings["encoder"][0], state.strings)
        landmarks = Landmarks(arrays["landmarks"].astype(np.float32), arrays["neighbours"])
        lexicon, weights = Lexicon.restore(state), arrays["weights"]
        return cls(
            lexicon, weights, options, encoder, landmarks, arrays["centres"], arrays["fences"]
        )


def class_tfidf(counts: np.ndarray) -> np.ndarray:
    """Weigh (topics, terms) counts by tf × log(1 + the mean topic's total / the term's total)."""
    idf = np.log1p(counts.sum(axis=1).mean() / np.maximum(counts.sum(axis=0), 1))
    return np.asarray(normalised(counts) * idf, np.float32)


def _lower_fence(values: np.ndarray) -> float:
    """Return Tukey's lower fence, but no more than most of the median: where nearly all the
    values are alike, one that is a little lower is no outlier."""
    first, median, third = np.quantile(values, [0.25, 0.5, 0.75])
    return float(min(first - 1.5 * (third - first), 0.75 * median))
