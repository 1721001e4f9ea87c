"""Training rankers: reading documents, and scoring each ranker on the judged queries."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.model import Context
from core.tasks.contract import Evaluation, Inputs, Task
from core.tasks.search.catalogue import NDCG
from core.tasks.search.data import RankerSpec, SearchData, read_data
from core.tasks.search.hits import rankings
from core.tasks.search.judgements import query_texts
from core.tasks.search.metrics import means, scores_by_query
from core.tasks.search.model import Ranker
from core.tasks.search.models.learned import LearnedRanker
from core.tasks.search.options import SearchOptions, SearchSettings

_RERANKED_WORDS_A_SECOND = 2500


class SearchTask(Task[SearchSettings, SearchData, SearchOptions, Ranker]):
    def read(self, inputs: Inputs) -> SearchData:
        return read_data(inputs, self.settings)

    def tables(self, data: SearchData) -> dict[str, pd.DataFrame]:
        stems, ids = sorted(data.analyzer.before_letters or ()), np.array(data.collection.ids)
        return data.collection.tables() | {
            "queries": pd.DataFrame(data.queries.items(), columns=["id", "text"], dtype="str"),
            "before_letters": pd.DataFrame({"stem": stems}, dtype="str"),
            "labels": data.judged_in_files,
            "test": data.test,
            "links": pd.DataFrame(ids[data.links], columns=["from", "to"]),
        }

    def seconds(self, spec: RankerSpec, data: SearchData, options: SearchOptions) -> float:
        reranked_words = options.number("reranked") * data.size / data.counts["passages"]
        per_query = 0.003 + reranked_words / _RERANKED_WORDS_A_SECOND
        return spec.seconds(data.size, options) + per_query * data.counts.get("judged queries", 0)

    def fit(
        self, spec: RankerSpec, data: SearchData, options: SearchOptions, context: Context
    ) -> Ranker:
        return data.ranker_cache.fit(spec, data, options, context)

    def evaluate(self, model: Ranker, data: SearchData) -> Evaluation:
        queries = query_texts(pd.concat([data.judged, data.test]))
        ranked = rankings(model, data.collection, queries, self.settings.depth)
        scored = pd.DataFrame(queries.items(), columns=["query_id", "query"], dtype="str")
        tables = {"rankings": ranked, "scored": scored}
        if isinstance(model, LearnedRanker):
            tables["weights"] = _feature_weights(model, data)
        valid, test = (means(scores_by_query(ranked, rows)) for rows in (data.judged, data.test))
        return Evaluation(valid, test, tables, built_on=model.built_on)


def _feature_weights(model: LearnedRanker, data: SearchData) -> pd.DataFrame:
    """List each feature's weight, its range over the folds, and its nDCG@10 alone."""
    queries, alone, by_fold = query_texts(data.judged), [], model.fold_weights
    for weights in np.eye(len(model.weights)):
        ranked = rankings(replace(model, weights=weights), data.collection, queries, 10)
        alone.append(scores_by_query(ranked, data.judged)[NDCG.key].mean())
    table = pd.DataFrame({"feature": model.features.names, "weight": model.weights})
    return table.assign(lowest=by_fold.min(axis=0), highest=by_fold.max(axis=0), alone=alone)
