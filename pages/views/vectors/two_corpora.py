"""Choosing two corpora among a run's texts, and the words that moved between them."""

import pandas as pd
import streamlit as st

from core.errors import some_of
from core.runs.analyses import AnalysisRequest
from core.runs.run import StoredRun
from core.tasks.vectors import corpora, shifts
from core.tasks.vectors.corpora import Choice
from core.tasks.vectors.reports import DISTANCES, HOW_RANKED, SHIFTS
from pages.views.vectors.neighbours import passages_html
from pages.widgets import analyses, text

_MOST_ROWS = 200
_SIDES = {"first": "First corpus", "second": "Second corpus"}
_WAYS = {"group": "Groups", "input": "Inputs", "folder": "Folders", "file": "Files"}


def two_corpora(run: StoredRun, model: str) -> None:
    trained = run.results()
    if not (ways := corpora.partitions(trained.table("texts"))):
        st.caption(
            "To see which words are used differently in two corpora, train on both: as two files, "
            "ZIPs or folders, or as a table with a group column such as year."
        )
        return
    choice = _choose(run, ways)
    if not (choice.first and choice.second):
        st.caption("Give each corpus at least one part.")
        return
    parts = ways[choice.by]
    if neither := corpora.left_out(choice, parts):
        text.notes([f"In neither corpus: {some_of(neither, 12)}."])
    lists, words = choice.as_lists(), run.manifest.counts["words"]
    order = AnalysisRequest(model=trained.spec.key, kind=SHIFTS, choices=lists)
    seconds = 10 + 4e-6 * words + 7e-7 * min(max(5 * words, 2e7), 40 * words)
    table, kind = analyses.study(run, order, "Find the words that moved", seconds), SHIFTS
    if table is None:
        earlier = AnalysisRequest(model=trained.spec.key, kind=DISTANCES, choices=lists[:2])
        table, kind = earlier.stored(run), DISTANCES
    if table is not None:
        _ranking(run, table, kind)
        _passages(run, table, [parts.isin(choice.first), parts.isin(choice.second)])


def _choose(run: StoredRun, ways: dict[str, pd.Series]) -> Choice:
    """Show the choice that the run's journal holds, and save each change to it."""
    journal, state = run.results().journal, st.session_state
    choice = corpora.saved_choice(journal, ways)
    names = list(corpora.in_order(ways[choice.by]).index)

    def change_way(key: str) -> None:
        corpora.save_choice(journal, corpora.saved_choice(journal, ways, state[key]))

    def change_side(side: str, key: str) -> None:
        """A part that is put in one corpus leaves the other."""
        sides = {own: [n for n in getattr(choice, own) if n not in state[key]] for own in _SIDES}
        sides[side] = state[key]
        corpora.save_choice(journal, Choice(sides["first"], sides["second"], choice.by))

    if len(ways) > 1:
        state[key := f"{run.id}-corpora-by"] = choice.by
        st.segmented_control(
            "Choose among",
            list(ways),
            format_func=_WAYS.__getitem__,
            required=True,
            key=key,
            on_change=change_way,
            args=(key,),
        )
    with st.grid(2, min_column_width=260):
        for side, title in _SIDES.items():
            key = f"{run.id}-corpora-{choice.by}-{side}"
            state[key] = [name for name in getattr(choice, side) if name in names]
            st.multiselect(title, names, key=key, on_change=change_side, args=(side, key))
    return choice


def _ranking(run: StoredRun, table: pd.DataFrame, kind: str) -> None:
    found = int(table["is_beyond_chance"].sum())
    st.markdown(
        f"**{found:,} of {len(table):,} words moved well beyond chance**, among those that each "
        f"corpus uses {shifts.FEWEST_USES} times. "
        + ("They come first." if found else "The first rows came nearest, and are only leads.")
    )
    shown = table.drop(columns=["first", "second"]).head(_MOST_ROWS).round(2)
    shown["is_beyond_chance"] = shown["is_beyond_chance"].map({1: "yes", 0: "no"})
    if kind == SHIFTS:
        chance = (shown.pop(name) for name in ("by_chance_from", "by_chance_to"))
        ranges = zip(shown["by_chance"], *chance, strict=True)
        shown["by_chance"] = [f"{mean:.2f} ({low:.2f} to {high:.2f})" for mean, low, high in ranges]
    titles = {name: name.replace("_", " ").capitalize() for name in shown.columns}
    titles |= {"z": "z", "is_beyond_chance": "Stands out"}
    st.dataframe(shown, column_config=titles, hide_index=True, alt="The words that moved")
    st.caption(HOW_RANKED[kind])
    analyses.table_button(run, table, "Every word's move", "shifts")


def _passages(run: StoredRun, table: pd.DataFrame, sides: list[pd.Series]) -> None:
    word: str = st.selectbox(
        "Read a word in both", table["word"].tolist(), key=f"{run.id}-moved", width=360
    )
    with st.grid(2, min_column_width=300):
        for title, among in zip(_SIDES.values(), sides, strict=True):
            with st.card(title, border=True):
                st.html("".join(passages_html(run, word, 6, among)) or "<p>None was found.</p>")
