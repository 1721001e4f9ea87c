"""The tagging page."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.tag.catalogue import TAG
from core.tasks.tag.results import Predictions, TaggedText, TagResults
from pages.views.tag.queue import tag_sentences
from pages.widgets import downloads, inputs, scores, tables, text
from pages.widgets.scores import Figure
from pages.widgets.task_page import View, task_page

_ON_A_PAGE = 8


def headline(run: StoredRun, results: TagResults) -> list[Figure]:
    said = [
        (
            "span_precision",
            "of the spans that it marks are right",
            "a span is a name, a size or the like",
        ),
        ("span_recall", "of the true spans are found", "in sentences that it had not seen"),
        ("accuracy", "of the words get the right tag", "in sentences that it had not seen"),
        ("unseen_accuracy", "of new words get the right tag", "by their spelling and context"),
    ]
    if not (metrics := results.metrics):
        return [
            Figure(
                "No score", "until it has learnt from your tags", "a hundred sentences are a start"
            )
        ]
    return [Figure(f"{metrics[key]:.1%}", *words) for key, *words in said if key in metrics]


def _draw(tagged: TaggedText, results: TagResults) -> None:
    text.labelled(tagged.segments(by_token=not results.has_spans), results.types())


def tag_a_text(run: StoredRun, results: TagResults) -> None:
    tagged = results.example()  # Its tags are stored, so the page opens without loading the model.
    typed = inputs.lines("A text to tag", "text", tagged.text)
    if typed != tagged.text:
        with st.spinner("Tagging…"):
            (tagged,) = results.tag([typed])
    with st.container(border=True):
        _draw(tagged, results)
    st.caption("A tagger does best on the kind of text that it was trained on.")


def _choose_predictions(run: StoredRun, results: TagResults) -> Predictions:
    if (test := results.test_predictions()) is None:
        return results.predictions()
    choices = {"Held-out sentences": results.predictions(), "Test file": test}
    return choices[inputs.buttons("Scored on", "scored-on", list(choices))]


def by_type(run: StoredRun, results: TagResults) -> None:
    table = _choose_predictions(run, results).by_type()
    tables.show(table, "The scores for each type", shares=["precision", "recall", "f1"])
    things = "spans" if results.has_spans else "tokens"
    st.caption(
        f"Precision is the share of the {things} found that are right, and recall the share of the "
        "true ones that were found. F1 joins the two. For a type with under 30 true ones, "
        "all three are rough."
    )


def mistakes(run: StoredRun, results: TagResults) -> None:
    predictions = _choose_predictions(run, results)
    if not len(wrong := predictions.mistakes()["sentence"].unique()):
        st.caption("It made no mistake on these sentences.")
        return
    st.subheader("The commonest confusions", anchor=False)
    tables.show(predictions.confusions(), "The commonest wrong tags")
    st.subheader("Sentences with a mistake", anchor=False)
    st.caption("Your tags are above, and the model's below. Sometimes it is yours that are wrong.")
    cards, pages = st.container(), -(-len(wrong) // _ON_A_PAGE)
    page = st.pagination(pages, key=f"{run.id}-{results.key}-{pages}-mistakes") if pages > 1 else 1
    for number in wrong[(page - 1) * _ON_A_PAGE :][:_ON_A_PAGE]:
        with cards.container(border=True, gap="xsmall"):
            for column in ("tag", "predicted"):
                _draw(predictions.sentence(number, column), results)


def take_away(run: StoredRun, results: TagResults) -> None:
    hint = "A table or a file of texts gains a column for each type. Tokens gain their tags."
    choices, conll = ["token_column", "layout"], ("CoNLL", "conll")
    downloads.apply_to_upload(
        run, results, "Tag a file", hint, "tagged", more_choices=choices, own_format=conll
    )
    with st.container(horizontal=True):
        if any(answer.tags for answer in results.queue().answers()):
            downloads.export_button(
                run, results, "Tagged sentences (CoNLL)", "tagged.conll", "tagged"
            )
        if results.metrics:
            downloads.export_button(run, results, "Leaderboard (CSV)", "leaderboard.csv")


def tabs(results: TagResults) -> dict[str, View[TagResults]]:
    views: dict[str, View[TagResults]] = (
        {"Tag sentences": tag_sentences} if results.queue().texts else {}
    )
    scored = {"By type": by_type, "Mistakes": mistakes, "Models": scores.leaderboard}
    return views | {"Tag a text": tag_a_text} | (scored if results.metrics else {})


task_page(TAG, TagResults, headline=headline, tabs=tabs, take_away=take_away)
