"""The labels that have been given so far, each of which can be changed."""

import pandas as pd
import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.classify.labelling.results import NO_LABEL, LabellingResults
from pages.widgets import inputs, text

_ON_A_PAGE, _LONGEST = 10, 1000
_NONE = "None of these"


def answers(run: StoredRun, results: LabellingResults) -> None:
    if (given := results.answered()).empty:
        st.caption("The texts that you label are listed here, where you can change your mind.")
        return
    titles = {name: name for name in results.classes()["label"]} | {NO_LABEL: _NONE}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        query = inputs.line("Find texts that contain", "find", width=270, icon=":material/search:")
        only = inputs.menu("Labelled as", "as", {"": "Any class"} | titles, width=270)
        given = given[given["text"].str.contains(query, case=False, regex=False)]
        given = given[given["label"] == only] if only else given
        st.caption(f"{counted(len(given), 'text')}, the latest first. A change is saved at once.")
    rows, pages = st.container(gap="xsmall"), -(-len(given) // _ON_A_PAGE)
    page = min(st.pagination(pages, key=f"{run.id}-answers"), pages) if pages > 1 else 1
    for _, row in given.iloc[(page - 1) * _ON_A_PAGE :][:_ON_A_PAGE].iterrows():
        with rows.container(border=True):
            _answer(run, results, row, titles)


def _answer(
    run: StoredRun, results: LabellingResults, row: pd.Series, titles: dict[str, str]
) -> None:
    key = f"{run.id}-answer-{row['key']}"

    def save() -> None:
        with text.refusals_shown():
            results.answer(row["key"], st.session_state[key])

    words, label = st.columns([3, 1], vertical_alignment="center")
    with words:
        text.paragraph(row["text"][:_LONGEST], "Drawn at random:" * bool(row["is_audit"]))
    st.session_state[key] = row["label"]
    label.selectbox(
        "Your label",
        titles,
        format_func=titles.__getitem__,
        key=key,
        on_change=save,
        label_visibility="collapsed",
    )
