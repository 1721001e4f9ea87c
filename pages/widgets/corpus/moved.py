"""The words that keep other company on one side than on the other."""

import pandas as pd
import streamlit as st

from core.files.sections import Section
from core.runs.run import StoredRun
from pages.widgets import analyses, text
from pages.widgets.corpus import asking, links

_MOST_ROWS = 200
_FIRST_COLUMNS = ["word", "moved", "by_chance", "is_beyond_chance"]


def ranking(run: StoredRun, section: Section) -> None:
    table = section.table
    assert table is not None
    st.markdown(text.plain(section.text))
    shown = table.head(_MOST_ROWS).round(2)
    shown["is_beyond_chance"] = shown["is_beyond_chance"].map({1: "yes", 0: "no"})
    if "by_chance_from" in shown:
        ranges = (shown[["by_chance", "by_chance_from", "by_chance_to"]] + 0.0).to_numpy()
        shown["by_chance"] = [f"{mean:.2f} ({low:.2f} to {high:.2f})" for mean, low, high in ranges]
    titles = _titles_of_sides(table)
    shown = shown[[*_FIRST_COLUMNS, *titles]]
    links.word_table(
        shown, section.title, "moved", titles | {"is_beyond_chance": "Stands out"}, most_height=660
    )
    analyses.table_button(run, table, "Every word's move", "shifts")
    if section.method:
        asking.method(section)


def _titles_of_sides(table: pd.DataFrame) -> dict[str, str]:
    return {
        f"{kind}_in_{side}": f"{kind.capitalize()}: {table[side].iloc[0][:24]}"
        for kind in ("neighbours", "contexts", "uses")
        for side in ("first", "second")
        if f"{kind}_in_{side}" in table
    }
