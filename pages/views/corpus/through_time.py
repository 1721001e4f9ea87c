"""A word through time: its rate, and the company that it keeps in each period."""

from html import escape

import pandas as pd
import streamlit as st

from core.corpus.groups import group_columns
from core.corpus.question import Question
from core.runs.run import StoredRun
from core.tasks.corpora import TextResults
from pages.widgets import inputs, text
from pages.widgets.corpus import asking, figures, links

_STEADY = 0.8


def through_time(run: StoredRun, results: TextResults) -> None:
    if not group_columns(results.corpus):
        st.caption(asking.NO_GROUPS)
        return
    asking.recall(results, "trend", words="follow", by="along")
    with asking.row():
        hint = (
            "Part them with commas. Each may be a phrase or a pattern, such as `nuclear | atom*`."
        )
        example = results.example_words()
        words = inputs.line(
            "Words to follow", "follow", example, max_chars=500, width=360, help=hint
        )
        question = asking.grouping(results, "trend", "along", "By")
    question = question.model_copy(update={"words": words})
    if not (queries := question.lines()):
        return
    trend = asking.answer(results, "trend", question)
    st.markdown(text.plain(trend.text))
    figures.show(trend, "trend")
    with st.container(horizontal=True):
        asking.take_away(run, results, "trend", trend, "Rates")

    st.subheader("The company that it keeps", anchor=False)
    if len(queries) > 1:
        first = inputs.menu("Of", "company", queries, width=360)
        question = question.model_copy(update={"words": first})
    collocates, neighbours = (
        asking.answer(results, n, question) for n in ("collocates", "neighbours")
    )
    assert collocates.table is not None
    assert neighbours.table is not None
    if len(neighbours.table):
        st.html(_company(collocates.table, neighbours.table, question))
        st.caption("Click a word for its uses in that period. A neighbour in italics is unsteady.")
        figures.show(neighbours, "path")
    text.notes([collocates.text, neighbours.text])
    with st.container(horizontal=True):
        asking.take_away(run, results, "collocates", collocates, "Collocates")
        asking.take_away(run, results, "neighbours", neighbours, "Neighbours")
    asking.method(trend, collocates, neighbours)


def _company(collocates: pd.DataFrame, neighbours: pd.DataFrame, question: Question) -> str:
    rows = [
        "<tr><th></th><th>Uses</th><th>Collocates: beside it</th><th>Neighbours: used like it</th>"
    ]
    for period, near in neighbours.groupby("period", sort=False):
        within = question.by, str(period)
        beside = collocates.loc[collocates["period"] == period, "collocate"]
        alike = (
            links.link(word, *within, style="" if stays >= _STEADY else "unsteady")
            for word, stays in near[["neighbour", "stays"]].to_numpy()
        )
        uses = links.link(question.queries[0], *within, shown=f"{near['uses'].iloc[0]:,}")
        cells = uses, links.listed(beside, *within), ", ".join(alike)
        rows.append(f"<tr><th>{escape(str(period))}</th>{''.join(f'<td>{c}</td>' for c in cells)}")
    return f'<table class="wb-company">{"</tr>".join(rows)}</tr></table>'
