"""The classifiers' page."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.classify.catalogue import BASELINE, CLASSIFY
from core.tasks.classify.results import ClassifyResults
from core.tasks.spec import Ability
from pages.views.classify import comparison
from pages.views.classify.classes import class_choices
from pages.views.classify.wrong_labels import wrong_labels
from pages.widgets import downloads, text
from pages.widgets.task_page import task_page

_ASKED_AT_FIRST = 3


def try_text(run: StoredRun, results: ClassifyResults) -> None:
    model, ranked = results.key, results.leaderboard()["model"].tolist()
    first = list(dict.fromkeys([model, *(key for key in ranked if key != BASELINE)]))
    with st.form("try", border=False):
        typed = st.text_area(
            "A text to classify", height=80, max_chars=20_000, key=f"{run.id}-text"
        )
        keys = st.multiselect("Ask", ranked, first[:_ASKED_AT_FIRST], key=f"{run.id}-{model}-asked")
        st.form_submit_button("Classify", type="primary")
    if not typed.strip():
        return
    st.caption(
        "Blue words speak for a model's answer; orange, underlined ones speak against it. "
        "Attention shows only where a model looked."
    )
    for key in keys:
        with st.card(key, border=True), st.spinner("Asking…"), text.refusals_shown():
            _answer(results.of(key), typed)


def _answer(results: ClassifyResults, typed: str) -> None:
    if (answer := results.ask(typed)).note:
        text.warnings([answer.note])
        return
    labels, words = st.columns([1, 2])
    top = [(str(label), float(share)) for label, share in answer.rows[:3]]
    labels.html("".join(text.bar(label, share, f"{share:.0%}") for label, share in top))
    with words:
        if Ability.EXPLAINS in results.spec.abilities:
            text.highlighted(weights := results.model.explain(typed, top[0][0]))
            none = "" if any(w for _, w in weights) else " No single word here moved its answer."
            st.caption(f"By {results.model.explanation_method}.{none}")
        else:
            st.caption("It does not read the text.")


def take_away(run: StoredRun, results: ClassifyResults) -> None:
    model, values = results.key, {}
    if run.manifest.refitted == model:
        st.caption(f"Since it was scored, {model} has been trained again on all your rows.")
    if results.metrics:
        wanted = st.slider(
            "How often must the labels that nobody checks be right?",
            50,
            100,
            round(100 * (results.settings.precision or 0.95)),
            format="%d%%",
            key=f"{run.id}-precision",
            width=460,
        )
        values["precision"] = wanted / 100
        text.notes([str(results.predictions.cutoff(wanted / 100))])
    hint = "A table with a column of texts. Each gets a label, and doubtful ones get needs_review."
    title = f"Label a new file with {model}"
    downloads.apply_to_upload(run, results, title, hint, "labelled", values)
    with st.container(horizontal=True):
        downloads.export_button(run, results, "Leaderboard (XLSX)", "leaderboard.xlsx")
        downloads.export_button(run, results, "Leaderboard (CSV)", "leaderboard.csv")


task_page(
    CLASSIFY,
    ClassifyResults,
    before_training=class_choices,
    summary=comparison.summary,
    tabs={
        "Compare": comparison.compare,
        "Confusion": comparison.confusion,
        "Disagreements": comparison.disagreements,
        "Map": comparison.text_map,
        "Wrong labels": wrong_labels,
        "Try a text": try_text,
    },
    take_away=take_away,
)
