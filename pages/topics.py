"""The topics page."""

import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.topics.catalogue import TOPICS
from core.tasks.topics.results import TopicResults
from pages.views.topics.cards import topics
from pages.views.topics.count import how_many
from pages.views.topics.over_time import over_time
from pages.widgets import analyses, charts, downloads, inputs, scores, text
from pages.widgets.corpus.concordance import concordance
from pages.widgets.corpus.keyness import EACH_GROUP, TWO_SIDES, keyness
from pages.widgets.corpus.links import CONCORDANCE
from pages.widgets.maps.controls import show_map
from pages.widgets.scores import Figure
from pages.widgets.task_page import task_page


def headline(run: StoredRun, results: TopicResults) -> list[Figure]:
    table, documents = results.topics(), run.manifest.counts["documents"]
    largest = table.iloc[int(table["share"].argmax())]
    scale = "above 0.1, they usually read as one subject"
    figures = [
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
    if outliers := len(results.outliers()):
        detail = f"{counted(outliers, 'text')} unlike the rest"
        figures.insert(2, Figure(f"{results.outlier_share():.1%}", "with no topic", detail))
    return figures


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


def topic_words(run: StoredRun, results: TopicResults) -> None:
    if len(results.collection.texts) > run.manifest.counts["documents"]:
        st.caption("Each whole document goes with its largest topic, so a topic may have none.")
    keyness(run, results, (EACH_GROUP, TWO_SIDES))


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
    hint += " One that fits none gets “no topic”." * results.is_by_meaning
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
        "Over time": over_time,
        "By column": by_column,
        "Words": topic_words,
        CONCORDANCE: concordance,
        "How many": how_many,
        "Try a text": try_a_text,
        "Models": scores.leaderboard,
    },
    take_away=take_away,
)
