"""The topics' shares of the text in each period."""

import streamlit as st

from core.corpus.groups import dated_columns
from core.runs.run import StoredRun
from core.tasks.topics.results import TopicResults
from pages.widgets import inputs, text
from pages.widgets.corpus import asking, figures


def over_time(run: StoredRun, results: TopicResults) -> None:
    if not dated_columns(results.corpus):
        st.caption("This needs a column of dates or years, or a year in each file's name.")
        return
    names = {str(number): name for number, name in enumerate(results.names(), 1)}
    asking.recall(results, "over-time", by="along", first="topics")
    with asking.row():
        question = asking.grouping(results, "over-time", "along", "By")
        empty = "Those that changed most"
        chosen = inputs.several("Topics", "topics", names, [], placeholder=empty, max_selections=7)
    section = asking.answer(
        results, "over-time", question.model_copy(update={"first": tuple(chosen)})
    )
    figures.show(section, "over-time", are_words=False)
    text.notes([section.text])
    with st.container(horizontal=True):
        asking.take_away(run, results, "over-time", section, "Shares")
    asking.method(section)
