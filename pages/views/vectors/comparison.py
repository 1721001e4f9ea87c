"""Setting models against one another."""

import pandas as pd
import streamlit as st

from core.errors import InputError
from core.runs.analyses import AnalysisRequest
from core.runs.run import StoredRun
from core.tasks.vectors.questions import read_questions
from core.tasks.vectors.scores import score_own
from core.tasks.vectors.task import example_words
from pages.widgets import analyses, charts, scores, shell, text
from pages.widgets.upload import in_turn, uploaded


def models(run: StoredRun, model: str) -> None:
    trained = run.results(model)
    example = example_words(run.results().model, 1)[0]
    query = st.text_input(
        "Ask every model", example, key=f"{run.id}-every", persist_state="session", width=360
    )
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
            rows = [{"model": key} | score_own(run.results(key).model, questions) for key in keys]
            scores.score_table(run.spec, pd.DataFrame(rows))
    st.subheader("What each output layer costs", anchor=False)
    order = AnalysisRequest(model=run.results().spec.key, kind="layers")
    if (costs := analyses.study(run, order, "Time them on this machine", 15)) is not None:
        figure = charts.log_lines(costs, ["Words in the vocabulary", "Microseconds a prediction"])
        charts.show(figure, "Each output layer's cost as the vocabulary grows", "layers")
        st.caption(
            "The full softmax grows with the vocabulary V, the two-level one with √V and the "
            "Huffman tree with log V. Negative sampling slows only as its rows leave the cache."
        )
