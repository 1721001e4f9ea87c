from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.catalogue import Ability
from core.match import results
from core.match.task import stored_tables
from core.runs.run import Run
from pages.widgets import charts, downloads, maps, scores, text
from pages.widgets.task_page import task_page

SCORE = st.column_config.ProgressColumn("Score", min_value=0, max_value=1, format="%.2f")
PAIR_COLUMNS: dict[str, Any] = {
    "score": SCORE,
    "left_title": "Left record",
    "right_title": "Right record",
    "is_match": st.column_config.CheckboxColumn("Match"),
    "left_id": "Left id",
    "right_id": "Right id",
}
MOST_CHOICES = 500


def summary(run: Run, model: str) -> None:
    if run.trained(model).metrics or run.manifest.test_metrics:
        scores.score_table(run.spec, run.trained().leaderboard())
        st.caption(run.spec.scores_help)
    else:
        st.caption(
            "Without known pairs nothing can be scored, so look through the matches before you "
            "rely on them. A file of pairs gives precision and recall, and lets models learn."
        )


def matches(run: Run, model: str) -> None:
    trained = run.trained(model)
    tables, piles = stored_tables(trained), results.piles(trained.table("matches"))
    st.caption(
        "A pair is to review when its score is near the threshold, or when a rival scores nearly "
        "as well. The last pile has the best candidate of each other left record."
    )
    name = st.segmented_control(
        "Pile",
        list(piles),
        default="Matched",
        required=True,
        format_func=lambda name: f"{name} ({len(piles[name]):,})",
        key=f"{run.id}-{model}-pile",
        label_visibility="collapsed",
    )
    pairs = results.with_titles(piles[name or "Matched"], tables).astype({"is_match": bool})
    st.dataframe(
        pairs[list(PAIR_COLUMNS)], hide_index=True, column_config=PAIR_COLUMNS, alt="Pairs"
    )


def saliency(run: Run, model: str) -> None:
    explainers = [k for k in run.manifest.models if Ability.EXPLAINS in run.spec.model(k).abilities]
    if not explainers:
        st.info("Saliency comes from the neural matcher, which needs a file of known pairs.")
        return
    trained = run.trained(model if model in explainers else explainers[0])
    tables, listed = stored_tables(trained), results.worth_listing(trained.table("matches"))
    if listed.empty:
        st.caption("No two records have anything in common.")
        return
    listed = listed.iloc[np.unique(np.linspace(0, len(listed) - 1, MOST_CHOICES).astype(int))]
    names = [
        f"{pair.score:.2f} · {pair.left_title} ↔ {pair.right_title}"
        for pair in results.with_titles(listed, tables).itertuples()
    ]
    choice = st.selectbox(
        "A pair", range(len(names)), format_func=names.__getitem__, key=f"{run.id}-pair"
    )
    left, right = listed[["left", "right"]].to_numpy()[choice]
    with st.spinner("Taking the gradient…"):
        sides = trained.model.explain(tables.left.texts[left], tables.right.texts[right])
    largest = max(weight for words in sides for _, weight in words)
    with st.grid(2, min_column_width=280):
        for records, words in zip((tables.left, tables.right), sides, strict=True):
            with st.card(text.plain(records.name), border=True):
                text.highlighted(words, largest)
    st.caption(
        f"By {trained.spec.key}. A word's saliency is the norm of the gradient of the pair's score "
        "with respect to its embedding. It shows what the score is sensitive to, not whether the "
        "word speaks for or against a match."
    )


def record_map(run: Run, model: str) -> None:
    embedders = [k for k in run.manifest.models if Ability.EMBEDS in run.spec.model(k).abilities]
    if not embedders:
        st.info("The map comes from tfidf or the neural matcher, and this run has neither.")
        return
    model = model if model in embedders else embedders[-1]
    query = st.text_input("Find products", key=f"{run.id}-find", width=360).strip().casefold()
    layout = maps.choose_layout(run, model)
    points = layout.points
    figure = charts.point_map(layout.positions, points.labels, points.groups)
    if found := [n for n, label in enumerate(points.labels) if query and query in label.casefold()]:
        charts.mark(figure, layout.positions[found], [points.labels[n] for n in found], named=False)
    charts.show(figure, "A map of the records of both tables", key="map", height=maps.HEIGHT)
    hits = f" {len(found):,} found." if query else ""
    st.caption(f"{len(points.labels):,} records, as {model} embeds them.{hits} {layout.caption}")


def look_up(run: Run, model: str) -> None:
    description = st.text_input("A product's name or description", key=f"{run.id}-description")
    if description.strip():
        with st.spinner("Searching…"):
            answer = run.ask(description, model)
        found = pd.DataFrame(answer.rows, columns=["Id", "score", "Table", "Record"])
        if answer.rows:
            st.dataframe(found, hide_index=True, column_config={"score": SCORE}, alt="Best records")
        text.notes([answer.note or "Ranked by the rare runs of letters that they share with it."])


def take_away(run: Run, model: str) -> None:
    with st.container(horizontal=True):
        downloads.export_button(run, model, "Matches (XLSX)", "matches.xlsx")
        downloads.export_button(run, model, "Matches (CSV)", "matches.csv")
    with st.expander(f"Use {model} on other files"):
        hint = "A file of id pairs from these tables; or two new tables, the left one first."
        downloads.apply_to_upload(run, model, "Id pairs, or two new tables", hint, "matched")


task_page(
    "match",
    summary=summary,
    tabs={"Matches": matches, "Saliency": saliency, "Map": record_map, "Look up": look_up},
    take_away=take_away,
)
