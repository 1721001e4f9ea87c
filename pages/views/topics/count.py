"""How many topics to ask for, and training again with another number."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.topics.results import TopicResults
from pages.widgets import charts
from pages.widgets.retraining import train_again

_BY_WORDS = (
    "the most whose coherence × diversity is within a tenth of the best, in a quick factorisation."
)
_BY_MEANING = (
    "the number with the best silhouette, or more while that stays within a tenth of the best. "
    "The silhouette is how much nearer in meaning a text is to its own topic than to the next."
)


def how_many(run: StoredRun, results: TopicResults) -> None:
    if (table := results.topic_count_scores) is None:
        st.caption("The other numbers of topics have not been tried.")
        return
    with st.grid(2, min_column_width=300):
        for column in table.columns.drop("topics"):
            figure = charts.line(table["topics"], table[column], "Topics", column.capitalize())
            charts.show(figure, f"The {column} at each number of topics", column, 260)
    rule = _BY_MEANING if results.is_by_meaning else _BY_WORDS
    st.caption(
        f"{results.suggested_topic_count()} is suggested: {rule} More give finer topics, and no "
        "number is the true one."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("Topics", 2, 200, len(results.topics()), width=140)
        left_out = results.settings.stop_words or ""
        unwanted = st.text_input("Words to leave out", left_out, placeholder="mr, ltd", width=300)
        if st.button("Train again", disabled=run.manifest.is_active, icon=":material/refresh:"):
            values = {"topics": count, "stop_words": unwanted or None}
            train_again(run, results, ", again", values, shown=run.manifest.shown)
