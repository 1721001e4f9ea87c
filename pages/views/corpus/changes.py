"""The words that rose, fell and moved between the earlier periods and the later."""

import streamlit as st

from core.corpus.groups import dated_columns, group_columns
from core.corpus.reader import moved_section
from core.runs.run import StoredRun
from core.runs.tables import keep_for_report
from core.tasks.corpora import TextResults
from pages.widgets import analyses, inputs, text
from pages.widgets.corpus import asking, moved
from pages.widgets.corpus.keyness import side_tables

_VIEWS = {"rates": "Rose and fell", "meanings": "Moved"}


def changes(run: StoredRun, results: TextResults) -> None:
    if not group_columns(results.corpus):
        st.caption(asking.NO_GROUPS)
        return
    asking.recall(results, "changes", by="along", first="periods-first", second="periods-second")
    with asking.row():
        is_dated = dated_columns(results.corpus)
        view = inputs.buttons("Show", "changes", _VIEWS) if is_dated else "meanings"
        question = asking.grouping(results, "changes", "along", "By")
        question = asking.terms(question) if view == "rates" else question
    with asking.row():
        question = asking.sides(results, question, "periods")
    if view == "meanings":
        analysis, seconds = (
            results.moved_analysis(question),
            8 + 6e-6 * run.manifest.counts["words"],
        )
        table = analyses.on_request(run, analysis, "Find the words that moved", seconds)
        if table is not None:
            keep_for_report(results, "moved", question)
            moved.ranking(run, moved_section(table))
        return
    section = asking.answer(results, "changes", question)
    assert section.table is not None
    st.markdown(text.plain(section.text))
    side_tables(section.table, ("Fell", "Rose"), "changes", "→")
    with st.container(horizontal=True):
        asking.take_away(run, results, "changes", section, "Every term")
    asking.method(section)
