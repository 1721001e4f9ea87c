import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.search import results
from core.tasks.search.catalogue import NDCG
from pages.views.search import answers, comparison, hits
from pages.widgets import downloads
from pages.widgets.task_page import task_page


def summary(run: StoredRun, model: str) -> None:
    counts = run.manifest.counts
    documents, passages = (
        counted(counts["documents"], "document"),
        counted(counts["passages"], "passage"),
    )
    best = run.results().metrics.get(NDCG.key)
    ranked = ""
    if best:
        judged = results.judged(run.results())["query_id"].nunique()
        queries = f"{judged:,} judged {'query' if judged == 1 else 'queries'}"
        ranked = f" On {queries}, {model} ranks best: nDCG@10 {best:.3f}."
    st.markdown(f"**{documents}** in {passages}.{ranked}")


def take_away(run: StoredRun, model: str) -> None:
    hint = "A query on each line, or a table with their ids and texts."
    downloads.apply_to_upload(
        run,
        model,
        "Search for a file of queries",
        hint,
        "results",
        has_text_column=False,
        more_choices=["query_column"],
    )
    if len(results.all_judged(run.results())):
        with st.container(horizontal=True):
            downloads.export_button(run, model, "Leaderboard (CSV)", "leaderboard.csv")
            downloads.export_button(run, model, "Judgements (CSV)", "judgements.csv", "judgements")
            downloads.export_button(run, model, "Judgements (TREC)", "judgements.qrels")
            downloads.export_button(run, model, "Rankings (TREC)", f"{model}.trec")


task_page(
    "search",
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
