"""Scoring rankings against judgements, by trec_eval's own code, and comparing the scores."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.tasks.search.catalogue import NDCG, UNGRADED_NDCG

_BASELINE = "bm25"
_FEWEST_QUERIES = 3  # With a relevant document.
_DEVIATIONS = 2
_POOR = 0.05
_GOOD = 0.8  # Where most documents are relevant, chance does this well too.


def scores_by_query(ranked: pd.DataFrame, judged: pd.DataFrame) -> pd.DataFrame:
    """Return a row of metrics for each judged query. A query without hits scores 0."""
    import ir_measures
    from ir_measures import AP, RR, R, nDCG

    def measured(grades: pd.Series, measures: dict[object, str]) -> pd.DataFrame:
        qrels = judged.rename(columns={"document": "doc_id"}).assign(relevance=grades)
        run = ranked.rename(columns={"document": "doc_id"})
        table = {name: dict.fromkeys(judged["query_id"], 0.0) for name in measures.values()}
        for one in (
            ir_measures.iter_calc(list(measures), qrels, run) if len(run) and len(qrels) else ()
        ):
            table[measures[one.measure]][one.query_id] = one.value
        return pd.DataFrame(table)

    measures = {nDCG @ 10: NDCG.key, AP: "map", RR: "mrr", R @ 100: "recall_at_100"}
    table = measured(judged["grade"], measures)
    if judged["grade"].max() > 1:
        table = table.join(measured(judged["grade"].clip(upper=1), {nDCG @ 10: UNGRADED_NDCG.key}))
    return table


def means(by_query: pd.DataFrame) -> dict[str, float]:
    return {str(name): float(mean) for name, mean in by_query.mean().dropna().items()}


def chance_ndcg(judged: pd.DataFrame, documents: int) -> tuple[float, float]:
    """Return the mean nDCG@10 of documents in a random order, and its standard deviation."""
    discounts = 1 / np.log2(np.arange(min(documents, 10)) + 2)
    expected, variances = [], []
    for _, grades in judged.groupby("query_id")["grade"]:
        gains = np.sort(grades.to_numpy(float))[::-1][:documents]
        gains = gains / (gains[:10] @ discounts[: len(gains[:10])] or 1)
        expected.append(gains.sum() * discounts.sum() / documents)
        # For a sum of products under a random permutation (Hoeffding 1951).
        scatters = [(x**2).sum() - x.sum() ** 2 / documents for x in (gains, discounts)]
        variances.append(max(np.prod(scatters), 0) / max(documents - 1, 1))
    return float(np.mean(expected)), float(np.sqrt(np.sum(variances)) / len(variances))


def unfit(key: str, ndcg_by_ranker: pd.Series, judged: pd.DataFrame, documents: int) -> str | None:
    """Say why a ranker is not fit to use, if it is far behind BM25 or no better than chance."""
    is_answerable = judged.groupby("query_id")["grade"].max() > 0
    if is_answerable.sum() < _FEWEST_QUERIES:
        return None
    score, ceiling = ndcg_by_ranker[key], is_answerable.mean()
    opening = f"{key} is not fit to use: its nDCG@10 of {score:.3f} is"
    if score < (baseline := ndcg_by_ranker.get(_BASELINE, 0)) / 2:
        return f"{opening} under half of {_BASELINE}'s {baseline:.3f}. Use {_BASELINE}."
    chance, deviation = chance_ndcg(judged, documents)
    if score < min(max(chance + _DEVIATIONS * deviation, _POOR * ceiling), _GOOD * ceiling):
        return (
            f"{opening} about what a random order gets ({chance:.3f}). Check that the judgements' "
            "ids are those of these queries and documents, and that the text column is right. If "
            "the queries use other words than the documents, try hybrid."
        )
    return None


def with_p_values(scores: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Average each ranker's scores by query, and test its nDCG@10 against the best ranker's."""
    keys = sorted(scores, key=lambda key: -scores[key][NDCG.key].mean())
    best, *others = (scores[key][NDCG.key] for key in keys)
    table = pd.DataFrame([{"model": key} | means(scores[key]) for key in keys])
    return table.assign(p_value=[np.nan, *(_p_value(best, other) for other in others)])


def _p_value(first: pd.Series, second: pd.Series) -> float:
    """Return the p-value of a two-sided paired t-test over the queries."""
    from scipy.stats import ttest_rel

    gaps = (first - second).to_numpy()
    if len(gaps) < 2:
        return np.nan
    if np.ptp(gaps) < 1e-12:  # No spread to test against, so it is a sign test.
        return 1.0 if abs(gaps[0]) < 1e-12 else 0.5 ** (len(gaps) - 1)
    return float(ttest_rel(first, second).pvalue)
