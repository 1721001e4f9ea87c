"""A classifier's headline figures, and its answers to a typed text."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.classify.catalogue import BASELINE
from core.tasks.classify.results import ClassifyResults
from core.tasks.spec import Ability
from pages.widgets import inputs, text
from pages.widgets.scores import Figure

_ASKED_AT_FIRST, _MOST_EXPLAINED = 3, 4


def headline(run: StoredRun, results: ClassifyResults) -> list[Figure]:
    counts, metrics = run.manifest.counts, results.metrics
    classes = Figure(
        f"{counts['classes']:,}", "classes", f"learnt from {len(results.rows):,} texts"
    )
    if not metrics:
        return [classes]
    predictions = results.predictions
    unseen = f"{counts['held-out texts']:,} texts that it had not seen"
    baseline, measure = predictions.baseline().metrics(), results.measure
    low, high = metrics[f"{measure}_low"], metrics[f"{measure}_high"]
    right = Figure(f"{metrics['accuracy']:.1%}", f"exactly right on {unseen}")
    sure = Figure(
        f"{predictions.cutoff(0.95).coverage:.0%}",
        "of texts need no checking",
        "it is sure of those, and 19 in 20 are right",
    )
    if measure == "mean_error":
        spread = f"expect {low:.2f} to {high:.2f}; always guessing gives {baseline[measure]:.2f}"
        off = Figure(f"{metrics[measure]:.2f}", "is how far off a rating is, on average", spread)
        return [off, right, Figure(f"{metrics['within_one']:.0%}", "right or off by one"), classes]
    if measure == "macro_f1":
        spread = f"expect {low:.0%} to {high:.0%}; always guessing gives {baseline[measure]:.0%}"
        meaning = "for how well it finds each label, rare or common"
        return [Figure(f"{metrics[measure]:.1%}", meaning, spread), right, sure, classes]
    return [
        Figure(right.value, f"right on {unseen}", f"expect {low:.0%} to {high:.0%} on others"),
        Figure(
            f"{baseline[measure]:.0%}",
            "right by always giving the commonest label",
            "the score to beat",
        ),
        sure,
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
    if not results.model.recognises(typed):
        return
    words, labels = st.columns([5, 2], vertical_alignment="center")
    given, are_sets = results.labels_given(typed), results.predictions.are_sets
    top = [(str(label), float(share)) for label, share in answer.rows[: max(len(given), 3)]]
    bars = (
        text.chance("✓ " * (are_sets and label in given) + label, share) for label, share in top
    )
    labels.html("".join(bars))
    with words:
        if Ability.EXPLAINS not in results.spec.abilities:
            st.caption(f"**{results.spec.title}** does not read the text.")
            return
        has_moved = False
        for label in given[:_MOST_EXPLAINED] or [top[0][0]]:
            if are_sets:
                text.notes(
                    [f"For “{label}”:" if given else f"It gives no label. Nearest is “{label}”:"]
                )
            text.highlighted(weights := results.model.explain(typed, label))
            has_moved |= any(weight for _, weight in weights)
        none = " No single word here moved its answer." * (not has_moved)
        how = f"The words are shaded by {results.model.explanation_method}."
        st.caption(f"**{results.spec.title}**: {results.spec.summary}{none}", help=how)
