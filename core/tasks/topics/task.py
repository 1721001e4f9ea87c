"""Training topic models: reading documents, and scoring the topics that each model finds."""

import numpy as np
import pandas as pd

from core.data.collection.weighting import idf_of, latent_axes, tfidf
from core.model import Context
from core.tasks.contract import ComparesModels, Diagnoses, Evaluation, Inputs, SharesWork, Task
from core.tasks.documents import source_tables
from core.tasks.results import Metrics, Results
from core.tasks.spec import ModelSpec, Need
from core.tasks.topics.catalogue import COHERENCE, QUALITY, SEPARATION, TOPICS
from core.tasks.topics.data import TopicData, read_data
from core.tasks.topics.meaning import centred
from core.tasks.topics.metrics import (
    coherence,
    diversity,
    largest_topics,
    sample_of,
    silhouette,
    spread,
    top_terms,
    topic_sizes,
)
from core.tasks.topics.model import TopicModel
from core.tasks.topics.options import TopicOptions, TopicSettings
from core.tasks.topics.results import TopicResults

_WORDS_LISTED = 20
_LOADING_SECONDS = 2  # For an encoder.
_WORD_DIMENSIONS = 100


class TopicTask(
    Task[TopicSettings, TopicData, TopicOptions, TopicModel],
    SharesWork[TopicSettings, TopicData, TopicOptions, TopicModel],
    ComparesModels[TopicData],
    Diagnoses[TopicData],
):
    def __init__(self, settings: TopicSettings) -> None:
        super().__init__(settings)
        self._largest: dict[str, np.ndarray] = {}  # By model, each passage's largest topic.
        self._fitting = ""

    def read(self, inputs: Inputs) -> TopicData:
        return read_data(inputs, self.settings)

    def tables(self, data: TopicData) -> dict[str, pd.DataFrame]:
        return data.collection.tables() | source_tables(data.tables)

    def seconds(self, spec: ModelSpec, data: TopicData, options: TopicOptions) -> float:
        return spec.seconds(data.size, options) + _LOADING_SECONDS * (Need.DOWNLOAD in spec.needs)

    def recall(self, finished: Results, data: TopicData) -> None:
        assert isinstance(finished, TopicResults)
        self._largest[finished.key] = largest_topics(finished.passage_shares()[0])

    def submit(
        self, spec: ModelSpec, data: TopicData, options: TopicOptions, context: Context
    ) -> None:
        """Topic models are too quick to gain from a cluster."""

    def fit(
        self,
        spec: ModelSpec[TopicOptions, TopicModel],
        data: TopicData,
        options: TopicOptions,
        context: Context,
    ) -> TopicModel:
        self._fitting = spec.key
        return super().fit(spec, data, options, context)

    def evaluate(self, model: TopicModel, data: TopicData) -> Evaluation:
        counts, top = data.term_counts, top_terms(model.weights)
        inferred = model.infer_passages(data)
        shares, words = inferred.shares, inferred.lengths
        self._largest[self._fitting] = largest_topics(shares)
        placed = 1 - np.average(inferred.is_outlier, weights=words)
        heaviest = zip(top_terms(model.weights, _WORDS_LISTED), model.weights, strict=True)
        listed = [terms[weights[terms] != 0] for terms, weights in heaviest]
        topics = pd.DataFrame(
            {
                "topic": np.arange(len(top)) + 1,
                "share": placed * words @ shares / (words @ shares).sum(),
                "coherence": coherence(top, counts),
                "words": [", ".join(model.lexicon.spellings[n] for n in row) for row in listed],
            }
        )
        coherent = float(topics["coherence"].mean())
        # A topic may take much of every passage, and yet be the largest in few.
        even = min(spread(topic_sizes(shares)), spread(shares.sum(axis=0)))
        metrics = {
            COHERENCE.key: coherent,
            "diversity": diversity(top),
            "spread": even,
            QUALITY.key: min(coherent, coherent * even),  # Under zero, a poor spread is no gain.
        }
        of_passages = pd.DataFrame(shares).add_prefix("topic ").assign(words=words)
        tables = {"topics": topics, "shares": of_passages, "chance": data.chance}
        return Evaluation(metrics, tables=tables | inferred.tables)

    def compare(self, valid: Metrics, test: Metrics, data: TopicData) -> tuple[Metrics, Metrics]:
        """Once the passages are embedded, score every model's silhouette by meaning and by words.
        Either alone would favour the models that work on it."""
        if not any(Need.DOWNLOAD in TOPICS.model(key).needs for key in valid):
            return valid, test
        vectors, seed = data.embedded(Context()).vectors, self.settings.seed
        rows, weights = (
            sample_of(len(vectors), seed),
            tfidf(data.term_counts, idf_of(data.term_counts)),
        )
        by_meaning = centred(vectors[rows], vectors.mean(axis=0))
        by_words = weights[rows] @ latent_axes(weights, _WORD_DIMENSIONS, seed)

        def separation(key: str) -> float:
            topics = self._largest[key][rows]
            return (silhouette(by_meaning, topics) + silhouette(by_words, topics)) / 2

        return {key: valid[key] | {SEPARATION.key: separation(key)} for key in valid}, test

    def diagnose(self, data: TopicData, context: Context) -> dict[str, pd.DataFrame]:
        return {"trials": data.topic_count_scores}
