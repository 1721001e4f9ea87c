"""The classifiers' page."""

from functools import partial

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.classify.catalogue import BASELINE, CLASSIFY
from core.tasks.classify.results import ClassifyResults
from core.tasks.spec import Ability
from pages.views.classify import comparison
from pages.views.classify.classes import class_choices
from pages.views.classify.wrong_labels import wrong_labels
from pages.widgets import downloads, inputs, text
from pages.widgets.maps.controls import show_map
from pages.widgets.scores import Figure
from pages.widgets.task_page import task_page

_ASKED_AT_FIRST = 3


def headline(run: StoredRun, results: ClassifyResults) -> list[Figure]:
    counts, metrics = run.manifest.counts, results.metrics
    classes = Figure(
        f"{counts['classes']:,}", "classes", f"learnt from {len(results.rows):,} texts"
    )
    if not metrics:
        return [classes]
    baseline, cutoff = results.predictions.baseline().mean(), results.predictions.cutoff(0.95)
    return [
        Figure(
            f"{metrics['accuracy']:.1%}",
            f"right on {counts['held-out texts']:,} texts that it had not seen",
            f"expect {metrics['accuracy_low']:.0%} to {metrics['accuracy_high']:.0%} on others",
        ),
        Figure(
            f"{baseline:.0%}", "right by always giving the commonest label", "the score to beat"
        ),
        Figure(
            f"{cutoff.coverage:.0%}",
            "of texts need no checking",
            "it is sure of those, and 19 in 20 are right",
        ),
        classes,
    ]


def try_text(run: StoredRun, results: ClassifyResults) -> None:
    titles = run.spec.titles(results.leaderboard()["model"])
    first = list(dict.fromkeys([results.key, *(key for key in titles if key != BASELINE)]))
    typed = inputs.lines("A text to classify", "text", results.example_text(), height=68)
    st.caption("Blue words speak for a model's answer, and orange, underlined ones against it.")
    answers = st.container(gap="xsmall")
    keys = inputs.several("Models to ask", "ask", titles, first[:_ASKED_AT_FIRST])
    for key in keys if typed.strip() else ():
        with answers.container(border=True), st.spinner("Asking…"), text.refusals_shown():
            _answer(results.of(key), typed)


def _answer(results: ClassifyResults, typed: str) -> None:
    if (answer := results.ask(typed)).note:
        text.warnings([f"{results.spec.title}: {answer.note}"])
        return
    words, labels = st.columns([5, 2], vertical_alignment="center")
    top = [(str(label), float(share)) for label, share in answer.rows[:3]]
    labels.html("".join(text.chance(label, share) for label, share in top))
    with words:
        if Ability.EXPLAINS in results.spec.abilities:
            text.highlighted(weights := results.model.explain(typed, top[0][0]))
            none = "" if any(w for _, w in weights) else " No single word here moved its answer."
            how = f"The words are shaded by {results.model.explanation_method}."
            st.caption(f"**{results.spec.title}**: {results.spec.summary}{none}", help=how)
        else:
            st.caption(f"**{results.spec.title}** does not read the text.")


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
    downloads.apply_to_upload(run, results, title, hint, "labelled", values)
    with st.container(horizontal=True):
        downloads.export_button(run, results, "Leaderboard (XLSX)", "leaderboard.xlsx")
        downloads.export_button(run, results, "Leaderboard (CSV)", "leaderboard.csv")


task_page(
    CLASSIFY,
    ClassifyResults,
    before_training=class_choices,
    headline=headline,
    tabs={
        "Try a text": try_text,
        "Map": partial(
            show_map,
            advice="Only held-out texts have a prediction: crosses are wrong, and rings unsure.",
        ),
        "Confusion": comparison.confusion,
        "Wrong labels": wrong_labels,
        "Models": comparison.compare,
        "Disagreements": comparison.disagreements,
    },
    take_away=take_away,
)
