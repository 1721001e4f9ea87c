"""Choosing two corpora among a run's texts, and the words that moved between them."""

import pandas as pd
import streamlit as st

from core.errors import some_of
from core.runs.run import StoredRun
from core.tasks.vectors.results import (
    FEWEST_USES,
    CorpusPair,
    TwoCorpora,
    VectorResults,
    how_ranked,
)
from pages.views.vectors.shared import quoted
from pages.widgets import analyses, inputs, tables, text

_MOST_ROWS = 200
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
    seconds = 10 + 4e-6 * words + 7e-7 * min(max(5 * words, 2e7), 40 * words)
    table = analyses.on_request(run, analysis, "Find the words that moved", seconds)
    if table is None and (table := results.older_shifts(pair)) is None:
        return
    _ranking(run, table)
    moved: list[str] = table["word"].tolist()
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


def _ranking(run: StoredRun, table: pd.DataFrame) -> None:
    found = int(table["is_beyond_chance"].sum())
    st.markdown(
        f"**{found:,} of {len(table):,} words moved well beyond chance**, among those that each "
        f"corpus uses {FEWEST_USES} times. "
        + ("They come first." if found else "The first rows came nearest, and are only leads.")
    )
    shown = table.drop(columns=["first", "second"]).head(_MOST_ROWS).round(2)
    shown["is_beyond_chance"] = shown["is_beyond_chance"].map({1: "yes", 0: "no"})
    if "by_chance_from" in shown:
        chance = (shown.pop(name) for name in ("by_chance_from", "by_chance_to"))
        ranges = zip(shown["by_chance"], *chance, strict=True)
        shown["by_chance"] = [f"{mean:.2f} ({low:.2f} to {high:.2f})" for mean, low, high in ranges]
    tables.show(shown, "The words that moved", columns={"z": "z", "is_beyond_chance": "Stands out"})
    st.caption(how_ranked(table))
    analyses.table_button(run, table, "Every word's move", "shifts")
