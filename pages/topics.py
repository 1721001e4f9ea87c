"""The topics page."""

from html import escape

import streamlit as st

from core.errors import counted, some_of
from core.runs.run import StoredRun
from core.tasks.topics.catalogue import TOPICS
from core.tasks.topics.results import TopicResults
from pages.widgets import analyses, charts, downloads, inputs, scores, text
from pages.widgets.maps.controls import show_map
from pages.widgets.retraining import train_again
from pages.widgets.scores import Figure
from pages.widgets.task_page import task_page

_ON_A_PAGE = 12
_TYPICAL = 5


def headline(run: StoredRun, results: TopicResults) -> list[Figure]:
    table, documents = results.topics(), run.manifest.counts["documents"]
    largest = table.iloc[int(table["share"].argmax())]
    scale = "above 0.1, they usually read as one subject"
    return [
        Figure(f"{len(table)}", "topics", f"in {counted(documents, 'document')}"),
        Figure(
            f"{largest['share']:.0%}",
            "of the text is about the largest topic",
            str(largest["name"]),
        ),
        Figure(
            f"{results.metrics['coherence']:.2f}", "for how well a topic's words go together", scale
        ),
    ]


def topics(run: StoredRun, results: TopicResults) -> None:
    table, given = results.topics(), results.given_names()
    st.caption(
        "Give the topics names of your own. They are saved at once, and kept if you train again."
    )
    if unused := results.unused_names():
        text.notes([f"These names fit no topic of this model: {some_of(unused, 20)}."])
    cards, pages = st.container(), -(-len(table) // _ON_A_PAGE)
    page = st.pagination(pages, key=f"{run.id}-topics") if pages > 1 else 1

    def save(topic: int, key: str) -> None:
        with text.refusals_shown():
            results.rename(topic, st.session_state[key])

    with cards, st.grid(2, min_column_width=340):
        for topic in range(len(table))[(page - 1) * _ON_A_PAGE :][:_ON_A_PAGE]:
            row, key = table.iloc[topic], f"{run.id}-{results.key}-name-{topic}"
            if st.session_state.get(key) != given[topic]:  # Setting it wipes what is half typed.
                st.session_state[key] = given[topic]
            with st.container(border=True, gap="xsmall"):
                st.text_input(
                    f"Name of topic {topic + 1}",
                    key=key,
                    max_chars=80,
                    placeholder=row["name"],
                    on_change=save,
                    args=(topic, key),
                )
                size = text.bar(
                    f"{row['share']:.1%} of the text",
                    row["share"],
                    f"its words go together: {row['coherence']:.2f}",
                )
                words, typical = _words(row["words"]), _typical(results, topic)
                st.html(f'<div class="wb-hit">{size}{words}{typical}</div>')


def _words(listed: str) -> str:
    words = [escape(word) for word in listed.split(", ")]
    return f"<p><strong>{', '.join(words[:5])}</strong> · {', '.join(words[5:])}</p>"


def _typical(results: TopicResults, topic: int) -> str:
    collection = results.collection
    passages = [
        f"<p>{escape(collection.texts[row][:350])}{'…' * (len(collection.texts[row]) > 350)} "
        f'<span class="wb-muted">{escape(collection.source_of(row))}, {share:.0%}</span></p>'
        for row, share in results.typical(topic, _TYPICAL)
    ]
    return f"<details><summary>Most typical documents</summary>{''.join(passages)}</details>"


def by_column(run: StoredRun, results: TopicResults) -> None:
    if not (columns := results.group_columns()):
        st.caption("This needs a table with a column such as year, or several files or folders.")
        return
    table = results.shares_by(inputs.menu("Column", "column", columns, width=300))
    figure = charts.share_grid(table.iloc[:, 1:], table.iloc[:, 0].tolist())
    charts.show(
        figure, "Each topic's share of each group", "by-column", 170 + 30 * len(table.columns)
    )
    st.caption(
        "The mean share in each group's documents, whose number is in brackets. Under about 30 "
        "documents, a difference may be chance."
    )
    analyses.table_button(
        run, table.reset_index(allow_duplicates=True).round(4), "This table", "by-group"
    )


def how_many(run: StoredRun, results: TopicResults) -> None:
    if (table := results.topic_count_scores) is None:
        st.caption("The other numbers of topics have not been tried.")
        return
    with st.grid(2, min_column_width=300):
        for column in ("coherence", "diversity"):
            figure = charts.line(table["topics"], table[column], "Topics", column.capitalize())
            charts.show(figure, f"The {column} at each number of topics", column, 260)
    st.caption(
        f"{results.suggested_topic_count()} is suggested: the most whose coherence × diversity "
        "is within a tenth of the best, in a quick factorisation. More give finer topics, and "
        "no number is the true one."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("Topics", 2, 200, len(results.topics()), width=140)
        left_out = results.settings.stop_words or ""
        unwanted = st.text_input("Words to leave out", left_out, placeholder="mr, ltd", width=300)
        if st.button("Train again", disabled=run.manifest.is_active, icon=":material/refresh:"):
            values = {"topics": count, "stop_words": unwanted or None}
            train_again(run, results, ", again", values, shown=run.manifest.shown)


def try_a_text(run: StoredRun, results: TopicResults) -> None:
    if (typed := inputs.lines("A text", "text", most=100_000)).strip():
        answer = results.ask(typed)
        text.notes(filter(None, [answer.note]))
        if bars := [
            text.bar(str(name), float(share), f"{float(share):.0%}")
            for name, share in answer.rows[:10]
        ]:
            st.html("".join(bars))


def take_away(run: StoredRun, results: TopicResults) -> None:
    hint = "Each document gets its share of every topic."
    downloads.apply_to_upload(run, results, "Find the topics of new documents", hint, "analysed")
    with st.container(horizontal=True):
        downloads.export_button(run, results, "Topics (CSV)", "topics.csv")
        for suffix in ("xlsx", "csv"):
            downloads.export_button(
                run, results, f"Documents' shares ({suffix.upper()})", f"shares.{suffix}", "shares"
            )


task_page(
    TOPICS,
    TopicResults,
    headline=headline,
    tabs={
        "Topics": topics,
        "Map": show_map,
        "By column": by_column,
        "How many": how_many,
        "Try a text": try_a_text,
        "Models": scores.leaderboard,
    },
    take_away=take_away,
)
