"""A finished run's rankers on all its judgements, including the marks made since it was trained."""

from collections.abc import Mapping
from functools import lru_cache

import pandas as pd

from core.data.collection.documents import collection_of
from core.errors import Notices
from core.tasks.contract import Scores, Trained
from core.tasks.search import scoring
from core.tasks.search.catalogue import GRADED_NDCG, NDCG, UNGRADED_NDCG, SearchSettings
from core.tasks.search.hits import rankings
from core.tasks.search.judgements import folded, with_marks


def judged(trained: Trained) -> pd.DataFrame:
    """Not those of a test file."""
    entries, test = trained.journal.entries(), trained.table("test")
    table = with_marks(trained.table("labels"), entries, collection_of(trained), Notices())
    return table[~table["query"].map(folded).isin(set(map(folded, test["query"])))]


def all_judged(trained: Trained) -> pd.DataFrame:
    return pd.concat([judged(trained), trained.table("test")], ignore_index=True)


def queries_of(judgements: pd.DataFrame) -> dict[str, str]:
    return dict(zip(judgements["query_id"], judgements["query"], strict=True))


def ranked(trained: Trained, queries: Mapping[str, str], depth: int) -> pd.DataFrame:
    """A query that the run was scored on gets the ranking that was scored, and never a deeper one.
    For a ranker that learns from judgements, that came from a fold which had not seen it."""
    stored, scored = trained.table("rankings"), trained.table("scored")
    ids = dict(zip(scored["query"], scored["query_id"], strict=True))
    kept = stored[stored["rank"] <= depth]
    rows = kept.groupby("query_id").indices
    parts = [
        (
            kept.iloc[rows.get(ids[text], [])] if text in ids else _afresh(trained, text, depth)
        ).assign(query_id=own)
        for own, text in queries.items()
    ]
    return pd.concat([stored.head(0), *parts], ignore_index=True)


@lru_cache(maxsize=2048)
def _afresh(trained: Trained, query: str, depth: int) -> pd.DataFrame:
    return rankings(trained.model, collection_of(trained), {"": query}, depth)


def by_query(trained: Trained, judgements: pd.DataFrame, depth: int) -> dict[str, pd.DataFrame]:
    """For each of the run's rankers."""
    queries = queries_of(judgements)
    tables = {
        key: scoring.by_query(ranked(trained.sibling(key), queries, depth), judgements)
        for key in trained.leaderboard()["model"]
    }
    if GRADED_NDCG.key in trained.metrics and judgements["grade"].max() > 1:
        as_trained = {NDCG.key: GRADED_NDCG.key, UNGRADED_NDCG.key: NDCG.key}
        return {key: table.rename(columns=as_trained) for key, table in tables.items()}
    return tables


def rescored(trained: Trained, settings: SearchSettings) -> Scores:
    """Score every ranker on the judgements as they stand."""
    if (judgements := judged(trained)).empty:
        return {key: {} for key in trained.leaderboard()["model"]}
    tables = by_query(trained, judgements, settings.depth)
    return {key: {str(n): float(v) for n, v in t.mean().items()} for key, t in tables.items()}


def leaderboard(trained: Trained, scores: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """With the p-value of each ranker's gap in nDCG@10 from the first."""
    keys = sorted(scores, key=lambda key: -scores[key][NDCG.key].mean())
    first = scores[keys[0]][NDCG.key]
    rows = [
        {"model": key}
        | scores[key].mean().to_dict()
        | {"p_value": scoring.p_value(first, scores[key][NDCG.key]) if key != keys[0] else None}
        for key in keys
    ]
    stored = trained.leaderboard().filter(regex="^(model|seconds|test_.*)$")
    return pd.DataFrame(rows).astype({"p_value": float}).merge(stored, on="model")


def wins(
    scores: Mapping[str, pd.DataFrame], judgements: pd.DataFrame, first: str, second: str
) -> pd.DataFrame:
    """Each query's nDCG@10 under two rankers, from the first's greatest lead to the second's."""
    table = pd.DataFrame({key: scores[key][NDCG.key] for key in (first, second)})
    table.insert(0, "query", table.index.map(queries_of(judgements)))
    return table.assign(lead=table[first] - table[second]).sort_values("lead", ascending=False)
