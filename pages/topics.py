from html import escape

import streamlit as st

from core.collection.documents import collection_of
from core.errors import some_of
from core.runs.manifest import keep_shown
from core.runs.run import Run
from core.topics import results
from core.topics.choosing import suggested
from pages.widgets import charts, downloads, maps, scores, shell, studies, text
from pages.widgets.documents_again import train_again
from pages.widgets.task_page import task_page

_ON_A_PAGE = 12
_TYPICAL = 5


def summary(run: Run, model: str) -> None:
    topics, documents = len(run.trained().table("topics")), run.manifest.counts["documents"]
    st.markdown(f"**{topics} topics** in {documents:,} documents.")
    scores.score_table(run.spec, run.trained().leaderboard())
    st.caption(run.spec.scores_help)


def topics(run: Run, model: str) -> None:
    trained = run.trained(model)
    table, given = results.topic_table(trained), results.given_names(trained)
    st.caption("A name is saved at once, and follows its words into other models and later runs.")
    if unused := results.unused_names(trained):
        text.notes([f"These names fit no topic of {model}: {some_of(unused, 20)}."])
    cards, pages = st.container(), -(-len(table) // _ON_A_PAGE)
    page = st.pagination(pages, key=f"{run.id}-topics") if pages > 1 else 1

    def save(topic: int, key: str) -> None:
        with text.refusals_shown():
            results.rename(trained, topic, st.session_state[key])

    with cards, st.grid(2, min_column_width=340):
        for topic in range(len(table))[(page - 1) * _ON_A_PAGE :][:_ON_A_PAGE]:
            row, key = table.iloc[topic], f"{run.id}-{model}-name-{topic}"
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
                    f"Coherence {row['coherence']:.2f}",
                    row["share"],
                    f"{row['share']:.1%} of the text",
                )
                words, typical = _words(row["words"]), _typical(run, model, topic)
                st.html(f'<div class="wb-hit">{size}{words}{typical}</div>')


def _words(listed: str) -> str:
    words = [escape(word) for word in listed.split(", ")]
    return f"<p><strong>{', '.join(words[:5])}</strong> · {', '.join(words[5:])}</p>"


def _typical(run: Run, model: str, topic: int) -> str:
    collection = collection_of(run.trained(model))
    passages = [
        f"<p>{escape(collection.texts[row][:350])}{'…' * (len(collection.texts[row]) > 350)} "
        f'<span class="wb-muted">{escape(collection.source_of(row))}, {share:.0%}</span></p>'
        for row, share in results.typical(run.trained(model), topic, _TYPICAL)
    ]
    return f"<details><summary>Most typical documents</summary>{''.join(passages)}</details>"


def topic_map(run: Run, model: str) -> None:
    layout = maps.choose_layout(run, model)
    kinds = [name for name in results.names(run.trained(model)) if name in layout.points.groups]
    figure = charts.point_map(
        layout.positions, layout.points.labels, layout.points.groups, kinds=kinds
    )
    charts.show(figure, "A map of the passages", "map", maps.HEIGHT + 6 * len(kinds))
    st.caption(f"Passages with like shares lie together, marked by their largest. {layout.caption}")


def by_column(run: Run, model: str) -> None:
    trained = run.trained(model)
    if not (columns := results.group_columns(trained)):
        st.caption("This needs a table with a column such as year, or several files or folders.")
        return
    table = results.shares_by(trained, st.selectbox("Column", columns, width=300))
    figure = charts.share_grid(table.iloc[:, 1:], table.iloc[:, 0].tolist())
    charts.show(
        figure, "Each topic's share of each group", "by-column", 170 + 30 * len(table.columns)
    )
    st.caption(
        "The mean share in each group's documents, whose number is in brackets. Under about 30 "
        "documents, a difference may be chance."
    )
    studies.table_button(
        run, table.reset_index(allow_duplicates=True).round(4), "This table", "by-group"
    )


def how_many(run: Run, model: str) -> None:
    trained = run.trained(model)
    if not trained.has_table("trials"):
        st.caption("The other numbers of topics have not been tried.")
        return
    trials = trained.table("trials")
    with st.grid(2, min_column_width=300):
        for column in ("coherence", "diversity"):
            figure = charts.line(trials["topics"], trials[column], "Topics", column.capitalize())
            charts.show(figure, f"The {column} at each number of topics", column, 260)
    st.caption(
        f"{suggested(trials)} is suggested: the most whose coherence × diversity is within a "
        "tenth of the best, in a quick factorisation. More give finer topics, and no number is "
        "the true one."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("Topics", 2, 200, len(trained.table("topics")), width=140)
        left_out = run.manifest.settings.get("stop_words") or ""
        unwanted = st.text_input(
            "Words to leave out", str(left_out), placeholder="mr, ltd", width=300
        )
        if st.button("Train again", disabled=run.manifest.is_active, icon=":material/refresh:"):
            again = train_again(run, {"topics": count, "stop_words": unwanted or None}, ", again")
            if run.manifest.shown:
                keep_shown(run.folder.with_name(again), model)
            shell.open_run("topics", again)


def try_a_text(run: Run, model: str) -> None:
    if (typed := st.text_area("A text", max_chars=100_000, key=f"{run.id}-text")).strip():
        answer = run.ask(typed, model)
        text.notes(filter(None, [answer.note]))
        if bars := [
            text.bar(str(name), float(own), f"{float(own):.0%}") for name, own in answer.rows[:10]
        ]:
            st.html("".join(bars))


def take_away(run: Run, model: str) -> None:
    hint = "Each document gets its share of every topic."
    downloads.apply_to_upload(run, model, "Find the topics of new documents", hint, "analysed")
    with st.container(horizontal=True):
        downloads.export_button(run, model, "Topics (CSV)", "topics.csv")
        for suffix in ("xlsx", "csv"):
            downloads.export_button(
                run, model, f"Documents' shares ({suffix.upper()})", f"shares.{suffix}", "shares"
            )


task_page(
    "topics",
    summary=summary,
    tabs={
        "Topics": topics,
        "Map": topic_map,
        "By column": by_column,
        "How many": how_many,
        "Try a text": try_a_text,
    },
    take_away=take_away,
)
