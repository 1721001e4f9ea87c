"""Training topic models: reading documents, and scoring the topics that each model finds."""

import numpy as np
import pandas as pd

from core.model import Context
from core.tasks.contract import Diagnoses, Evaluation, Inputs, Task
from core.tasks.documents import source_tables
from core.tasks.spec import ModelSpec
from core.tasks.topics.catalogue import COHERENCE, QUALITY
from core.tasks.topics.data import TopicData, read_data
from core.tasks.topics.metrics import coherence, diversity, spread, top_terms, topic_sizes
from core.tasks.topics.model import TopicModel
from core.tasks.topics.options import TopicOptions, TopicSettings

_WORDS_LISTED = 20
_FACTORISING_SECONDS = 4


class TopicTask(Task[TopicSettings, TopicData, TopicOptions, TopicModel], Diagnoses[TopicData]):
    def read(self, inputs: Inputs) -> TopicData:
        return read_data(inputs, self.settings)

    def tables(self, data: TopicData) -> dict[str, pd.DataFrame]:
        return data.collection.tables() | source_tables(data.tables)

    def seconds(self, spec: ModelSpec, data: TopicData, options: TopicOptions) -> float:
        return spec.seconds(data.size, options) + _FACTORISING_SECONDS

    def evaluate(self, model: TopicModel, data: TopicData) -> Evaluation:
        counts, top = data.term_counts, top_terms(model.weights)
        shares, words = model.shares(counts), counts.sum(axis=1)
        listed = top_terms(model.weights, _WORDS_LISTED)
        topics = pd.DataFrame(
            {
                "topic": np.arange(len(top)) + 1,
                "share": words @ shares / (words @ shares).sum(),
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
        return Evaluation(metrics, tables=tables)

    def diagnose(self, data: TopicData, context: Context) -> dict[str, pd.DataFrame]:
        return {"trials": data.topic_count_scores}
