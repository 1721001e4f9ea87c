"""Setting models against one another."""

import streamlit as st

from core.errors import InputError
from core.runs.run import StoredRun
from core.tasks.vectors.results import VectorResults, read_questions
from pages.widgets import analyses, charts, inputs, scores, shell, tables, text
from pages.widgets.upload import large_read_lock, uploaded


def models(run: StoredRun, results: VectorResults) -> None:
    query = inputs.line("Ask every model", "every", results.example_word(), width=360)
    with st.grid(min_column_width=170):
        for key in run.manifest.models if query else ():
            with st.card(run.spec.model(key).title, border=True):
                try:
                    text.cosine_bars(results.of(key).neighbours(query, 8).nearest)
                except InputError as unknown:
                    text.notes([str(unknown)])
    scores.score_table(run.spec, results.leaderboard())
    st.caption(
        f"{run.spec.scores_help} WordSim-353 and SimLex-999 are rank correlations with people's "
        "ratings of word pairs, from −1 to 1. A test that the vocabulary barely covers is left out."
    )
    with st.expander("Analogies by section"):
        tables.show(results.analogy_sections, "Analogies by section")
    with st.expander("Your own analogies or rated pairs"), text.refusals_shown():
        label = "Four words a line (a is to b as c is to d), or two words and a rating"
        if files := uploaded(shell.workspace(), label, f"{run.id}-questions"):
            with large_read_lock(files):
                questions = read_questions(files)
            text.notes(questions.notes)
            scores.score_table(run.spec, results.scores_on(questions))
    st.subheader("What each output layer costs", anchor=False)
    analysis = results.layer_cost_analysis()
    if (costs := analyses.on_request(run, analysis, "Time them on this machine", 15)) is not None:
        figure = charts.log_lines(costs, ["Words in the vocabulary", "Microseconds a prediction"])
        charts.show(figure, "Each output layer's cost as the vocabulary grows", "layers")
        st.caption(
            "The full softmax grows with the vocabulary V, the two-level one with √V and the "
            "Huffman tree with log V. Negative sampling slows only as its rows leave the cache."
        )
