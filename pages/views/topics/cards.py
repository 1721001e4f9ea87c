"""A card for each topic, with its name, words and typical texts."""

from html import escape

import streamlit as st

from core.errors import counted, some_of
from core.runs.run import StoredRun
from core.tasks.topics.results import TopicResults
from pages.views.topics import classes
from pages.widgets import text
from pages.widgets.corpus.links import link

_ON_A_PAGE = 12
_TYPICAL = 5


def topics(run: StoredRun, results: TopicResults) -> None:
    table, given = results.topics(), results.given_names()
    st.caption(
        "Give the topics names of your own. They are saved at once, and kept if you train again. "
        "Topics that you give the same name become one class."
    )
    classes.make_classes(run, results)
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
                classes.tick_box(run, results, topic)
        if page == pages and len(results.outliers()):
            _outliers(results)


def _outliers(results: TopicResults) -> None:
    rows, share = results.outliers(), results.outlier_share()
    size = text.bar(f"{share:.1%} of the text", share, counted(len(rows), "text"))
    some = "".join(_passage(results, row) for row in rows[:: -(-len(rows) // _TYPICAL)])
    with st.container(border=True):
        st.html(
            f'<div class="wb-hit"><p><strong>No topic</strong></p>{size}'
            "<p>These are far in meaning from every topic, or from all the other texts.</p>"
            f"<details><summary>Some of them</summary>{some}</details></div>"
        )


def _words(listed: str) -> str:
    words = [link(word) for word in listed.split(", ")]
    rest = f" · {', '.join(words[5:])}" if words[5:] else ""
    return f"<p><strong>{', '.join(words[:5])}</strong>{rest}</p>"


def _typical(results: TopicResults, topic: int) -> str:
    passages = [
        # Nearly every member of a cluster has all of its share there.
        _passage(results, row, "" if results.is_by_meaning else f", {share:.0%}")
        for row, share in results.typical(topic, _TYPICAL)
    ]
    shown = passages.pop(0) if results.is_by_meaning and passages else ""
    title = "More typical texts" if shown else "Most typical documents"
    return f"{shown}<details><summary>{title}</summary>{''.join(passages)}</details>"


def _passage(results: TopicResults, row: int, remark: str = "") -> str:
    passage, source = results.collection.texts[row], results.collection.source_of(row)
    return (
        f"<p>{escape(passage[:350])}{'…' * (len(passage) > 350)} "
        f'<span class="wb-muted">{escape(source)}{remark}</span></p>'
    )
