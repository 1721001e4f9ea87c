"""Labelling a new file."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.classify.results import ClassifyResults
from pages.views.classify.dashboard import dashboard
from pages.widgets import downloads, inputs, text


def take_away(run: StoredRun, results: ClassifyResults) -> None:
    values = {}
    if run.manifest.refitted == results.key:
        st.caption("Since it was scored, this model has been trained again on all your rows.")
    if results.metrics:
        label = "How often must the labels that nobody checks be right?"
        usual = max(round(100 * (results.settings.precision or 0.95)), 50)
        wanted = inputs.slider(label, "precision", usual, (50, 100), format="%d%%", width=460)
        values["precision"] = wanted / 100
        text.notes([str(results.predictions.cutoff(wanted / 100))])
    hint = "A table with a column of texts. Each gets a label, and doubtful ones are marked."
    title = f"Label a new file with {results.spec.title}"
    downloads.apply_to_upload(
        run,
        results,
        title,
        hint,
        "labelled",
        values,
        overview=lambda applied, write: dashboard(results.dashboard(applied), write),
    )
    with st.container(horizontal=True):
        downloads.export_button(run, results, "Leaderboard (XLSX)", "leaderboard.xlsx")
        downloads.export_button(run, results, "Leaderboard (CSV)", "leaderboard.csv")
