"""The page for matching products."""

import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.match.catalogue import MATCH
from core.tasks.match.results import MatchResults
from core.tasks.spec import Ability
from pages.views.match import review
from pages.views.match.filled_in import upload_decisions
from pages.views.match.piles import SCORE, piles
from pages.widgets import charts, downloads, maps, scores, text
from pages.widgets.task_page import NEW, task_page


def summary(run: StoredRun, results: MatchResults) -> None:
    if results.metrics or run.manifest.test_metrics:
        scores.score_table(run.spec, results.leaderboard())
        st.caption(run.spec.scores_help)
    else:
        prefix = f"{results.key}: "
        estimates = [n.removeprefix(prefix) for n in run.manifest.notes if n.startswith(prefix)]
        advice = "With no labels there is no score: the Audit tab tells how far to trust matches."
        text.notes([" ".join([*estimates, advice])])


def record_map(run: StoredRun, results: MatchResults) -> None:
    query = st.text_input("Find products", key=f"{run.id}-find", width=360).strip().casefold()
    layout = maps.choose_layout(run, results.key, points := results.points())
    figure = charts.point_map(layout.positions, points.labels, points.groups)
    if found := [n for n, label in enumerate(points.labels) if query and query in label.casefold()]:
        charts.mark(figure, layout.positions[found], [points.labels[n] for n in found], named=False)
    chosen = charts.show_with_lasso(figure, "A map of the records", key="map", height=maps.HEIGHT)
    embeds = Ability.EMBEDS in results.spec.abilities
    basis = f"as {results.key} embeds them" if embeds else "by spelling"
    hits = f" {len(found):,} found." if query else ""
    st.caption(
        f"{len(points.labels):,} records, {basis}.{hits} In 2-D, draw round a cluster to list its "
        f"products. {layout.caption}"
    )
    if rows := results.records_at(chosen or found):
        st.subheader(f"{len(rows):,} on the map", anchor=False)
        table = pd.DataFrame(rows, columns=["Record", "Table", "Id"])
        st.dataframe(table, hide_index=True, alt="The chosen products")


def look_up(run: StoredRun, results: MatchResults) -> None:
    description = st.text_input("A product's name, description or barcode", key=f"{run.id}-asked")
    if description.strip():
        with st.spinner("Searching…"):
            answer = results.ask(description)
        found = pd.DataFrame(answer.rows, columns=["Id", "score", "Table", "Record"])
        if answer.rows:
            st.dataframe(found, hide_index=True, column_config={"score": SCORE}, alt="Best records")
        text.notes([answer.note or "Ranked by the rare runs of letters that they share with it."])


def take_away(run: StoredRun, results: MatchResults) -> None:
    with st.container(horizontal=True):
        downloads.export_button(run, results, "Workbook (XLSX)", "matches.xlsx")
        downloads.export_button(run, results, "Pairs (CSV)", "matches.csv")
        st.button(
            "Match next month's tables",
            icon=":material/event_repeat:",
            help="Starts a run on new tables that keeps this one's settings and decisions.",
            on_click=lambda: st.query_params.from_dict({"run": NEW, "from": run.id}),
        )
    with st.expander("Upload a filled-in workbook"):
        upload_decisions(run, results)
    with st.expander(f"Use {results.key} on other files, without training"):
        hint = "A file of id pairs from these tables; or two new tables, the left one first."
        downloads.apply_to_upload(run, results, "Id pairs, or two new tables", hint, "matched")


task_page(
    MATCH,
    MatchResults,
    summary=summary,
    tabs={
        "Piles": piles,
        "Review": review.review,
        "Audit": review.audit_matches,
        "Map": record_map,
        "Look up": look_up,
    },
    take_away=take_away,
)
