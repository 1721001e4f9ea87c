import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.contract import Trained
from core.tasks.tag import scores as tag_scores
from core.tasks.tag.task import TagTask
from core.tasks.tag.texts import TaggedText, has_spans, tag_texts
from pages.widgets import downloads, scores, text
from pages.widgets.task_page import task_page

_ON_A_PAGE = 8


def summary(run: StoredRun, model: str) -> None:
    scores.score_table(run.spec, run.results().leaderboard())
    st.caption(run.spec.scores_help)


def _draw(tagged: TaggedText, trained: Trained) -> None:
    kinds = trained.table("types")["type"].tolist()
    text.labelled(tagged.runs(by_token=not has_spans(trained)), kinds)


def _stored(sentence: pd.DataFrame, column: str) -> TaggedText:
    return TaggedText.of_tokens(sentence["token"].tolist(), sentence[column].tolist())


def tag_a_text(run: StoredRun, model: str) -> None:
    assert isinstance(run.task, TagTask)
    trained = run.results(model)
    table = trained.table("predictions")
    richest = table.groupby("sentence")["tag"].nunique().idxmax()
    example = _stored(table[table["sentence"] == richest], "predicted")
    typed = st.text_area("A text to tag", example.text, 80, 20_000, key=f"{run.id}-typed")
    if typed == example.text:
        tagged = example
    else:
        with st.spinner("Tagging…"):
            (tagged,) = tag_texts(trained, run.task.settings, [typed])
    with st.container(border=True):
        _draw(tagged, trained)
    st.caption("A tagger knows the kind of text that it was trained on, and falters on any other.")


def _predictions(run: StoredRun, trained: Trained) -> pd.DataFrame:
    choices = {"Held-out sentences": "predictions", "Test file": "test_predictions"}
    if not trained.has_table("test_predictions"):
        return trained.table("predictions")
    chosen = st.radio("Scored on", choices, horizontal=True, key=f"{run.id}-scored-on")
    return trained.table(choices[chosen])


def by_type(run: StoredRun, model: str) -> None:
    trained = run.results(model)
    table = tag_scores.by_type(_predictions(run, trained), has_spans(trained))
    scores.table_with_shares(table, ["precision", "recall", "f1"], "The scores for each type")
    things = "spans" if has_spans(trained) else "tokens"
    st.caption(
        f"Precision is the share of the {things} found that are right, and recall the share of the "
        "true ones that were found. With under 30 true ones, neither is more than a hint."
    )


def mistakes(run: StoredRun, model: str) -> None:
    trained = run.results(model)
    table = _predictions(run, trained)
    if not len(wrong := table["sentence"][table["tag"] != table["predicted"]].unique()):
        st.caption("It made no mistake on these sentences.")
        return
    st.subheader("The commonest confusions", anchor=False)
    st.dataframe(tag_scores.confusions(table), hide_index=True, alt="The commonest wrong tags")
    st.subheader("Sentences with a mistake", anchor=False)
    st.caption("Your tags are above, and the model's below. Sometimes it is yours that are wrong.")
    cards, pages = st.container(), -(-len(wrong) // _ON_A_PAGE)
    page = st.pagination(pages, key=f"{run.id}-{model}-{pages}-mistakes") if pages > 1 else 1
    for number in wrong[(page - 1) * _ON_A_PAGE :][:_ON_A_PAGE]:
        with cards.container(border=True, gap="xsmall"):
            for column in ("tag", "predicted"):
                _draw(_stored(table[table["sentence"] == number], column), trained)


def take_away(run: StoredRun, model: str) -> None:
    hint = "A table or a file of texts gains a column for each type. Tokens gain their tags."
    downloads.apply_to_upload(
        run,
        model,
        "Tag a file",
        hint,
        "tagged",
        more_choices=["token_column", "layout"],
        own_format=("CoNLL", "conll"),
    )
    downloads.export_button(run, model, "Leaderboard (CSV)", "leaderboard.csv")


task_page(
    "tag",
    summary=summary,
    tabs={"Tag a text": tag_a_text, "By type": by_type, "Mistakes": mistakes},
    take_away=take_away,
)
