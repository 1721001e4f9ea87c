"""Rankings against judgements, by trec_eval's own code."""

import numpy as np
import pandas as pd

from core.tasks.search.catalogue import NDCG, UNGRADED_NDCG


def by_query(ranked: pd.DataFrame, judged: pd.DataFrame) -> pd.DataFrame:
    """A row for each judged query, and a column for each metric. Without hits, a query gets 0."""
    import ir_measures
    from ir_measures import AP, RR, R, nDCG

    def measured(grades: pd.Series, measures: dict[object, str]) -> pd.DataFrame:
        qrels = judged.rename(columns={"document": "doc_id"}).assign(relevance=grades)
        run = ranked.rename(columns={"document": "doc_id"})
        table = {name: dict.fromkeys(judged["query_id"], 0.0) for name in measures.values()}
        for one in ir_measures.iter_calc(list(measures), qrels, run) if len(run) else ():
            table[measures[one.measure]][one.query_id] = one.value
        return pd.DataFrame(table)

    measures = {nDCG @ 10: NDCG.key, AP: "map", RR: "mrr", R @ 100: "recall_at_100"}
    table = measured(judged["grade"], measures)
    if judged["grade"].max() > 1:
        table = table.join(measured(judged["grade"].clip(upper=1), {nDCG @ 10: UNGRADED_NDCG.key}))
    return table


def means(ranked: pd.DataFrame, judged: pd.DataFrame) -> dict[str, float]:
    if judged.empty:
        return {}
    return {str(name): float(value) for name, value in by_query(ranked, judged).mean().items()}


def by_chance(judged: pd.DataFrame, documents: int) -> tuple[float, float]:
    """Give the mean nDCG@10 of documents in a random order, and its standard deviation."""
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


def p_value(first: pd.Series, second: pd.Series) -> float:
    """Of a two-sided paired t-test over queries."""
    from scipy.stats import ttest_rel

    gaps = (first - second).to_numpy()
    if len(gaps) < 2:
        return np.nan
    if np.ptp(gaps) < 1e-12:  # No spread to test against, so it is a sign test.
        return 1.0 if abs(gaps[0]) < 1e-12 else 0.5 ** (len(gaps) - 1)
    return float(ttest_rel(first, second).pvalue)
