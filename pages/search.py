"""The search page."""

import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.search.catalogue import NDCG, SEARCH
from core.tasks.search.results import SearchResults
from pages.views.search import answers, comparison, hits
from pages.widgets.corpus.concordance import concordance
from pages.widgets.corpus.links import CONCORDANCE
from pages.widgets.downloads import apply_to_upload, export_button
from pages.widgets.maps.controls import show_map
from pages.widgets.scores import Figure
from pages.widgets.task_page import task_page


def headline(run: StoredRun, results: SearchResults) -> list[Figure]:
    counts, metrics = run.manifest.counts, results.metrics
    size = Figure(
        f"{counts['documents']:,}", "documents", f"in {counted(counts['passages'], 'passage')}"
    )
    if NDCG.key not in metrics:
        return [size, Figure("No score", "until some hits are judged", "mark them as you search")]
    judged = results.judgements()["query_id"].nunique()
    queries = f"on {judged:,} judged {'query' if judged == 1 else 'queries'}"
    return [
        size,
        Figure(f"{metrics[NDCG.key]:.0%}", "as good as the ideal first ten hits", queries),
        Figure(
            f"{1 / max(metrics['mrr'], 0.01):.1f}",
            "is the usual place of the first relevant hit",
            "1 is the top",
        ),
    ]


def take_away(run: StoredRun, results: SearchResults) -> None:
    label = "Search for a file of queries"
    hint = "A query on each line, or a table with their ids and texts."
    apply_to_upload(
        run, results, label, hint, "results", has_text_column=False, more_choices=["query_column"]
    )
    if len(results.all_judgements()):
        with st.container(horizontal=True):
            export_button(run, results, "Leaderboard (CSV)", "leaderboard.csv")
            export_button(run, results, "Judgements (CSV)", "judgements.csv", "judgements")
            export_button(run, results, "Judgements (TREC)", "judgements.qrels")
            export_button(run, results, "Rankings (TREC)", f"{results.key}.trec")


task_page(
    SEARCH,
    SearchResults,
    headline=headline,
    tabs={
        "Search": hits.side_by_side,
        "Ask": answers.ask,
        "Map": show_map,
        CONCORDANCE: concordance,
        "Models": comparison.compare,
        "Learned weights": comparison.weights,
        "Terms or meaning": comparison.terms_or_meaning,
    },
    take_away=take_away,
)
