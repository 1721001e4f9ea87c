"""Setting models against one another, and two parts of a corpus."""

import pandas as pd
import streamlit as st

from core.errors import InputError
from core.runs.run import Run
from core.runs.studies import StudyOrder
from core.vectors import shifts
from core.vectors.questions import read_questions
from core.vectors.scores import score_own
from core.vectors.space import Trainable
from core.vectors.task import example_words
from pages.widgets import charts, scores, shell, studies, text
from pages.widgets.upload import in_turn, uploaded
from pages.widgets.vectors.neighbours import passages_html

_MOST_ROWS = 200


def models(run: Run, model: str) -> None:
    trained = run.trained(model)
    example = example_words(run.trained().model, 1)[0]
    query = st.text_input("Ask every model", example, key=f"{run.id}-every", width=360)
    with st.grid(min_column_width=170):
        for key in run.manifest.models if query.strip() else ():
            with st.card(key, border=True):
                try:
                    text.cosine_bars((str(w), float(c)) for w, c in run.ask(query, key).rows[:8])
                except InputError as unknown:
                    text.notes([str(unknown)])
    scores.score_table(run.spec, trained.leaderboard())
    st.caption(
        f"{run.spec.scores_help} WordSim-353 and SimLex-999 are rank correlations with people's "
        "ratings of word pairs, from −1 to 1. A test that the vocabulary barely covers is left out."
    )
    with st.expander("Analogies by section"):
        st.dataframe(trained.table("analogies"), hide_index=True, alt="Analogies by section")
    with st.expander("Your own analogies or rated pairs"), text.refusals_shown():
        label = "Four words a line (a is to b as c is to d), or two words and a rating"
        if files := uploaded(shell.workspace(), label, f"{run.id}-questions"):
            with in_turn(files):
                questions, keys = read_questions(files), run.manifest.models
            text.notes(questions.notes)
            rows = [{"model": key} | score_own(run.trained(key).model, questions) for key in keys]
            scores.score_table(run.spec, pd.DataFrame(rows))
    st.subheader("What each output layer costs", anchor=False)
    order = StudyOrder(model=run.trained().spec.key, kind="layers")
    if (costs := studies.study(run, order, "Time them on this machine", 15)) is not None:
        figure = charts.log_lines(costs, ["Words in the vocabulary", "Microseconds a prediction"])
        charts.show(figure, "Each output layer's cost as the vocabulary grows", "layers")
        st.caption(
            "The full softmax grows with the vocabulary V, the two-level one with √V and the "
            "Huffman tree with log V. Negative sampling slows only as its rows leave the cache."
        )


def two_corpora(run: Run, model: str) -> None:
    trained = run.trained()
    if not isinstance(trained.model, Trainable):
        st.caption("This needs a run that was trained on texts.")
        return
    texts = trained.table("texts")
    groups = shifts.groups_of(texts)
    names = list(shifts.in_order(groups).index)
    if len(names) < 2:
        st.caption(
            "To see which words are used differently in two corpora, train on both: as two files, "
            "ZIPs or folders, or as a table with a group column such as year."
        )
        return
    with st.grid(2, min_column_width=260):
        parts = [
            st.multiselect(title, names, own, key=f"{run.id}-{title}")
            for title, own in zip(
                ("First corpus", "Second corpus"), shifts.halves(groups), strict=True
            )
        ]
    if not all(parts) or set(parts[0]) & set(parts[1]):
        st.caption("Give each corpus at least one part, and no part to both.")
        return
    order = StudyOrder(model=trained.spec.key, kind="shifts", choices=list(map(sorted, parts)))
    seconds = 15 + 2e-6 * min(
        max(5 * run.manifest.counts["words"], 2e7), 40 * run.manifest.counts["words"]
    )
    if (table := studies.study(run, order, "Find the words that moved", seconds)) is not None:
        _moved(run, table, [texts[groups.isin(own)] for own in parts])


def _moved(run: Run, table: pd.DataFrame, parts: list[pd.DataFrame]) -> None:
    moved = table[table["is_beyond_chance"] == 1].drop(
        columns=["is_beyond_chance", "first", "second"]
    )
    st.caption(
        f"{len(moved):,} of the {len(table):,} words that each corpus uses {shifts.FEWEST_USES} "
        "times moved more than retraining alone moves them. Skip-gram is trained on each, and one "
        "space is rotated onto the other. “By chance” is the distance when the same passages are "
        "divided at random. By chance, under 1 word in 100 gets onto this list."
    )
    titles = {name: name.replace("_", " ").capitalize() for name in moved.columns}
    if len(shown := moved.head(_MOST_ROWS).round(2)):
        st.dataframe(shown, column_config=titles, hide_index=True, alt="The words that moved")
    studies.table_button(run, table, "Every word's move", "shifts")
    word: str = st.selectbox(
        "Read a word in both", table["word"].tolist(), key=f"{run.id}-moved", width=360
    )
    with st.grid(2, min_column_width=300):
        for title, texts in zip(("First corpus", "Second corpus"), parts, strict=True):
            with st.card(title, border=True):
                st.html("".join(passages_html(run, texts, word, 6)) or "<p>None was found.</p>")
