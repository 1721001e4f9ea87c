"""A classifier's headline figures, and its answers to a typed text."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.classify.catalogue import BASELINE
from core.tasks.classify.results import ClassifyResults
from core.tasks.spec import Ability
from pages.widgets import inputs, text
from pages.widgets.scores import Figure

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
