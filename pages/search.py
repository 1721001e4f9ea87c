"""The search page."""

import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.search.catalogue import NDCG, SEARCH
from core.tasks.search.results import SearchResults
from pages.views.search import answers, comparison, hits
from pages.widgets.downloads import apply_to_upload, export_button
from pages.widgets.task_page import task_page


def summary(run: StoredRun, results: SearchResults) -> None:
    documents = counted(run.manifest.counts["documents"], "document")
    line = f"**{documents}** in {counted(run.manifest.counts['passages'], 'passage')}."
    if best := results.metrics.get(NDCG.key):
        judged = results.judgements()["query_id"].nunique()
        queries = f"{judged:,} judged {'query' if judged == 1 else 'queries'}"
        line += f" On {queries}, {results.key} ranks best: nDCG@10 {best:.3f}."
    st.markdown(line)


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
    summary=summary,
    tabs={
        "Search": hits.side_by_side,
        "Ask": answers.ask,
        "Compare": comparison.compare,
        "Learned weights": comparison.weights,
        "Terms or meaning": comparison.terms_or_meaning,
    },
    take_away=take_away,
)
