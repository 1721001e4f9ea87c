"""What sets one side apart from another, or each group from the rest."""

from html import escape

import pandas as pd
import streamlit as st

from core.corpus.groups import group_columns
from core.corpus.question import Question
from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.corpora import TextResults
from pages.widgets import inputs, text
from pages.widgets.corpus import asking, figures, links

TWO_SIDES, EACH_GROUP = "Two sides", "Each group"

_MOST_ROWS = 300
_COLUMNS = {
    "times_as_often": st.column_config.NumberColumn(
        "Times as often", format="%.1f", help="A cautious figure: the prior pulls it towards 1."
    ),
    "uses": st.column_config.Column("Uses", help="On the first side, and on the second."),
    "documents": st.column_config.Column("Documents", help="On the first side, and on the second."),
    "is_distinctive": "Beyond chance",
}


def keyness(
    run: StoredRun, results: TextResults, views: tuple[str, str] = (TWO_SIDES, EACH_GROUP)
) -> None:
    if not group_columns(results.corpus):
        st.caption(asking.NO_GROUPS)
        return
    asking.recall(results, "keyness", by="by", first="groups-first", second="groups-second")
    with asking.row():
        view = inputs.buttons("Show", "show", views)
        question = asking.terms(asking.grouping(results, "keyness", "by"))
    (_two_sides if view == TWO_SIDES else _each_group)(run, results, question)


def _two_sides(run: StoredRun, results: TextResults, question: Question) -> None:
    with asking.row():
        question = asking.sides(results, question, "groups")
    section, reader = asking.answer(results, "keyness", question), results.reader(question)
    assert section.table is not None
    st.markdown(text.plain(section.text))
    figures.show(section, "keyness")
    names = reader.sides(reader.groups).names
    side_tables(section.table, (f"More in {names[0]}", f"More in {names[1]}"), "keyness")
    with st.container(horizontal=True):
        asking.take_away(run, results, "keyness", section, "Every term")
    asking.method(section)


def side_tables(
    table: pd.DataFrame, titles: tuple[str, str], key: str, between: str = "vs"
) -> None:
    """Draw the first side's strongest terms beside the second's."""
    with st.grid(2, min_column_width=420):
        for title, is_first in zip(titles, (True, False), strict=True):
            own = table[(table["log_odds"] > 0) == is_first].head(_MOST_ROWS)
            shown = own[["term", "times_as_often"]].copy()
            for unit in ("uses", "documents"):
                counts = own[[f"{unit}_in_first", f"{unit}_in_second"]].to_numpy()
                shown[unit] = [f"{first:,} {between} {second:,}" for first, second in counts]
            shown["is_distinctive"] = own["is_distinctive"].map({1: "yes", 0: "no"})
            with st.container(gap="xsmall"):
                st.subheader(text.plain(title), anchor=False)
                links.word_table(shown, title, f"{key}-{is_first}", _COLUMNS, part_of_page=0.5)
    st.caption("Click a term, in a chart or a table, for its every use.")


def _each_group(run: StoredRun, results: TextResults, question: Question) -> None:
    section = asking.answer(results, "groups", question)
    assert section.table is not None
    st.markdown(text.plain(f"{section.text} Click one for its every use there."))
    rows = (
        f'<div class="wb-row"><div><strong>{escape(name)}</strong><br><span class="wb-muted">'
        f"{counted(documents, 'document')}, {counted(found, 'term')}"
        f"{', by passages' * (unit == 'passages')}</span></div><div>"
        f"{links.listed(terms.split(', '), question.by, name) or 'Nothing beyond chance.'}"
        "</div></div>"
        for name, documents, unit, found, terms in section.table.to_numpy()
    )
    st.html(f"<div>{''.join(rows)}</div>")
    with st.container(horizontal=True):
        asking.take_away(run, results, "groups", section, "This table")
    asking.method(section)
