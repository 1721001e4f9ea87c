"""Whether a ranker does well enough on the judged queries to be used."""

from core.data.collection.documents import collection_of
from core.tasks.contract import Trained
from core.tasks.search import results, scoring
from core.tasks.search.catalogue import NDCG

_BASELINE = "bm25"
_FEWEST_QUERIES = 3  # With a relevant document.
_DEVIATIONS = 2
_POOR = 0.05
_GOOD = 0.8  # Where most documents are relevant, chance does this well too.


def unfit(trained: Trained) -> str | None:
    """Judge by the validation queries, or by the test file's if there are no others."""
    board, key = trained.leaderboard().set_index("model"), trained.spec.key
    if NDCG.key in board:
        scores, judged = board[NDCG.key], results.judged(trained)
    elif f"test_{NDCG.key}" in board:
        scores, judged = board[f"test_{NDCG.key}"], trained.table("test")
    else:
        return None
    is_answerable = judged.groupby("query_id")["grade"].max() > 0
    if is_answerable.sum() < _FEWEST_QUERIES:
        return None
    score, ceiling = scores[key], is_answerable.mean()
    opening = f"{key} is not fit to use: its nDCG@10 of {score:.3f} is"
    if score < (baseline := scores.get(_BASELINE, 0)) / 2:
        return f"{opening} under half of {_BASELINE}'s {baseline:.3f}. Use {_BASELINE}."
    chance, deviation = scoring.by_chance(judged, len(collection_of(trained).ids))
    if score < min(max(chance + _DEVIATIONS * deviation, _POOR * ceiling), _GOOD * ceiling):
        return (
            f"{opening} about what a random order gets ({chance:.3f}). Check that the judgements' "
            "ids are those of these queries and documents, and that the text column is right. If "
            "the queries use other words than the documents, try hybrid."
        )
    return None
