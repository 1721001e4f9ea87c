"""Choosing two corpora among a run's texts, and the words that moved between them."""

import streamlit as st

from core.corpus.reader import moved_section
from core.errors import some_of
from core.runs.run import StoredRun
from core.tasks.vectors.results import CorpusPair, TwoCorpora, VectorResults
from pages.views.vectors.shared import quoted
from pages.widgets import analyses, inputs, text
from pages.widgets.corpus.moved import ranking

_SIDES = ("First corpus", "Second corpus")


def two_corpora(run: StoredRun, results: VectorResults) -> None:
    if not (corpora := results.two_corpora()).partitions:
        st.caption(
            "To see which words are used differently in two corpora, train on both: as two files, "
            "ZIPs or folders, or as a table with a group column such as year."
        )
        return
    pair = _choose(run, corpora)
    if not (pair.first and pair.second):
        st.caption("Give each corpus at least one part.")
        return
    if neither := corpora.left_out(pair):
        text.notes([f"In neither corpus: {some_of(neither, 12)}."])
    analysis, words = results.shift_analysis(pair), run.manifest.counts["words"]
    table = analyses.on_request(run, analysis, "Find the words that moved", 10 + 8e-6 * words)
    section = results.older_shifts(pair) if table is None else moved_section(table)
    if section is None or section.table is None:
        return
    ranking(run, section)
    moved: list[str] = section.table["word"].tolist()
    word = inputs.menu("Read a word in both", "moved", moved, width=360)
    with st.grid(2, min_column_width=300):
        for title, among in zip(_SIDES, corpora.masks(pair), strict=True):
            with st.card(title, border=True):
                passages = map(quoted, results.concordance(word, 6, among))
                st.html("".join(passages) or "<p>None was found.</p>")


def _choose(run: StoredRun, corpora: TwoCorpora) -> CorpusPair:
    """Show the choice that the run's journal holds, and save each change to it."""
    pair, state = corpora.chosen(), st.session_state
    names = list(corpora.sizes(pair.by).index)

    def change_side(side: int, key: str) -> None:
        corpora.assign(pair, side, state[key])

    if len(corpora.partitions) > 1:
        state[by_key := f"{run.id}-corpora-by"] = pair.by
        st.segmented_control(
            "Choose among",
            list(corpora.partitions),
            format_func=lambda by: f"{by.capitalize()}s",
            required=True,
            key=by_key,
            on_change=lambda: corpora.choose(corpora.chosen(state[by_key])),
        )
    with st.grid(2, min_column_width=260):
        for side, parts in enumerate((pair.first, pair.second)):
            state[key := f"{run.id}-corpora-{pair.by}-{side}"] = [p for p in parts if p in names]
            st.multiselect(_SIDES[side], names, key=key, on_change=change_side, args=(side, key))
    return pair
