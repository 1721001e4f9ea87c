"""Clusters of sentence vectors, each described by class-based TF-IDF (Grootendorst 2022)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from core.data.collection.terms import Lexicon
from core.data.collection.weighting import latent_axes
from core.errors import InputError, counted
from core.maths.neighbours import unit
from core.model import Context, State
from core.tasks.topics.clustering import Clustering
from core.tasks.topics.data import TopicData
from core.tasks.topics.factorisation import suggested
from core.tasks.topics.meaning import Embedded, centred, has_words
from core.tasks.topics.metrics import sample_of
from core.tasks.topics.model import Inferred, TopicModel, normalised
from core.tasks.topics.options import ClusterOptions

_MOST_LANDMARKS = 20_000
_FEWEST_LANDMARKS = 4
_OWN_WEIGHT = 0.25
_TEMPERATURE = 0.05
_MAP_DIMENSIONS = 50


class Placed(NamedTuple):
    positions: np.ndarray  # (texts, width)
    familiarity: np.ndarray  # The mean cosine to the nearest landmarks.


@dataclass
class Landmarks:
    """Landmarks are distinct training texts. Any text is placed by those nearest to it."""

    mean: np.ndarray
    vectors: np.ndarray  # (landmarks, width), centred
    neighbours: np.ndarray  # (landmarks, neighbours), each starting with the landmark itself

    @classmethod
    def among(cls, vectors: np.ndarray, neighbours: int | None) -> Self:
        mean = vectors.mean(axis=0)
        # They are stored at half precision, and must answer alike before and after that.
        own = centred(vectors, mean).astype(np.float16).astype(np.float32)
        count = neighbours or int(np.clip(np.sqrt(len(own)) / 4, 2, 15)) + 1
        return cls(mean, own, _nearest(own, own, min(count, len(own)))[0])

    @cached_property
    def _smoothed(self) -> np.ndarray:
        return unit(_means(self.vectors, self.neighbours))

    def place(self, vectors: np.ndarray) -> Placed:
        """Move centred vectors most of the way to the mean of their neighbours' neighbours."""
        nearest, cosines = _nearest(vectors, self.vectors, self.neighbours.shape[1])
        positions = _OWN_WEIGHT * vectors + (1 - _OWN_WEIGHT) * _means(self._smoothed, nearest)
        # The very nearest may be the text itself, so it never counts.
        return Placed(unit(positions), cosines[:, 1:4].mean(axis=1))


@dataclass
class MeaningClusters(TopicModel):
    options: ClusterOptions
    encoder: str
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
        positions, familiarity = landmarks.place(landmarks.vectors)

        clustering = Clustering(landmarks.vectors, positions, context.seed)
        count_scores = clustering.score_counts()
        centres = clustering.centres(data.settings.topics or suggested(count_scores))
        fences = np.array([_fence(familiarity), _fence((positions @ centres.T).max(axis=1))])

        passages = landmarks.place(centred(embedded.vectors[is_text], landmarks.mean)).positions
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
        vectors = centred(Embedded.of(texts, Context(), self.encoder).vectors, self.landmarks.mean)
        return self._inferred(self.landmarks.place(vectors), has_words(texts))

    def infer_passages(self, data: TopicData) -> Inferred:
        vectors = centred(data.embedded(Context()).vectors, self.landmarks.mean)
        placed = self.landmarks.place(vectors)
        inferred = self._inferred(placed, np.asarray(vectors.any(axis=1)))
        reduced = placed.positions @ latent_axes(placed.positions, _MAP_DIMENSIONS, seed=0)
        own_centres = self.centres[inferred.shares.argmax(axis=1)]
        placement = pd.DataFrame(reduced).add_prefix("axis ")
        placement["typicality"] = (vectors * own_centres).sum(axis=1)
        return replace(inferred, tables={"placement": placement, "trials": self.count_scores})

    def _inferred(self, placed: Placed, is_text: np.ndarray) -> Inferred:
        cosines = placed.positions @ self.centres.T
        fits = (placed.familiarity >= self.fences[0]) & (cosines.max(axis=1) >= self.fences[1])
        is_member = is_text & (fits | (not self.options.outliers))
        shares = softmax(cosines / _TEMPERATURE, axis=1) * is_member[:, None]
        return Inferred(shares, is_text.astype(np.float32), is_text & ~is_member)

    def state(self) -> State:
        arrays = {
            "mean": self.landmarks.mean,
            "landmarks": self.landmarks.vectors.astype(np.float16),
            "neighbours": self.landmarks.neighbours,
            "centres": self.centres,
            "fences": self.fences,
        }
        return super().state() | State(arrays, {"encoder": [self.encoder]})

    @classmethod
    def restore(cls, state: State, options: ClusterOptions) -> Self:
        arrays, (encoder,) = state.arrays, state.strings["encoder"]
        vectors = arrays["landmarks"].astype(np.float32)
        landmarks = Landmarks(arrays["mean"], vectors, arrays["neighbours"])
        lexicon, weights = Lexicon.restore(state), arrays["weights"]
        return cls(
            lexicon, weights, options, encoder, landmarks, arrays["centres"], arrays["fences"]
        )


def class_tfidf(counts: np.ndarray) -> np.ndarray:
    """Weigh (topics, terms) counts by tf × log(1 + the mean topic's total / the term's total)."""
    idf = np.log1p(counts.sum(axis=1).mean() / np.maximum(counts.sum(axis=0), 1))
    return np.asarray(normalised(counts) * idf, np.float32)


def _fence(values: np.ndarray) -> float:
    """Return Tukey's lower fence, but no more than most of the median: where nearly all the
    values are alike, one that is a little lower is no outlier."""
    first, median, third = np.quantile(values, [0.25, 0.5, 0.75])
    return float(min(first - 1.5 * (third - first), 0.75 * median))


def _nearest(units: np.ndarray, among: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the (units, count) numbers of the nearest rows, in order, and their cosines."""
    from sklearn.neighbors import NearestNeighbors

    distances, rows = NearestNeighbors(n_neighbors=count).fit(among).kneighbors(units)
    return rows.astype(np.int32), 1 - distances**2 / 2


def _means(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.asarray(sum(vectors[column] for column in rows.T) / rows.shape[1])
